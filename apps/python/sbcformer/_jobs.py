"""What the whole jobs share, and the one that needs no classifier."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

from . import _native

Name: TypeAlias = str | os.PathLike[str]


def named(path: Name) -> Name:
    """An empty name would be taken for none."""
    if not os.fspath(path):
        raise ValueError("a file's or folder's name is empty")
    return path


def within(name: str, value: float, least: float, most: float) -> float:
    if not least <= value <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {value}")
    return value


@contextmanager
def as_warnings() -> Iterator[list[str]]:
    """Collects what the command would print on standard error."""
    messages: list[str] = []
    try:
        yield messages
    finally:
        for message in messages:
            warnings.warn(message, RuntimeWarning, stacklevel=4)


def convert(checkpoint: Name, output: Name, labels: Name | None = None) -> dict[str, Any]:
    """Writes a PyTorch or safetensors file as safetensors, as `sbcformer convert` does."""
    file = "" if labels is None else named(labels)
    with as_warnings() as messages:
        variant, names, are_own, remark = _native.convert(named(checkpoint), named(output), file)
        messages += [remark] if remark else []
    return {"variant": variant, "labels": names, "has_own_labels": are_own}
