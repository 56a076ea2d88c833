"""Runs an Arm program on a modelled board."""

import json
import os
import socket
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from cost_model.architectures import AARCH64, BUILD, Architecture
from cost_model.boards import Board
from cost_model.disguise import write_disguise
from cost_model.pricing import price_words

PLUGIN = BUILD / "release/bin/sbcformer-qemu-plugin.so"
MARKS = BUILD / "aarch64/bin/sbcformer-marks.so"
SYSTEM = BUILD / "systems/cost-model-bookworm-aarch64"  # Debian's libraries and Python.


class EmulationError(RuntimeError):
    pass


@dataclass(frozen=True)
class Timing:
    """From the start mark to the stop mark."""

    milliseconds: float
    busy_cycles: float  # Of all cores together, had every load hit the L1. Spinning counts.
    into_l1: int  # Bytes, like the rest.
    from_memory: int
    to_memory: int


def serve(plugin: socket.socket, board: Board, architecture: Architecture) -> list[Timing]:
    timings = []
    for line in plugin.makefile():
        ((request, content),) = json.loads(line).items()
        answer: object = None
        if request == "board":
            answer = board.for_plugin()
        elif request == "price":
            answer = price_words(content, architecture, board)
        else:
            timings.append(Timing(**content))
        plugin.sendall(f"{json.dumps(answer)}\n".encode())
    return timings


def emulate(
    command: Sequence[object],
    board: Board,
    architecture: Architecture = AARCH64,
    environment: Mapping[str, object] | None = None,
) -> tuple[list[Timing], str]:
    """Returns a timing for each pair of marks, and what the program printed."""
    ours, theirs = socket.socketpair()
    with (
        ours,
        TemporaryDirectory() as root,
        TemporaryFile("w+") as output,
        TemporaryFile("w+") as errors,
    ):
        write_disguise(Path(root), board)
        for folder in "lib", "usr":
            Path(root, folder).symlink_to(SYSTEM / folder)
        emulator = [architecture.emulator, "-cpu", architecture.cpu or board.core, "-L", root]
        emulator += ["-plugin", f"{PLUGIN},driver={theirs.fileno()}"]
        for name, value in (environment or {}).items():
            emulator += ["-E", f"{name}={value}"]
        with theirs:
            process = subprocess.Popen(
                [*emulator, *map(str, command)],
                stdout=output,
                stderr=errors,
                pass_fds=[theirs.fileno()],
            )
        try:
            timings = serve(ours, board, architecture)
        except BaseException:
            process.kill()
            raise
        if process.wait() != 0:
            errors.seek(0)
            lines = ["", *errors.read().splitlines()]
            last_words = ([line for line in lines if "Error" in line] or lines)[-1]
            raise EmulationError(f"it ended with status {process.returncode}: {last_words}")
        if not timings:
            raise EmulationError("it set no marks: see tools/cost_model/guests/marks.h")
        output.seek(0)
        return timings, output.read()


def emulate_python(script: str, arguments: Sequence[object], board: Board, *path: Path) -> Timing:
    """Runs one of the guests, which finds its packages in `path`."""
    command = [SYSTEM / "usr/bin/python3", "-P", Path(__file__).parent / "guests" / script, MARKS]
    environment = {"PYTHONPATH": os.pathsep.join(map(str, path)), "OPENBLAS_NUM_THREADS": 1}
    return emulate([*command, *arguments], board, environment=environment)[0][-1]
