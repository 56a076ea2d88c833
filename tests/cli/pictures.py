"""Pictures drawn by formula."""

import io

import numpy as np
from PIL import Image


def scene(seed, size=(320, 240)):
    """Blobs with some grain, unlike those of any other seed."""
    random = np.random.default_rng(seed)
    blobs = Image.fromarray(random.integers(30, 225, (9, 12, 3), np.uint8))
    smooth = np.asarray(blobs.resize(size, Image.Resampling.BICUBIC))
    return Image.fromarray((smooth + random.normal(0, 6, smooth.shape)).clip(0, 255).astype("u1"))


def encoded(picture, file_format="JPEG", **options):
    file = io.BytesIO()
    picture.save(file, file_format, **options)
    return file.getvalue()


def paint_bursts(root, classes, scenes, frames, background=None):
    """Classes that nothing tells apart. A scene's frames are not neighbours by name.

    They differ in position and exposure, or else in where one visitor is on a shared `background`.
    """
    random = np.random.default_rng(0)
    for label in range(classes):
        (root / f"class{label}").mkdir(parents=True)
        for number in range(scenes):
            first = scene(1000 * label + number, (160, 120))
            x, y = random.integers(20, 95), random.integers(10, 65)
            for frame in range(frames):
                if background:
                    picture = background.copy()
                    picture.paste(first.crop((0, 0, 44, 44)), (x + frame, y))
                else:
                    left, top = 12 * frame % 36, int(random.integers(0, 5))
                    gain = random.uniform(0.85, 1.15)
                    picture = first.crop((left, top, left + 136, top + 114))
                    picture = picture.point([min(int(gain * v), 255) for v in range(256)] * 3)
                picture.save(root / f"class{label}/{frame}-{number:02}.jpg")
    return root
