"""Memory stays flat over many images. ./run test --full sets SBCFORMER_MANY_IMAGES to 20,000."""

import io
import os
import re
import subprocess
from pathlib import Path

import pytest
from command import binary, run
from PIL import Image

IMAGES = int(os.environ.get("SBCFORMER_MANY_IMAGES", 500))
ALLOWED_GROWTH_KIB = 512  # The smallest block that malloc can leak for each of 20,000 is more.


@pytest.mark.parametrize("source", ["stream", "folder"])
@pytest.mark.slow
def test_memory_stays_flat(tmp_path: Path, source: str) -> None:
    # Some more, whose results fill the pipe, keep the process alive for the last look at it.
    frames = []
    for index in range(IMAGES + 300):
        encoded = io.BytesIO()
        Image.new("RGB", (32 + index % 19, 32), (index % 256, 200, 90)).save(encoded, "JPEG")
        frames.append(encoded.getvalue()[: -9 if index % 50 == 49 else None])
    (tmp_path / "all.mjpeg").write_bytes(b"".join(frames))
    for index, frame in enumerate(frames if source == "folder" else []):
        (tmp_path / f"camera-frame-{index:06}.jpg").write_bytes(frame)

    options = ["--precision=int8", "--threads=2", "--format=json", "--logits"]
    command = [binary(), "classify", "-" if source == "stream" else tmp_path, *options]
    peaks = []
    with (
        (tmp_path / "all.mjpeg").open("rb") as stream,
        subprocess.Popen(
            command, stdin=stream, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process,
    ):
        for done, _ in enumerate(process.stdout, start=1):
            if done in (IMAGES // 2 if IMAGES < 2000 else 1000, IMAGES):
                status = Path(f"/proc/{process.pid}/status").read_text()
                peaks.append(int(re.search(r"VmHWM:\s*(\d+)", status)[1]))
    assert done == len(frames)
    early, late = peaks
    print(f"{source}: a peak of {early} KiB early, and of {late} KiB after {IMAGES} images")
    assert late - early <= ALLOWED_GROWTH_KIB


def test_b_in_int8_fits_a_pi_zero_2() -> None:
    """It has 512 MiB for everything, and we may take 128, of address space too."""
    limit = ["prlimit", f"--as={128 << 20}", binary()]
    run("bench", "--variant=B", "--precision=int8", "--threads=4", "--runs=1", launcher=limit)
