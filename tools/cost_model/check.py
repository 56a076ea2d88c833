"""Checks the model against real boards, on the networks of ncnn's benchmark."""

from dataclasses import dataclass
from pathlib import Path

from cost_model.boards import BOARDS
from cost_model.emulation import emulate_python
from cost_model.wheels import unpacked

# The fastest run in ms on one thread and on four, from benchmark/README.md of Tencent/ncnn
# (BSD 3-Clause): a Pi 4 at 1.8 GHz, a Pi 5 and a Pi 3 B+.
PUBLISHED = {
    "squeezenet": {"pi4": (73.4, 46.3), "pi5": (11.8, 6.7), "pi3": (125, 84.7)},
    "mobilenet": {"pi4": (124, 60.7), "pi5": (20.2, 9.0), "pi3": (205, 108)},
    "mobilenet_int8": {"pi4": (84.7, 34.2), "pi5": (14.4, 8.7), "pi3": (181, 66.9)},
    "mnasnet": {"pi4": (83.6, 51.8), "pi5": (12.9, 6.8), "pi3": (148, 95.5)},
    "resnet18": {"pi4": (191, 122), "pi5": (29.5, 19.8), "pi3": (379, 271)},
    "mobilenet_v2": {"pi4": (93.0, 61.6), "pi5": (16.2, 10.5), "pi3": (159, 111)},
    "efficientnet_b0": {"pi4": (129, 73.9), "pi5": (24.1, 12.3), "pi3": (241, 135)},
    "regnety_400m": {"pi4": (105, 65.3), "pi5": (16.4, 10.9), "pi3": (187, 119)},
    "resnet50": {"pi4": (533, 262), "pi5": (89.0, 45.9), "pi3": (978, 584)},
    "resnet50_int8": {"pi4": (424, 196), "pi5": (80.0, 40.2), "pi3": (891, 384)},
}
THREADS = 1, 4
# Only these may set the boards' free figures. They were chosen before the first run.
FITTED_ON = list(PUBLISHED)[:5]
# The last release before each board was timed.
NCNN = {"pi4": "1.0.20230517", "pi5": "1.0.20231027", "pi3": "1.0.20230517"}


@dataclass(frozen=True)
class Case:
    board: str
    network: str
    threads: int

    @property
    def published(self) -> float:
        return PUBLISHED[self.network][self.board][THREADS.index(self.threads)]

    def wheel(self) -> Path:
        return unpacked(f"ncnn=={NCNN[self.board]}")

    def prepare(self, folder: Path) -> None:
        """`folder` has the networks' .param files."""
        (folder / f"{self.network}.param").stat()
        self.wheel()

    def model(self, folder: Path) -> float:
        side = 227 if self.network == "squeezenet" else 224
        arguments = [folder.resolve() / f"{self.network}.param", side, self.threads]
        timing = emulate_python("ncnn_network.py", arguments, BOARDS[self.board], self.wheel())
        return timing.milliseconds
