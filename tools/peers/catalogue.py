"""The CPU peers."""

from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version


@dataclass(frozen=True)
class Peer:
    title: str
    package: str
    file_format: str | None
    has_avx512: bool = True

    def name(self) -> str:
        try:
            return f"{self.title} {version(self.package)}"
        except PackageNotFoundError:
            return self.title


PEERS = {
    "onnxruntime": Peer("ONNX Runtime", "onnxruntime", "onnx"),
    "openvino": Peer("OpenVINO", "openvino", "onnx"),
    "ncnn": Peer("ncnn", "ncnn", "ncnn"),
    "mnn": Peer("MNN", "mnn", "mnn", has_avx512=False),
    "litert": Peer("LiteRT", "ai-edge-litert", "tflite"),
    "pytorch": Peer("PyTorch", "torch", None),
}
