"""The crop equals Pillow's, byte for byte."""

import random
import struct
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from crops import encode, noise, our_crops, pillow_crop, png_of, write_files
from PIL import Image

SHARED = Path(__file__).resolve().parents[3] / "shared"


def assert_pillow_pixels(files: Sequence[Path]) -> None:
    assert files
    wrong = {
        file.name: crop if isinstance(crop, str) else "other pixels"
        for file, crop in zip(files, our_crops(files), strict=True)
        if crop != pillow_crop(file)
    }
    assert not wrong


@pytest.mark.parametrize("file_format", ["JPEG", "PNG"])
@pytest.mark.parametrize(
    "size",
    [(1, 1), (2, 3), (17, 5), (90, 1), (224, 224), (256, 256), (257, 256), (256, 259), (3000, 40)],
    ids=str,
)
def test_special_sizes(tmp_path: Path, file_format: str, size: tuple[int, int]) -> None:
    contents = [encode(noise(*size), file_format, orientation) for orientation in (1, 3, 6, 8)]
    assert_pillow_pixels(write_files(tmp_path, contents))


@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "WEBP"])
def test_every_orientation(tmp_path: Path, file_format: str) -> None:
    """Nine is not an orientation, and leaves the image as it is."""
    contents = [encode(noise(413, 301), file_format, orientation) for orientation in range(1, 10)]
    assert_pillow_pixels(write_files(tmp_path, contents))


def test_random_jpegs(tmp_path: Path) -> None:
    choose = random.Random(1)
    contents = [
        encode(
            noise(choose.randint(16, 1000), choose.randint(16, 1000), mode),
            "JPEG",
            orientation=choose.randint(1, 8),
            quality=choose.randint(10, 60),
            subsampling=choose.randint(0, 2),
            progressive=choose.random() < 0.3,
            restart_marker_blocks=choose.choice([0, 0, 7]),
        )
        for mode in ["RGB"] * 30 + ["L", "CMYK"] * 5
    ]
    assert_pillow_pixels(write_files(tmp_path, contents))


def test_twelve_megapixels(tmp_path: Path) -> None:
    photo = noise(1008, 756).resize((4032, 3024))
    assert_pillow_pixels(write_files(tmp_path, [encode(photo, "JPEG", turn) for turn in (1, 6)]))


@pytest.mark.parametrize(
    ("file_format", "mode", "options"),
    [
        *[("PNG", mode, {}) for mode in ("1", "L", "LA", "P", "RGBA", "I;16")],
        ("PNG", "P", {"transparency": 40}),
        *[("BMP", mode, {}) for mode in ("1", "L", "P", "RGB", "RGBA")],
        ("GIF", "P", {"interlace": False}),
        ("GIF", "P", {"transparency": 40, "optimize": False, "comment": "made by a test"}),
        ("PPM", "L", {}),
        ("PPM", "RGB", {}),
        ("WEBP", "RGBA", {}),
        ("WEBP", "RGBA", {"lossless": True, "exact": True}),
        ("JPEG", "RGB", {"keep_rgb": True}),
        *[
            (animated, "RGB", {"save_all": True, "append_images": [noise(301, 263).rotate(180)]})
            for animated in ("GIF", "WEBP", "PNG", "MPO")
        ],
    ],
)
def test_formats(tmp_path: Path, file_format: str, mode: str, options: dict[str, Any]) -> None:
    content = encode(noise(301, 263, mode), file_format, **options)
    assert_pillow_pixels(write_files(tmp_path, [content]))


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_jpeg_oddities_of_real_cameras(tmp_path: Path) -> None:
    jpeg = encode(noise(320, 240), "JPEG")
    frame, tables, scan = (jpeg.index(marker) for marker in (b"\xff\xc0", b"\xff\xc4", b"\xff\xda"))
    broken_exif = b"Exif\0\0II*\0\xff\xff\xff\x7f"
    oddities = [
        jpeg[:-2] + bytes(40) + jpeg[-2:],  # Padding before the end marker.
        jpeg[:-2] + b"\0" * 3000 + jpeg[-2:],
        jpeg[:-2] + b"\x55\xaa" * 999 + jpeg[-2:],
        jpeg[:-2] + bytes(range(60)) + jpeg[-2:],  # A webcam's stray bytes.
        jpeg[:frame] + b"\0\0\0" + jpeg[frame:],  # Stray bytes between segments.
        jpeg + b"the video of a motion photo",
        jpeg.replace(b"JFIF\0\1", b"JFIF\0\2"),
        jpeg[:tables] + jpeg[scan:],  # Motion JPEG leaves out the standard Huffman tables.
        jpeg[: scan + 11] + b"\0\0\0" + jpeg[scan + 14 :],  # Zeros for the spectral range.
        jpeg[:2] + b"\xff\xe1" + struct.pack(">H", len(broken_exif) + 2) + broken_exif + jpeg[2:],
    ]
    assert_pillow_pixels(write_files(tmp_path, oddities))


def bmp_of(bits: int, header_bytes: int, masks: Sequence[int], table: bytes, height: int) -> bytes:
    """`table` follows the header. The rows are 12 pixels of noise."""
    header = struct.pack("<IiiHHI", header_bytes, 12, height, 1, bits, 3 if masks else 0)
    colours = len(table) // 4 if bits <= 8 else 0
    header += struct.pack(f"<12xI4x{len(masks)}I", colours, *masks)
    start = header.ljust(header_bytes, b"\0") + table
    pixels = random.Random(bits).randbytes(48 * abs(height))
    return b"BM" + struct.pack("<8xI", 14 + len(start)) + start + pixels


@pytest.mark.parametrize("height", [9, -9])
def test_bmp_layouts(tmp_path: Path, height: int) -> None:
    bgr, rgb = (0xFF0000, 0xFF00, 0xFF), (0xFF000000, 0xFF0000, 0xFF00)
    contents = [
        bmp_of(24, 40, (), b"a gap before the pixels", height),
        bmp_of(32, 124, (), b"", height),
        *[bmp_of(32, header_bytes, bgr, b"", height) for header_bytes in (40, 52, 56, 108)],
        bmp_of(32, 56, rgb, b"", height),
        bmp_of(4, 108, (), random.Random(4).randbytes(64), height),
    ]
    assert_pillow_pixels(write_files(tmp_path, contents))


def test_colours_past_the_palette_are_black(tmp_path: Path) -> None:
    palette = random.Random(1).randbytes(120)
    rows = zlib.compress(b"".join(b"\0" + bytes(range(row, 256, 16)) for row in range(16)))
    png = png_of(IHDR=struct.pack(">IIBB3x", 16, 16, 8, 3), PLTE=palette, IDAT=rows)
    full = encode(noise(16, 16, "P"), "PNG")  # Leaves other colours on the stack.
    assert_pillow_pixels(write_files(tmp_path, [full, png, bmp_of(8, 40, (), palette, 9)]))


def test_a_dark_picture_that_was_widened_to_16_bits(tmp_path: Path) -> None:
    samples = np.asarray(noise(40, 30, "L"), np.uint16) // 16 * 257
    assert_pillow_pixels(write_files(tmp_path, [encode(Image.fromarray(samples), "PNG")]))


def test_png_oddities_of_real_writers(tmp_path: Path) -> None:
    header = struct.pack(">IIBB3x", 600, 20, 8, 0)
    rows = zlib.compress((b"\0" + random.Random(1).randbytes(600)) * 20)
    oddities = [
        png_of(IHDR=header, IDAT=b"\x08\x1d" + rows[2:]),  # It claims a window of 256 bytes.
        png_of(IHDR=header, IDAT=rows[:-4]),  # No closing checksum.
        png_of(IHDR=header, ab1d=b"an odd name", IDAT=rows),
    ]
    assert_pillow_pixels(write_files(tmp_path, oddities))


def test_pnm_comments(tmp_path: Path) -> None:
    content = b"P6 # 9 9\n#\r31\t17\n255\n" + noise(31, 17).tobytes()
    assert_pillow_pixels(write_files(tmp_path, [content]))


@pytest.mark.skipif(not SHARED.is_dir(), reason="the public test images are not here")
@pytest.mark.parametrize(
    ("pattern", "every"),
    [*[(f"images/*/*.{kind}", 1) for kind in ("jpg", "png", "bmp", "webp")], ("plants/val/*/*", 9)],
)
def test_public_images(pattern: str, every: int) -> None:
    assert_pillow_pixels(sorted(SHARED.glob(pattern))[::every])
