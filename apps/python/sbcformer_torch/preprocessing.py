"""The authors' evaluation transform. It needs only Pillow and NumPy."""

import struct
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from .variants import INPUT_SIDE

SHORT_SIDE = 256
MEAN = np.array([0.485, 0.456, 0.406], np.float32)
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)
FORMATS = ["JPEG", "PNG", "BMP", "GIF", "PPM", "WEBP"]
TURNS = {  # By EXIF orientation.
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def orientation(photo: Image.Image) -> int:
    """From EXIF alone, where Pillow would also look in XMP. A broken block counts as upright."""
    exif = Image.Exif()
    try:
        exif.load(photo.info.get("exif", b""))
        return exif.get(ExifTags.Base.Orientation, 1)
    except (SyntaxError, struct.error):
        return 1


def high_bytes(samples: NDArray[np.uint16]) -> NDArray[np.uint8]:
    """Refuses what the engine does: 14 bits or fewer, or a narrow band, stored in 16."""
    scene = samples[(samples > 0) & (samples < 65535)]  # Without margins and stamped text.
    high, low = scene >> 8, scene & 255
    if ((low != high) & (low != 0)).any() and np.ptp(scene) > 0:
        darkest, brightest = np.quantile(scene, [0.01, 0.99]).astype(int)
        if brightest >> 8 < 64 or (brightest >> 8) - (darkest >> 8) < 32:
            raise ValueError(f"it uses only the range {darkest} to {brightest} of 0 to 65535")
    return (samples >> 8).astype(np.uint8)


def load_photo(path: Path) -> Image.Image:
    """Upright and in 8-bit RGB, as the engine reads it."""
    photo: Image.Image
    with Image.open(path, formats=FORMATS) as photo:
        photo.load()
    turn = TURNS.get(orientation(photo))
    if photo.mode.startswith("I"):  # Pillow would clip 16-bit grey.
        photo = Image.fromarray(high_bytes(np.asarray(photo)))
    if photo.mode != "RGB":  # Converting always copies.
        photo = photo.convert("RGB")
    return photo if turn is None else photo.transpose(turn)


def centre_crop(photo: Image.Image) -> NDArray[np.float32]:
    """Normalised, as [3, 224, 224]."""
    width, height = (SHORT_SIDE * side // min(photo.size) for side in photo.size)
    resized = photo.resize((width, height), Image.Resampling.BICUBIC)
    left, top = (round((side - INPUT_SIDE) / 2) for side in resized.size)
    pixels = np.asarray(resized, np.float32)[top : top + INPUT_SIDE, left : left + INPUT_SIDE]
    return np.ascontiguousarray(((pixels / 255 - MEAN) / DEVIATION).transpose(2, 0, 1))


def load_crop(path: Path) -> NDArray[np.float32]:
    """A batch of one."""
    return centre_crop(load_photo(path))[None]
