"""Hands each kind of image to a context."""

from __future__ import annotations

import io
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Any, Literal, TypeAlias, TypeGuard

import numpy as np
from numpy.typing import NDArray

from ._native import Context, Error

if TYPE_CHECKING:
    from PIL import Image

Order: TypeAlias = Literal["rgb", "bgr"]
Input: TypeAlias = (
    "str | os.PathLike[str] | IO[bytes] | bytes | bytearray | memoryview"
    " | NDArray[np.uint8] | Image.Image | Normalized"
)
Inputs: TypeAlias = "list[Any] | tuple[Input, ...]"

# OpenCV's imencode, for one, gives a file's bytes as a column.
_SIGNATURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|RIFF....WEBP|GIF8[79]a|BM....\0\0\0\0|P[1-7]\s[\d#]|II\*\0|MM\0\*|....ftyp",
    re.DOTALL,
)
_HINT = ". For an encoded image, pass array.tobytes()"


@dataclass(frozen=True, slots=True)
class Normalized:
    """Marks floats as the network's own input: a crop that is already resized and normalised.

    The shape is (224, 224, 3), or PyTorch's (3, 224, 224), with or without a batch of one.
    A larger batch is a list of these: `list(map(Normalized, batch))`.
    """

    tensor: NDArray[np.floating[Any]]


def batch_of(image: object) -> Sequence[Any] | NDArray[Any] | None:
    """None for a single image."""
    if isinstance(image, list | tuple) or (isinstance(image, np.ndarray) and image.ndim == 4):
        return image
    return None


def in_memory(image: Any) -> Any:
    """The same image, with nothing left to read from an open file."""
    if _is_pillow(image):
        from ._pillow import load

        load(image)
    if not hasattr(image, "read"):
        return image
    if isinstance(image, io.TextIOBase):
        raise TypeError("the file is open as text; open it with 'rb'")
    if not (content := image.read()):
        raise ValueError("the file is empty or at its end; seek(0) goes back to its start")
    return content


def _is_pillow(image: object) -> TypeGuard[Image.Image]:
    """Whoever has a Pillow image has imported Pillow, and nobody else needs it."""
    return "PIL.Image" in sys.modules and isinstance(image, sys.modules["PIL.Image"].Image)


def run(context: Context, image: Input, order: Order) -> None:
    if order not in ("rgb", "bgr"):
        raise ValueError(f"order must be 'rgb' or 'bgr', not {order!r}")
    if isinstance(image, np.ndarray):
        stored, orientation = _as_stored(_checked_pixels(image))
        context.run_pixels(stored, order == "bgr", orientation)
    elif order != "rgb":
        raise ValueError("order describes a NumPy array of pixels; other images know their own")
    elif isinstance(image, Normalized):
        context.run_tensor(_checked_tensor(np.asarray(image.tensor)))
    elif isinstance(image, bytes | bytearray | memoryview):
        context.run_encoded(np.frombuffer(image, np.uint8))
    elif isinstance(image, str | os.PathLike):
        try:
            context.run_file(image)
        except Error as error:
            raise Error(f"{os.fspath(image)!r}: {error}") from None
    elif _is_pillow(image):
        from ._pillow import run_pillow

        run_pillow(context, image)
    elif hasattr(image, "read"):
        context.run_encoded(np.frombuffer(in_memory(image), np.uint8))
    else:
        raise TypeError(
            "an image is a path, a binary file, encoded bytes, a NumPy array, a Pillow image"
            f" or Normalized, not {type(image).__name__}"
        )


def _checked_pixels(array: NDArray[Any]) -> NDArray[np.uint8]:
    if array.dtype != np.uint8:
        raise TypeError(
            f"pixels must be uint8, not {array.dtype}."
            " For a normalised crop, pass sbcformer.Normalized(array)"
        )
    pixels = array[..., np.newaxis] if array.ndim == 2 else array
    is_line = array.size > 0 and max(array.shape, default=0) == array.size
    if is_line and _SIGNATURE.match(array.flat[:16].tobytes()):
        raise ValueError(f"these {array.shape} values are an image file, not pixels{_HINT}")
    if pixels.ndim != 3 or pixels.shape[2] not in (1, 3, 4) or pixels.size == 0:
        hint = _HINT if array.ndim == 1 else ""
        raise ValueError(
            "pixels must be (height, width) or (height, width, 1, 3 or 4), and not empty;"
            f" these are {array.shape}{hint}"
        )
    return pixels


def _as_stored(pixels: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], int]:
    """Undoes a view's mirroring or turn, and names it as an EXIF orientation, to save a copy."""
    transposed = abs(pixels.strides[0]) < abs(pixels.strides[1])
    if transposed:
        pixels = pixels.swapaxes(0, 1)
    if pixels.strides[1] < 0:
        return pixels[:, ::-1], 8 if transposed else 2
    return pixels, 5 if transposed else 1


def _checked_tensor(array: NDArray[Any]) -> NDArray[np.float32]:
    if array.dtype.kind != "f":
        raise TypeError(f"a normalised crop holds floats, not {array.dtype}")
    tensor = array[0] if array.ndim == 4 and len(array) == 1 else array
    if tensor.shape == (3, 224, 224):
        # Over twice as fast as copying the transposed view, whose rows are 3 long.
        tensor = np.stack(tuple(tensor), axis=-1)
    if tensor.shape != (224, 224, 3):
        hint = ". For a batch, pass list(map(Normalized, batch))" if array.ndim == 4 else ""
        raise ValueError(
            f"a normalised crop is (224, 224, 3) or (3, 224, 224), not {array.shape}{hint}"
        )
    if tensor.dtype == np.float32 and tensor.flags.c_contiguous and tensor.flags.aligned:
        return tensor
    return np.array(tensor, np.float32, order="C")
