"""One inference of our own engine on a modelled board."""

import json
from dataclasses import dataclass

from cost_model.architectures import AARCH64, Architecture
from cost_model.boards import Board
from cost_model.emulation import Timing, emulate


@dataclass(frozen=True)
class Layer:
    name: str
    milliseconds: float
    floor: float  # In ms, were all threads to multiply at the peak of a plain product.
    packed_bytes: int


@dataclass(frozen=True)
class Inference:
    timing: Timing
    layers: list[Layer]

    def total(self, figure: str) -> float:
        return sum(getattr(layer, figure) for layer in self.layers)


def infer(
    board: Board,
    variant: str,
    precision: str,
    threads: int,
    architecture: Architecture = AARCH64,
    tuning: object = None,
) -> Inference:
    """`tuning` is that part of a profile."""
    command = [architecture.probe, variant, threads, precision]
    (timing,), output = emulate(command + [json.dumps(tuning)] * bool(tuning), board, architecture)
    in_a_millisecond = board.multiply_adds[precision] * threads * board.megahertz * 1000
    layers = [
        Layer(name, float(seconds) * 1000, int(multiply_adds) / in_a_millisecond, int(packed))
        for multiply_adds, packed, seconds, name in map(str.split, output.splitlines())
    ]
    return Inference(timing, layers)
