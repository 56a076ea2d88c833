"""Nothing is timed until its logits are known to be right."""

import json

import numpy as np
from numpy.typing import ArrayLike

from .paths import GOLDEN

# Plain fp32 lands within 2e-6. TF32, bf16, fp16 and an approximate GELU all miss this by far.
TOLERANCE = 1e-4


class BenchmarkError(Exception):
    """A contender cannot run, or gives wrong answers."""


def checked_error(logits: ArrayLike, expected: ArrayLike) -> float:
    """The largest absolute difference, which must be within the tolerance."""
    actual, wanted = np.ravel(logits), np.ravel(expected)
    if actual.size != wanted.size:
        raise BenchmarkError(f"gave {actual.size} logits instead of {wanted.size}")
    error = float(np.abs(actual - wanted).max())
    if not error <= TOLERANCE:  # Written this way round so that NaN fails.
        raise BenchmarkError(f"logits are off by {error:.1e}, beyond {TOLERANCE:.0e}")
    return error


def golden_error(logits: ArrayLike, variant: str) -> float:
    return checked_error(logits, json.loads((GOLDEN / f"{variant}.json").read_text())["logits"])
