"""Reads the model to start from, and writes the engine's model files."""

import json
import os
import re
import shutil
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PosixPath
from pickle import UnpicklingError
from tempfile import TemporaryFile
from typing import BinaryIO

import safetensors.torch
import torch
from torch import Tensor

from ..network import SBCFormer
from ..variants import VARIANTS
from ..weights import load_tensors, model_tensors
from . import TrainingError

# The authors' checkpoints may carry the network's earlier names.
RENAMED = {
    "slendervit_blocks.": "sbcformer_blocks.",
    "mv2_blocks.mv2_": "invres_blocks.InvRes_",
    "mixer.proj_": "mixer.Mixer_",
    "mobile_trans_": "MAttn_",
}


def writable_target(path: Path) -> Path:
    """A link stays a link, and its target is replaced."""
    target = Path(os.path.realpath(path))
    if os.path.lexists(target) and not target.is_file():
        raise TrainingError(f"{path}: cannot write there: it is not a regular file")
    if target.exists() and not os.access(target, os.W_OK):
        raise TrainingError(f"{path}: cannot write there: it is read-only")
    try:
        TemporaryFile(dir=target.parent).close()
    except OSError as error:
        raise TrainingError(f"{path}: cannot write there: {error.strerror}") from error
    return target


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A kill or a power cut leaves the old file or the new one, whole."""
    path = writable_target(path)
    for other in path.parent.iterdir():  # What a kill has left.
        if re.fullmatch(rf"\.{re.escape(path.name)}\.\d+\.part", other.name):
            other.unlink(missing_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with partial.open("wb") as file:
            if path.exists():
                shutil.copymode(path, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def read_tensors(path: Path) -> tuple[dict[str, Tensor], list[str]]:
    with path.open("rb") as file:
        if file.read(9)[8:] != b"{":  # Where the JSON of a safetensors file begins.
            file.seek(0)
            with torch.serialization.safe_globals([Namespace, PosixPath]):
                checkpoint = torch.load(file, map_location="cpu", weights_only=True)
            return checkpoint.get("model", checkpoint.get("state_dict", checkpoint)), []
    with safetensors.safe_open(path, "pt") as stored:
        labels = json.loads((stored.metadata() or {}).get("labels", "[]"))
    return safetensors.torch.load_file(path), labels


def current_name(name: str) -> str:
    for earlier, now in RENAMED.items():
        name = name.replace(earlier, now)
    return name.removeprefix("module.")


def read_model(path: Path) -> tuple[SBCFormer, list[str]]:
    """With its labels, if it has any. Never runs code from the file."""
    try:
        stored, labels = read_tensors(path)
        tensors = {current_name(name): tensor for name, tensor in stored.items()}
        first, second, third = (
            len(tensors[f"sbcformer_blocks.{i}.proj.bn.bias"]) for i in range(3)
        )
        variant = {variant.widths: variant for variant in VARIANTS.values()}[first, second, third]
        model = SBCFormer(variant, len(tensors["head.bias"]))
        return load_tensors(model, {name: tensors[name] for name in model_tensors(model)}), labels
    except OSError:
        raise
    except UnpicklingError as error:
        raise TrainingError(f"{path}: not a model file, or one that would run code") from error
    except KeyError as error:
        raise TrainingError(f"{path}: not an SBCFormer model: no match for {error}") from error
    except Exception as error:  # Both readers raise many kinds.
        raise TrainingError(f"{path}: cannot read the model: {error}") from error


def write_model(model: SBCFormer, labels: list[str], path: Path, fp16: bool) -> None:
    kind = torch.float16 if fp16 else torch.float32
    tensors = {name: t.to("cpu", kind).contiguous() for name, t in model_tensors(model).items()}
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise TrainingError(f"{path}: not written, since some weights do not fit in {kind}")
    metadata = {"labels": json.dumps(labels), "sbcformer_format": "1"}
    with replacing(path) as file:
        file.write(safetensors.torch.save(tensors, metadata))
