"""The four sizes of the network."""

from dataclasses import dataclass

INPUT_SIDE = 224
GRID_SIDE = 7  # Attention always runs on a 7x7 grid of tokens.
POOLING_RATIOS = (4, 2, 1)
INVRES_BLOCKS = (2, 2, 1)
MIXER_BLOCKS = 2
MIXER_EXPANSION = 2
MLP_EXPANSION = 4


@dataclass(frozen=True)
class Variant:
    widths: tuple[int, int, int]
    key_size: int
    heads: tuple[int, int, int]
    attention_blocks: tuple[int, int, int]
    expansion: int


VARIANTS = {
    "XS": Variant((96, 160, 288), 16, (3, 5, 6), (2, 3, 2), 2),
    "S": Variant((96, 192, 320), 16, (3, 5, 7), (2, 4, 3), 2),
    "B": Variant((128, 256, 384), 24, (4, 6, 8), (2, 4, 3), 2),
    "L": Variant((192, 288, 384), 32, (4, 6, 8), (2, 4, 3), 4),
}
