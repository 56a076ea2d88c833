"""Each model in each peer's format, converted once. Delete the cache to convert again."""

import hashlib
import importlib
import logging
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from sbcformer_torch.preprocessing import load_crop

from .checks import BenchmarkError
from .paths import CACHE, TRAINED
from .worker import Pixels

# The module in `converters` that writes each format.
WRITERS = {
    "safetensors": "safetensors",
    "onnx": "onnx",
    "ncnn": "ncnn",
    "mnn": "mnn",
    "tflite": "litert",
}
# The format that each module in `quantizers` writes.
QUANTIZED_FORMATS = {
    "onnxruntime": "onnx",
    "openvino": "xml",
    "mnn": "mnn",
    "litert": "tflite",
    "pytorch": "pt",
}


@dataclass(frozen=True)
class Recipe:
    """A module in `quantizers`, one of its methods, and the photos to calibrate on, if any."""

    tool: str
    method: str
    photos: tuple[Path, ...] = ()

    def crops(self) -> list[Pixels]:
        return [load_crop(photo) for photo in self.photos]

    def cache_name(self) -> str:
        return f"{self.tool}-{self.method}" + (f"-{digest(*self.photos)}" if self.photos else "")


def digest(*files: Path) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:8]


def trained_variant() -> str:
    """Other weights get another name, and so are converted anew."""
    return f"{TRAINED.stem}-{digest(TRAINED)}"


def exported(variant: str, file_format: str) -> Path:
    return cached(variant, CACHE / f"{variant}-{file_format}" / f"model.{file_format}")


def quantized(variant: str, recipe: Recipe) -> Path:
    path = CACHE / f"{variant}-{recipe.cache_name()}" / f"model.{QUANTIZED_FORMATS[recipe.tool]}"
    return cached(variant, path, recipe.tool, recipe.method, *map(str, recipe.photos))


def cached(variant: str, path: Path, *recipe: str) -> Path:
    """Converters run in a process of their own, since they are noisy and some of them crash."""
    if not path.parent.exists():
        logging.info("Exporting %s", path.parent.name)
        CACHE.mkdir(parents=True, exist_ok=True)
        log_path = path.parent.with_suffix(".log")
        with log_path.open("w") as log:
            command = [sys.executable, "-m", __name__, variant, str(path), *recipe]
            if subprocess.call(command, stdout=log, stderr=log):
                raise BenchmarkError(f"the export failed; see {log_path.name} in the cache")
    return path


def write(variant: str, destination: str, tool: str = "", method: str = "", *photos: str) -> None:
    """The folder appears only when it is complete."""
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        path = Path(scratch, "export", Path(destination).name)
        path.parent.mkdir()
        if tool:
            recipe = Recipe(tool, method, tuple(Path(photo).resolve() for photo in photos))
            quantizer = importlib.import_module(f".quantizers.{tool}", __package__)
            quantizer.quantize(variant, path, recipe)
        else:
            writer = importlib.import_module(f".converters.{WRITERS[path.suffix[1:]]}", __package__)
            writer.export(variant, path)
        path.parent.rename(Path(destination).parent)


if __name__ == "__main__":
    write(*sys.argv[1:])
