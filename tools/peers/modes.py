"""Each peer's modes. They answer differently, so each is a row of its own."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .exports import Recipe
from .worker import Setting

XNNPACK_FORCE_FP16 = 1 << 2
MNN_LOW_MEMORY = 2  # Without it, int8 weights become floats on loading. The name "low" is ignored.


@dataclass(frozen=True, eq=False)
class Mode:
    peer: str  # A key of `PEERS`.
    description: str
    method: str = ""  # Of the peer's module in `quantizers`. Static ones are calibrated.
    options: Mapping[str, Any] = field(default_factory=dict)
    engine: str = ""  # If it is not the peer's usual one.
    obstacle: str = ""  # Why it cannot run at all.

    def recipe(self, photos: tuple[Path, ...]) -> Recipe | None:
        if not self.method:
            return None
        return Recipe(self.peer, self.method, photos if self.method.startswith("static") else ())

    def setting(self, photos: tuple[Path, ...]) -> Setting:
        recipe = self.recipe(photos)
        options = {**self.options, "recipe": recipe} if recipe else self.options
        lossy = not self.description.startswith("fp32")
        return Setting(self.engine or self.peer, self.description, options, lossy)


EXACT = [
    Mode("onnxruntime", "fp32, all graph optimisations"),
    Mode("openvino", "fp32 (its default is bf16 where the CPU has it), latency hint"),
    Mode("ncnn", "fp32, fp16 and bf16 turned off"),
    Mode("mnn", "fp32, exact GELU (its default GELU is faster, but off by 1e-3)"),
    Mode("litert", "fp32, XNNPACK"),
    Mode(
        "pytorch",
        "fp32, eager, channels-last, fused attention",
        options={"channels_last": True, "fused_attention": True},
    ),
]
REDUCED = [
    Mode("onnxruntime", "fp32"),
    Mode("onnxruntime", "static int8, all operators", "static"),
    Mode("onnxruntime", "static int8, products only", "static-products"),
    Mode("onnxruntime", "static int8, products only, 7-bit weights", "static-narrow"),
    Mode("onnxruntime", "dynamic int8, linear layers", "dynamic"),
    Mode("onnxruntime", "dynamic int8, linear layers, 7-bit weights", "dynamic-narrow"),
    Mode("onnxruntime", "fp16 where it has the kernels", "fp16"),
    Mode("onnxruntime", "bf16", obstacle="its CPU provider has no bf16 convolution"),
    Mode("openvino", "bf16", options={"floats": "bf16"}),
    Mode("openvino", "fp16", options={"floats": "f16"}),
    Mode("openvino", "static int8 and fp32", "static"),
    Mode("openvino", "static int8 and fp32, 7-bit weights", "static-narrow"),
    Mode("openvino", "static int8 and bf16", "static", {"floats": "bf16"}),
    Mode("openvino", "static int8 and fp32, transformer preset", "static-transformer"),
    Mode(
        "openvino",
        "static int8 and bf16, transformer preset",
        "static-transformer",
        {"floats": "bf16"},
    ),
    Mode("openvino", "dynamic int8 and fp32", "dynamic"),
    Mode("openvino", "dynamic int8 and bf16", "dynamic", {"floats": "bf16"}),
    Mode("ncnn", "bf16", options={"lossy": "bf16"}),
    Mode("ncnn", "fp16 where it has the kernels", options={"lossy": "fp16"}),
    Mode("ncnn", "static int8", obstacle="its wheel lacks its quantiser, ncnn2int8"),
    Mode("mnn", "fp16 where it has the kernels", "float", {"precision": "low"}),
    Mode("mnn", "bf16 where it has the kernels", "float", {"precision": "lowBF"}),
    Mode("mnn", "static int8", "static", {"precision": "low"}),
    Mode("mnn", "dynamic int8", "dynamic", {"precision": "low", "memory": MNN_LOW_MEMORY}),
    Mode("litert", "fp16, forced", options={"xnnpack_flags": XNNPACK_FORCE_FP16}),
    Mode("litert", "full-integer int8", "static"),
    Mode("litert", "dynamic-range int8", "dynamic"),
    Mode("litert", "dynamic-range int8, YNNPACK", "dynamic", {"enable_ynnpack": True}),
    Mode("pytorch", "bf16", "bf16", engine="torchscript"),
    Mode("pytorch", "static int8", "static", engine="torchscript"),
    Mode("pytorch", "dynamic int8, linear layers", "dynamic", engine="torchscript"),
]
MODES = {"fp32": EXACT, "int8": REDUCED}  # By our precision.
