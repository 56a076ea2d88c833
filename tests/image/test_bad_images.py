"""A file that is cut off, damaged, too large or of another format gets a message, never a crop."""

import os
import random
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from crops import encode, noise, our_crops, png_of, write_files
from PIL import Image

SAMPLES = {
    "JPEG": encode(noise(24, 150), "JPEG", orientation=6),
    "progressive JPEG": encode(noise(24, 40), "JPEG", progressive=True),
    "PNG": encode(noise(13, 17), "PNG", orientation=3),
    "WebP": encode(noise(24, 40), "WEBP", orientation=8),
    "BMP": encode(noise(13, 17), "BMP"),
    # Without the trailer, which follows the only frame that is used.
    "GIF": encode(noise(13, 17), "GIF")[:-1],
    "PNM": encode(noise(13, 17), "PPM"),
}
LONGEST_SIGNATURE = 18
END_MARKER_BYTES = {"JPEG": 2, "PNG": 12}


def patched(content: bytes, offset: int, patch: bytes) -> bytes:
    return content[:offset] + patch + content[offset + len(patch) :]


def png_claiming(width: int, height: int) -> bytes:
    png = patched(SAMPLES["PNG"], 16, struct.pack(">II", width, height))
    return patched(png, 29, struct.pack(">I", zlib.crc32(png[12:29])))


def jpeg_claiming(width: int, height: int) -> bytes:
    jpeg = SAMPLES["JPEG"]
    return patched(jpeg, jpeg.index(b"\xff\xc0") + 5, struct.pack(">HH", height, width))


@pytest.mark.parametrize("name", SAMPLES)
def test_cut_off_at_any_byte(tmp_path: Path, name: str) -> None:
    whole = SAMPLES[name]
    crops = our_crops(write_files(tmp_path, [whole[:length] for length in range(len(whole) + 1)]))
    needed = len(whole) - END_MARKER_BYTES.get(name.split()[-1], 0)
    assert isinstance(crops[-1], bytes)
    assert set(crops[needed:]) == {crops[-1]}
    assert all(isinstance(message, str) for message in crops[:needed])
    assert set(crops[LONGEST_SIGNATURE:needed]) == {f"the {name.split()[-1]} ends early"}


@pytest.mark.parametrize("padding", [b"\0", b"\xff", b" "])
@pytest.mark.parametrize("name", ["JPEG", "progressive JPEG"])
def test_padding_stands_in_for_the_end_marker_and_for_nothing_else(tmp_path, name, padding):
    whole = SAMPLES[name]
    contents = [whole, *(whole[:-lost] + padding * 5000 for lost in (2, 30, 200))]
    contents += [whole[:-100] + padding * 5000 + end for end in (whole[-2:], b"\r\n--frame\r\n")]
    expected, padded, *cut = our_crops(write_files(tmp_path, contents))
    assert padded == expected
    assert all(isinstance(message, str) for message in cut)


@pytest.mark.parametrize("options", [{}, {"restart_marker_rows": 1}], ids=str)
@pytest.mark.parametrize("end", [None, -2], ids=["end marker", "none"])
def test_one_frame_that_runs_into_another_is_damaged(tmp_path, options, end):
    first, second = (encode(noise(160, 120).rotate(turn), "JPEG", **options) for turn in (0, 180))
    choose = random.Random(1)
    places = [(choose.randrange(6000, 11000), choose.randrange(700, 5000)) for _ in range(50)]
    spliced = [first[:stop] + second[start:end] for stop, start in places]
    assert all(isinstance(message, str) for message in our_crops(write_files(tmp_path, spliced)))


def sixteen_bits(least: int, most: int, stamped: bool = False) -> bytes:
    samples = np.linspace(least, most, 64 * 64).astype(np.uint16).reshape(64, 64)
    samples[:4] = 65535 if stamped else least
    return encode(Image.fromarray(samples), "PNG")


@pytest.mark.parametrize("name", SAMPLES)
def test_random_damage_never_crashes(tmp_path: Path, name: str) -> None:
    choose = random.Random(name)
    whole = SAMPLES[name]
    offsets = [int(len(whole) * choose.random() ** 3) for _ in range(150)]
    contents = [patched(whole, offset, choose.randbytes(1)) for offset in offsets]
    assert any(isinstance(crop, str) for crop in our_crops(write_files(tmp_path, contents)))


REFUSALS = [
    (b"", "the file is empty"),
    (b"<html>404</html>", "not a JPEG, PNG"),
    (b"BMW parts, listed by number", "not a JPEG, PNG"),
    (encode(noise(8, 8), "TIFF"), "TIFF images are not supported"),
    (encode(noise(8, 8), "AVIF"), "AVIF images are not supported"),
    (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "HEIC images are not supported"),
    (b"\0\0\0\x18ftypmif1\0\0\0\0mif1heic", "HEIC images are not supported"),
    (b"P1 1 1 0\n", "plain-text PBM images are not supported"),
    (b"P2\r\n1 1\r\n255\r\n0\r\n", "plain-text PGM images are not supported"),
    (b"P4 1 1\n\0", "PBM images are not supported"),
    (b"P7\nWIDTH 1\nHEIGHT 1\n", "PAM images are not supported"),
    (b"P3\n1 1\n255\n0 0 0\n", "plain-text PPM images are not supported"),
    (b"P5 1 1 65535\n\0\0", "maximum value of 65535"),
    (b"P5 4294967297 1 255\n\0", "bad header"),
    (b"P5 0 1 255\n", "no pixels"),
    (patched(SAMPLES["BMP"], 30, b"\1"), "compressed BMPs"),
    (patched(SAMPLES["BMP"], 14, b"\x0c"), "OS/2 BMPs"),
    # Only rows below the crop are missing, and the end marker is there.
    (SAMPLES["JPEG"][:-200] + b"\xff\xd9", "premature end of data segment"),
    # An interrupted download into a file of the full size.
    (SAMPLES["JPEG"][:-200] + bytes(5000), "the JPEG ends early"),
    (sixteen_bits(0, 1023), "to 1023 of 0 to 65535"),
    (sixteen_bits(0, 16383, stamped=True), "only the range 1"),
    (sixteen_bits(29_300, 31_000), "only the range 29300 to 3"),
    ((SAMPLES["JPEG"] + bytes(range(1, 99))) * 3, "Motion JPEG, with several frames"),
    (SAMPLES["JPEG"] * 2, "this is Motion JPEG"),
    (patched(SAMPLES["PNG"], 300, b"oops"), "wrong checksum"),
    (png_of(IHDR=SAMPLES["PNG"][16:29], IDAT=zlib.compress(bytes(9_000_000))), "far more data"),
    (patched(SAMPLES["BMP"], 10, b"\x10"), "the BMP cannot be decoded: bad header"),
    (patched(SAMPLES["BMP"], 28, b"\x11"), "BMP cannot be decoded: bad header"),
    (png_claiming(13, 18), "the PNG cannot be decoded"),
    (jpeg_claiming(16_320, 12_240), "the JPEG cannot be decoded"),
    (jpeg_claiming(16_000, 16_000), "16000x16000, over the limit"),
    (png_claiming(2**32 - 1, 2**32 - 1), "4294967295x4294967295, over the limit"),
    (png_claiming(1_000_001, 1), "1000001x1, over the limit"),
    (patched(SAMPLES["BMP"], 18, struct.pack("<ii", 1, -(2**31))), "1x2147483648, over the limit"),
    (patched(SAMPLES["GIF"], 6, b"\xff" * 4), "65535x65535, over the limit"),
    (b"P6 20000 20000 255\n", "20000x20000, over the limit"),
    (patched(encode(noise(8, 8), "WEBP"), 26, b"\xff\x3f" * 2), "16383x16383, over the limit"),
]


@pytest.mark.parametrize(("content", "expected"), REFUSALS, ids=[text for _, text in REFUSALS])
def test_refusals(tmp_path: Path, content: bytes, expected: str) -> None:
    [message] = our_crops(write_files(tmp_path, [content]))
    assert isinstance(message, str)
    assert expected in message


def test_files_that_cannot_be_read(tmp_path: Path) -> None:
    [huge] = write_files(tmp_path, [SAMPLES["JPEG"]])
    os.truncate(huge, 1_000_000_001)
    assert our_crops([tmp_path / "missing", tmp_path, huge]) == [
        "cannot read the file: No such file or directory",
        "cannot read the file: Is a directory",
        "the file has 1000000001 bytes, over the limit of 1000 MB",
    ]
