"""Runs the peers' Arm wheels on a modelled board, with the models that `./run peers` converts."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from cost_model.boards import BOARDS
from cost_model.emulation import EmulationError, emulate_python
from cost_model.wheels import unpacked
from peers.catalogue import PEERS
from peers.cpu import export_first
from peers.modes import MODES, Mode
from peers.paths import ROOT, SAMPLE
from peers.report import Row

ON_ARM = "litert", "ncnn", "onnxruntime"
HELPERS = "numpy", "pillow", "typing_extensions", "flatbuffers", "ml_dtypes"


@dataclass(frozen=True)
class Entry:
    board: str
    variant: str
    precision: str  # Ours, in the race that this mode belongs to.
    threads: int
    mode: Mode
    path: list[Path]
    obstacle: str | None

    def row(self) -> Row:
        case = {key: getattr(self, key) for key in ("board", "variant", "precision", "threads")}
        row = case | {"engine": PEERS[self.mode.peer].name(), "mode": self.mode.description}
        if self.obstacle:
            return row | {"failure": self.obstacle}
        index = MODES[self.precision].index(self.mode)
        arguments = [self.precision, index, self.variant, self.threads]
        try:
            timing = emulate_python("peer.py", arguments, BOARDS[self.board], *self.path)
        except EmulationError as error:
            return row | {"failure": str(error)}
        return row | {"ms": round(timing.milliseconds, 1)}


def is_worth_running(mode: Mode, board: str, precision: str) -> bool:
    """7-bit weights only keep x86 from saturating, and fp32 has a race of its own."""
    lacks_fp16 = "asimdhp" not in BOARDS[board].features
    left_out = ("fp32",) * (precision == "int8") + ("fp16",) * lacks_fp16
    name = mode.description
    return mode.peer in ON_ARM and "7-bit" not in name and not name.startswith(left_out)


def import_path(peer: str) -> list[Path]:
    wheels = [unpacked(f"{name}=={version(name)}") for name in (*HELPERS, PEERS[peer].package)]
    # LiteRT loads this unasked, and it ends the process on a core as old as the Pi 4's.
    (wheels[-1] / "ai_edge_litert/libLiteRtWebGpuAccelerator.so").unlink(missing_ok=True)
    return [ROOT / "tools", ROOT / "apps/python", *wheels]


def entries(board: str, variant: str, precision: str, threads: int) -> list[Entry]:
    """Converts and downloads what they need."""
    modes = [mode for mode in MODES[precision] if is_worth_running(mode, board, precision)]
    obstacles = export_first(variant, modes, (SAMPLE,))
    return [
        Entry(board, variant, precision, threads, mode, import_path(mode.peer), obstacles.get(mode))
        for mode in modes
    ]
