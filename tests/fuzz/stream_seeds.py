"""Writes short camera streams into the folder named."""

import sys
from pathlib import Path

from image.crops import encode, noise, write_files

picture = noise(8, 8)
plain = encode(picture, "JPEG", optimize=True)
with_thumbnail = encode(picture, "JPEG", optimize=True, exif=b"Exif\0\0" + plain)
seeds = [
    plain * 2,
    with_thumbnail[:90] + with_thumbnail + plain[2:],
    b"--frame\r\nContent-Type: image/jpeg\r\n\r\n" + encode(picture, "JPEG", progressive=True),
    encode(picture, "MPO", optimize=True, save_all=True, append_images=[picture]),
    plain[:-9] + bytes(1400) + plain,
    encode(picture, "PNG") * 2,
    encode(picture, "PPM"),
]
write_files(Path(sys.argv[1]), seeds)
