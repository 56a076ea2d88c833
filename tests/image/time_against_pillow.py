"""Prints the CPU time from file to crop, ours and Pillow's, for a photo saved in several ways."""

import resource
import statistics
import sys
import tempfile
from pathlib import Path

from crops import encode, noise, our_crops, pillow_crop, write_files
from PIL import Image

ROUNDS = 5
# Width, height, EXIF orientation, progressive.
CASES = [
    (500, 375, 1, False),
    (4032, 3024, 1, False),
    (4032, 3024, 6, False),
    (4032, 3024, 1, True),
]


def cpu_seconds() -> float:
    """Both sides use one thread, and other work on the machine disturbs this less than a clock."""
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def median_milliseconds(file: Path, copies: int) -> tuple[float, float]:
    ours, pillows = [], []
    for _ in range(ROUNDS):
        start = cpu_seconds()
        our_results = our_crops([file] * copies)
        middle = cpu_seconds()
        pillow_results = [pillow_crop(file) for _ in range(copies)]
        pillows.append(cpu_seconds() - middle)
        ours.append(middle - start)
        if our_results != pillow_results:
            sys.exit("the crops differ")
    return statistics.median(ours) * 1e3 / copies, statistics.median(pillows) * 1e3 / copies


def main() -> None:
    photo = Image.open(sys.argv[1]).convert("RGB")
    with tempfile.TemporaryDirectory() as folder:
        for width, height, orientation, progressive in CASES:
            # Grain like a sensor's, without which an enlarged photo is too easy to decode.
            grainy = Image.blend(photo.resize((width, height)), noise(width, height), 0.09)
            content = encode(grainy, "JPEG", orientation, quality=92, progressive=progressive)
            [file] = write_files(Path(folder), [content])
            ours, pillows = median_milliseconds(file, copies=25_000_000 // (width * height))
            print(
                f"{width}x{height} {orientation=} {progressive=} {len(content) // 1000} kB: "
                f"{ours:.2f} ms, Pillow {pillows:.2f} ms, {pillows / ours:.2f}x"
            )


if __name__ == "__main__":
    main()
