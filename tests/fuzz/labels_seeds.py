"""Writes label files for three classes into the folder named."""

import sys
from pathlib import Path

TEXTS = ["a\nb\nc", "\ufeff雏菊\r\nbär \r\n\U0001f41f\r\n\r\n", "a\nb\n" + "c" * 4095 + "\n"]
for index, text in enumerate(TEXTS):
    Path(sys.argv[1], str(index)).write_bytes(text.encode())
