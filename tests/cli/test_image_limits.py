"""With 512 MiB of address space, what is over the limits is named and what is real works."""

import io
import os
import resource
import struct
from pathlib import Path
from typing import Any

import pytest
from command import SAMPLE, records, run
from PIL import Image


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (512 << 20, 512 << 20))


def classify_capped(*files: Path, status: int = 0) -> list[dict[str, Any]]:
    return records("classify", *files, "--logits", "--threads", 1, status=status, preexec_fn=cap)


def jpeg_claiming(width: int, height: int, file: Path, **options: Any) -> bytes:
    Image.new("RGB", (16, 16)).save(file, "JPEG", **options)
    jpeg = file.read_bytes()
    return jpeg.replace(b"\x08\0\x10\0\x10\3", struct.pack(">BHHB", 8, height, width, 3))


def test_refusals_need_no_memory(tmp_path: Path) -> None:
    file = tmp_path / "image"
    for start, length, expected in [
        (b"P6 20000 15000 255\n", 900_000_019, "20000x15000, over the limit"),
        (jpeg_claiming(65_000, 65_000, file), 900_000_000, "65000x65000, over the limit"),
        (SAMPLE.read_bytes(), 5_000_000_000, "over the limit of 1000 MB"),
        (jpeg_claiming(16_000, 15_000, file, progressive=True), 9000, "not enough memory"),
    ]:
        file.write_bytes(start)
        os.truncate(file, length)
        refused, sample = classify_capped(file, SAMPLE, status=1)
        assert expected in refused["error"]
        assert "top" in sample


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        (SAMPLE.read_bytes()[:9000], "frame is over the limit"),
        (b"GIF89a", "image is over"),
        (b"", "no JPEG frame"),
    ],
    ids=range(3),
)
def test_an_endless_frame_is_refused(tmp_path: Path, start: bytes, expected: str) -> None:
    (tmp_path / "stream").write_bytes(start)
    os.truncate(tmp_path / "stream", 900_000_000)
    with (tmp_path / "stream").open("rb") as source:
        result = run("classify", "-", "--threads", 1, stdin=source, status=1, preexec_fn=cap)
    assert expected in result.stderr


def test_200_megapixels_and_panoramas(tmp_path: Path) -> None:
    """They are of one grey, so their logits are those of a single pixel."""
    on_its_side = Image.Exif()
    on_its_side[0x0112] = 6
    sizes = {
        "1.png": (1, 1),
        "2.jpg": (16_320, 12_240),
        "3.jpg": (65_000, 900),
        "4.png": (1_000_000, 1),
    }
    for name, size in sizes.items():
        Image.new("L", size, 128).save(tmp_path / name, exif=on_its_side)
    pixel, *others = classify_capped(tmp_path)
    assert [other["logits"] for other in others] == [pixel["logits"]] * 3


@pytest.mark.parametrize(
    ("name", "side", "options"),
    [("a.png", 6930, {"compress_level": 1}), ("a.jpg", 9000, {"progressive": True})],
)
def test_threads_wait_for_memory(tmp_path: Path, name: str, side: int, options: Any) -> None:
    Image.new("L", (side, side), 128).save(tmp_path / name, **options)
    found = records("classify", *[tmp_path / name] * 6, "--threads", 16, preexec_fn=cap)
    assert ["top" in record for record in found] == [True] * 6


def test_a_small_png_of_many_pixels_needs_no_memory(tmp_path: Path) -> None:
    Image.new("1", (15_800, 15_800)).save(tmp_path / "a.png", compress_level=1)
    assert "top" in classify_capped(tmp_path / "a.png")[0]


def test_a_lack_of_memory_is_called_that(tmp_path: Path) -> None:
    gif = io.BytesIO()
    Image.new("P", (16, 16)).save(gif, "GIF")
    (tmp_path / "a").write_bytes(b"GIF87a" + struct.pack("<HH", 9000, 9000) + gif.getvalue()[10:])
    assert "not enough memory" in classify_capped(tmp_path / "a", status=1)[0]["error"]
