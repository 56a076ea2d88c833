"""The weights and the input behind the golden outputs, in NumPy alone."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .variants import GRID_SIDE, INPUT_SIDE


def fnv1a(name: str) -> int:
    digest = 0xCBF29CE484222325
    for byte in name.encode():
        digest = (digest ^ byte) * 0x100000001B3 % 2**64
    return digest


def uniform(name: str, shape: Sequence[int]) -> NDArray[np.float64]:
    """SplitMix64 seeded by the name, scaled to [-1, 1)."""
    z: NDArray[np.integer] = np.arange(1, math.prod(shape) + 1, dtype=np.uint64)
    z = z * np.uint64(0x9E3779B97F4A7C15) + np.uint64(fnv1a(name))
    z = (z ^ (z >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> 27)) * np.uint64(0x94D049BB133111EB)
    z = z ^ (z >> 31)
    return ((z >> 40).astype(np.float64) / 2**23 - 1).reshape(shape)


def formula_values(name: str, shape: Sequence[int]) -> NDArray[np.float64]:
    u = uniform(name, shape)
    if name.endswith("attention_biases"):
        return 2 * u
    if name.endswith("convTrans.weight"):
        return u
    if len(shape) >= 2:
        return u * math.sqrt(3 / math.prod(shape[1:]))
    if name.endswith(("weight", "running_var")):
        return 1 + u / 2
    return u / 8


def formula_input() -> NDArray[np.float32]:
    """A batch of one. Coarse blocks under the noise make the 49 tokens differ."""
    block_side = INPUT_SIDE // GRID_SIDE
    blocks = uniform("input.blocks", (3, GRID_SIDE, GRID_SIDE))
    noise = uniform("input", (3, INPUT_SIDE, INPUT_SIDE))
    image = noise + 2 * blocks.repeat(block_side, axis=1).repeat(block_side, axis=2)
    return image.astype(np.float32)[None]
