"""What a classifier gives back."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


class _Record(dict[str, Any]):
    """A dataclass that is also a dict of its fields, so that json, csv and pandas take it."""

    def __post_init__(self) -> None:
        self.update(vars(self))


@dataclass(frozen=True)
class Guess(_Record):
    index: int
    label: str
    probability: float


class Guesses(list[Guess]):
    """The likeliest classes of one image, and whether it seems to be of none of them."""

    unknown = False


@dataclass(frozen=True)
class Result(_Record):
    """For one file of a folder. With an error, there are no guesses."""

    input: str
    top: list[Guess]
    error: str | None
    unknown: bool | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Features:
    """All that one run computes. The maps are (side, side, channels), of side 28, 14 and 7."""

    logits: NDArray[np.float32]
    embedding: NDArray[np.float32]
    stage_maps: tuple[NDArray[np.float32], ...]
