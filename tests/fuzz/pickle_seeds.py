"""Writes the pickle of each test checkpoint into the folder named."""

import sys
import zipfile
from pathlib import Path

for file in (Path(__file__).parents[1] / "model/checkpoints").glob("*.pth"):
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            (name,) = (name for name in archive.namelist() if name.endswith("data.pkl"))
            Path(sys.argv[1], file.stem).write_bytes(archive.read(name))
