"""Reads a Pillow image so that it gives the same answer as its file."""

import struct

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_ORIENTATION_TAG = 0x0112
_STRIP_PIXELS = 65536


def pixels_of(image: Image.Image) -> NDArray[np.uint8]:
    image.load()
    if 0 in image.size:
        raise ValueError("the image is empty")
    # Pillow would clip 16-bit grey at 255. Before 10.3 it opens such a PNG in mode I.
    if image.mode.startswith("I;16") or (image.mode, image.format) == ("I", "PNG"):
        return (np.asarray(image) >> 8).astype(np.uint8)[..., np.newaxis]
    if image.mode == "La":
        image = image.convert("LA")
    if image.mode not in ("L", "RGB", "RGBA", "RGBX"):
        # From a palette with transparency, RGB would give the same colours and a warning.
        image = image.convert("RGBA" if image.mode == "P" else "RGB")
    return _copy_of(image)


def _copy_of(image: Image.Image) -> NDArray[np.uint8]:
    """Strips stay in the cache. For a large photo, np.asarray takes five times as long."""
    width, height = image.size
    stored = "RGBX" if image.mode == "RGB" else image.mode
    pixels = np.empty((height, width, len(stored)), np.uint8)
    rows = max(1, _STRIP_PIXELS // width)
    for top in range(0, height, rows):
        strip = image.crop((0, top, width, min(top + rows, height))).tobytes("raw", stored)
        pixels[top : top + rows].reshape(-1)[:] = np.frombuffer(strip, np.uint8)
    return pixels


def orientation_of(image: Image.Image) -> int:
    """Takes a loaded image. Unlike getexif(), this ignores XMP and PNG text, as we do in files."""
    if "exif" not in image.info:
        return 1
    exif = Image.Exif()
    try:
        exif.load(image.info["exif"])
        orientation = exif.get(_ORIENTATION_TAG)
    except (SyntaxError, TypeError, ValueError, struct.error):
        return 1
    return orientation if isinstance(orientation, int) and 1 <= orientation <= 8 else 1
