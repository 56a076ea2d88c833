"""The crop of an image file as Pillow makes it, and as we do."""

import io
import os
import struct
import subprocess
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

SIDE = 224
SHORT_SIDE = 256


def crop_tool() -> Path:
    return Path(os.environ["SBCFORMER_BIN"]) / "sbcformer-crop"


def our_crops(files: Sequence[Path]) -> list[bytes | str]:
    """Each file's crop, or its error message."""
    emulator = os.environ.get("SBCFORMER_EMULATOR", "").split()
    run = subprocess.run([*emulator, crop_tool(), *files], stdout=subprocess.PIPE, check=True)
    output = io.BytesIO(run.stdout)
    return [output.readline().decode().strip() or output.read(SIDE * SIDE * 3) for _ in files]


def pillow_crop(file: Path) -> bytes:
    """torchvision's Resize(256) and CenterCrop(224), with our two deliberate differences."""
    with Image.open(file) as stored:
        ImageOps.exif_transpose(stored, in_place=True)
        image: Image.Image = stored
        if image.mode == "I;16":
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        if image.mode != "RGB":
            image = image.convert("RGB")
        width, height = (SHORT_SIDE * side // min(image.size) for side in image.size)
        # Two calls fix the order of the passes, which Pillow 13 swaps for tall images.
        narrowed = image.resize((width, image.height), Image.Resampling.BICUBIC)
        resized = narrowed.resize((width, height), Image.Resampling.BICUBIC)
    left, top = round((width - SIDE) / 2), round((height - SIDE) / 2)
    return resized.crop((left, top, left + SIDE, top + SIDE)).tobytes()


def noise(width: int, height: int, mode: str = "RGB") -> Image.Image:
    """Noise shows a wrong weight or a shifted pixel that a smooth photo would hide."""
    random = np.random.default_rng([width, height])
    if mode in ("1", "P"):
        return noise(width, height).convert(mode)
    return Image.frombytes(mode, (width, height), random.bytes(width * height * 4))


def encode(image: Image.Image, file_format: str, orientation: int = 0, **options: object) -> bytes:
    if orientation:
        exif = Image.Exif()
        exif[0x0112] = orientation
        options["exif"] = exif
    encoded = io.BytesIO()
    image.save(encoded, file_format, **options)
    return encoded.getvalue()


def png_of(**chunks: bytes) -> bytes:
    parts = [name.encode() + contents for name, contents in {**chunks, "IEND": b""}.items()]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(f">I{len(part)}sI", len(part) - 4, part, zlib.crc32(part)) for part in parts
    )


def write_files(folder: Path, contents: Sequence[bytes]) -> list[Path]:
    """They get no extension, so the format has to come from the content."""
    files = [folder / str(index) for index in range(len(contents))]
    for file, content in zip(files, contents, strict=True):
        file.write_bytes(content)
    return files
