"""Writes a small file of each kind of image into the folder named."""

import sys
from pathlib import Path

from image.crops import encode, noise, write_files

MODES = {
    "JPEG": ["RGB", "L", "CMYK"],
    "PNG": ["1", "L", "LA", "P", "RGB", "RGBA", "I;16"],
    "WEBP": ["RGB", "RGBA"],
    "GIF": ["1", "P"],
    "BMP": ["1", "P", "RGB", "RGBA"],
    "PPM": ["L", "RGB"],
}
OPTIONS = [
    ("JPEG", {"progressive": True, "orientation": 6}),
    ("JPEG", {"restart_marker_blocks": 1, "subsampling": 0}),
    ("PNG", {"orientation": 3, "compress_level": 0}),
    ("PNG", {"transparency": (1, 2, 3)}),
    ("WEBP", {"lossless": True, "orientation": 8}),
    ("WEBP", {"save_all": True, "append_images": [noise(9, 18).rotate(180)]}),
    ("GIF", {"transparency": 4, "comment": "seed"}),
]

seeds = [encode(noise(5, 7, mode), name) for name, modes in MODES.items() for mode in modes]
seeds += [encode(noise(9, 18), name, **options) for name, options in OPTIONS]
# An empty data chunk before the real one. The target repairs its checksum.
png = encode(noise(5, 7), "PNG")
data = png.index(b"IDAT") - 4
seeds.append(png[:data] + bytes(4) + b"IDAT" + bytes(4) + png[data:])
write_files(Path(sys.argv[1]), seeds)
