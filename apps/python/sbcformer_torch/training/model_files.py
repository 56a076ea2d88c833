"""Reads the model to start from, and writes the engine's model files."""

import json
import os
import re
import shutil
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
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
    "slendervit_block.": "sbcformer_blk.",
    "slendervit_blocks.": "sbcformer_blocks.",
    "mv2_blocks.mv2_": "invres_blocks.InvRes_",
    "mixer.proj_": "mixer.Mixer_",
    "mobile_trans_": "MAttn_",
}
TELLTALE = "merging_blocks.1.conv.weight"
# As in the engine: where scripts put the network, and which tensors do not change its answers.
USUAL_KEYS = ["", "model", "state_dict", "model_state_dict"]
AVERAGE = r"(?<![A-Za-z])ema(?![a-z])|Ema(?![a-z])|(?<![A-Z])EMA(?![A-Z](?![a-z]))"
HARMLESS = re.compile(
    rf"{AVERAGE}|(^|[._])(criterion|discriminator|loss|opt|optim|optimizer|teacher)[._]"
    r"|^(patch_embed|sbcformer_blk)\."
)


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


def refuse_other_kind(path: Path) -> None:
    """A model replaces only an empty file or another model."""
    if not path.exists():
        return
    with path.open("rb") as file:
        start = file.read(8 << 20)
    if start and (start[8:9] != b"{" or f'"{TELLTALE}"'.encode() not in start):
        raise TrainingError(f"{path}: this is not an SBCFormer in safetensors; it is left as it is")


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
        with suppress(PermissionError):  # The new name lasts only once its folder is on the disk.
            folder = os.open(path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
    finally:
        partial.unlink(missing_ok=True)


def flattened(value: object, name: str = "") -> Iterator[tuple[str, Tensor]]:
    if isinstance(value, Tensor):
        yield name[1:], value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from flattened(item, f"{name}.{key}")


def read_tensors(path: Path) -> tuple[dict[str, Tensor], list[str]]:
    with path.open("rb") as file:
        if file.read(9)[8:] != b"{":  # Where the JSON of a safetensors file begins.
            file.seek(0)
            with torch.serialization.safe_globals([Namespace, PosixPath]):
                checkpoint = torch.load(file, map_location="cpu", weights_only=True)
            return dict(flattened(checkpoint)), []
    with safetensors.safe_open(path, "pt") as stored:
        metadata = stored.metadata() or {}
    labels = [] if "unnamed_classes" in metadata else json.loads(metadata.get("labels", "[]"))
    return safetensors.torch.load_file(path), labels


def current_name(name: str) -> str:
    for earlier, now in RENAMED.items():
        name = name.replace(earlier, now)
    return re.sub(r"(?<![^.])(module|_orig_mod)\.", "", name)


def network_prefixes(names: Iterable[str]) -> list[str]:
    """Best first."""

    def rank(prefix: str) -> tuple[bool, int]:
        key = prefix.partition(".")[0]
        return bool(re.search(AVERAGE, prefix)), [*USUAL_KEYS, key].index(key)

    found = sorted((n.removesuffix(TELLTALE) for n in names if n.endswith(TELLTALE)), key=rank)
    if len(found) > 1 and rank(found[0]) == rank(found[1]):
        raise ValueError(f"it holds several networks, such as {found[0]!r} and {found[1]!r}")
    return found or [""]


def build_model(stored: dict[str, Tensor]) -> SBCFormer:
    tensors = {current_name(name): tensor for name, tensor in stored.items()}
    prefix, *others = network_prefixes(tensors)
    tensors = {
        name.removeprefix(prefix): tensor
        for name, tensor in tensors.items()
        if not name.startswith(tuple(others))
    }
    # A dropout before the head gives it a name such as head.1.weight.
    if len(heads := {n.rpartition(".")[0] for n in tensors if n.startswith("head.")}) == 1:
        (head,) = heads
        tensors |= {f"head.{part}": tensors.pop(f"{head}.{part}") for part in ("weight", "bias")}
    first, second, third = (len(tensors[f"sbcformer_blocks.{i}.proj.bn.bias"]) for i in range(3))
    variant = {variant.widths: variant for variant in VARIANTS.values()}[first, second, third]
    model = SBCFormer(variant, len(tensors["head.bias"]))
    used = model_tensors(model)
    layers = (name for name, t in tensors.items() if t.ndim > 1 and re.search("weight|lora_", name))
    if unused := sorted(name for name in layers if name not in used and not HARMLESS.search(name)):
        raise ValueError(f"these weights would go unused: {', '.join(unused[:4])}")
    return load_tensors(model, {name: tensors[name] for name in used})


def read_model(path: Path) -> tuple[SBCFormer, list[str]]:
    """With its labels, if it has any. Never runs code from the file."""
    try:
        stored, labels = read_tensors(path)
        return build_model(stored), labels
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
    metadata = ({"labels": json.dumps(labels)} if labels else {}) | {"sbcformer_format": "1"}
    with replacing(path) as file:
        file.write(safetensors.torch.save(tensors, metadata))
