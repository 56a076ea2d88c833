"""The authors' evaluation transform. It needs only Pillow and NumPy."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from .variants import INPUT_SIDE

SHORT_SIDE = 256
MEAN = np.array([0.485, 0.456, 0.406], np.float32)
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)


def load_crop(path: Path) -> NDArray[np.float32]:
    """The normalised centre crop of an upright photo, as a [1, 3, 224, 224] batch."""
    with Image.open(path) as photo:
        ImageOps.exif_transpose(photo, in_place=True)
        rgb = photo if photo.mode == "RGB" else photo.convert("RGB")  # Converting always copies.
        width, height = (SHORT_SIDE * side // min(rgb.size) for side in rgb.size)
        resized = rgb.resize((width, height), Image.Resampling.BICUBIC)
    left, top = (round((side - INPUT_SIDE) / 2) for side in resized.size)
    pixels = np.asarray(resized, np.float32)[top : top + INPUT_SIDE, left : left + INPUT_SIDE]
    return np.ascontiguousarray(((pixels / 255 - MEAN) / DEVIATION).transpose(2, 0, 1)[None])
