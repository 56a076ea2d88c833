"""Runs one mode of a peer: peer.py MARKS PRECISION INDEX VARIANT THREADS."""

import ctypes
import sys

from peers.checks import golden_error
from peers.modes import MODES
from peers.paths import SAMPLE
from sbcformer_torch.formula import formula_input


def main(marks: str, precision: str, index: str, variant: str, threads: str) -> None:
    mark = ctypes.CDLL(marks).sbcformer_mark
    setting = MODES[precision][int(index)].setting((SAMPLE,))
    run = setting.load(variant, int(threads))(formula_input())
    golden_error(run(), variant, setting.lossy)  # While the arithmetic is still real.
    for stage in 0, 1:
        mark(stage)
        run()
    mark(2)


if __name__ == "__main__":
    main(*sys.argv[1:])
