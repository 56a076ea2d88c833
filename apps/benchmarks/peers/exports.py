"""The formula weights in each peer's format, converted once. Delete the cache to convert again."""

import importlib
import logging
import subprocess
import sys
import tempfile
from pathlib import Path

from .checks import BenchmarkError
from .paths import CACHE

# The module in `converters` that writes each format.
WRITERS = {
    "safetensors": "safetensors",
    "onnx": "onnx",
    "ncnn": "ncnn",
    "mnn": "mnn",
    "tflite": "litert",
}


def exported(variant: str, file_format: str) -> Path:
    """Converters run in a process of their own, since they are noisy and some of them crash."""
    path = CACHE / f"{variant}-{file_format}" / f"model.{file_format}"
    if not path.parent.exists():
        logging.info("Exporting %s as %s", variant, file_format)
        CACHE.mkdir(parents=True, exist_ok=True)
        log_path = path.parent.with_suffix(".log")
        with log_path.open("w") as log:
            command = [sys.executable, "-m", __name__, variant, str(path)]
            if subprocess.call(command, stdout=log, stderr=log):
                raise BenchmarkError(f"the export failed; see {log_path.name} in the cache")
    return path


def write(variant: str, path: Path) -> None:
    """The folder appears only when it is complete."""
    writer = importlib.import_module(f".converters.{WRITERS[path.suffix[1:]]}", __package__)
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        folder = Path(scratch, "export")
        folder.mkdir()
        writer.export(variant, folder / path.name)
        folder.rename(path.parent)


if __name__ == "__main__":
    write(sys.argv[1], Path(sys.argv[2]))
