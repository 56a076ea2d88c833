"""Starts the wheel's `sbcformer` program. It is outside the package, so as not to load NumPy."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    program = Path(__file__).with_name("sbcformer") / "sbcformer"
    os.execv(program, [str(program), *sys.argv[1:]])
