"""Runs one peer, with one choice of settings, in a process of its own.

Thread pools, instruction-set limits and crashes all stay inside that process. It is stopped
between its turns, so its spinning threads cannot take a core from whoever is being timed.
"""

import ctypes
import importlib
import multiprocessing
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sbcformer_torch.formula import formula_input

from .checks import BenchmarkError, golden_error
from .paths import CACHE

Pixels = NDArray[np.float32]  # A normalised [1, 3, 224, 224] crop.
Runner = Callable[[], ArrayLike]  # From an input in host memory to logits in host memory.
Network = Callable[[Pixels], Runner]  # Hands the input over, which is not timed.
# Before each turn: the others have emptied the caches, and woken threads must find their cores.
WARM_UP_RUNS = 3
WARM_UP_SECONDS = 0.05
LONGEST_REASON = 300


@dataclass(frozen=True)
class Setting:
    """One way to run a peer: the options for the `load` function of a module in `engines`."""

    engine: str
    description: str
    options: Mapping[str, Any] = field(default_factory=dict)
    lossy: bool = False

    def load(self, variant: str, threads: int) -> Network:
        engine = importlib.import_module(f".engines.{self.engine}", __package__)
        return engine.load(variant, threads, **self.options)


def time_runs(run: Runner, runs: int) -> list[float]:
    warm_at = time.monotonic() + WARM_UP_SECONDS
    while time.monotonic() < warm_at:
        for _ in range(WARM_UP_RUNS):
            run()
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        run()
        times.append(1e3 * (time.perf_counter() - start))
    return times


def log_output() -> None:
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "workers.log").open("a") as log:  # Peers print pages of banners.
        for stream in sys.stdout, sys.stderr:
            os.dup2(log.fileno(), stream.fileno())


def reason_for(error: Exception) -> str:
    return (" ".join(str(error).split()) or repr(error))[:LONGEST_REASON]


def refuse_traps(run: Runner) -> None:
    """Holding a peer to AVX2 must not slow it in any other way."""
    if hasattr(process := ctypes.CDLL(None), "avx2_only_traps"):
        traps = ctypes.c_long.in_dll(process, "avx2_only_traps")
        time_runs(run, 0)
        traps.value = 0
        run()
        if traps.value:
            raise BenchmarkError(f"it cannot be held fairly: {traps.value} CPUIDs in each run")


def serve(pipe: Connection, setting: Setting, variant: str, threads: int) -> None:
    log_output()
    try:
        run = setting.load(variant, threads)(formula_input())
        # The second run is checked too: it is the first to reuse buffers, as the timed runs do.
        logit_error = max(golden_error(run(), variant, setting.lossy) for _ in range(2))
        refuse_traps(run)
        pipe.send(logit_error)
        while True:
            pipe.send(time_runs(run, pipe.recv()))
    except Exception as error:  # Whatever a peer raises becomes the reason in its row.
        traceback.print_exc()
        pipe.send(BenchmarkError(reason_for(error)))


class Worker:
    """Starts loading at once, so several can load side by side."""

    def __init__(self, setting: Setting, variant: str, threads: int) -> None:
        self.setting = setting
        self.error = float("nan")
        context = multiprocessing.get_context("spawn")
        self.pipe, child_pipe = context.Pipe()
        self.process = context.Process(target=serve, args=(child_pipe, setting, variant, threads))
        self.process.start()
        child_pipe.close()

    def wait_until_checked(self, deadline: float) -> None:
        if not self.pipe.poll(max(0.0, deadline - time.monotonic())):
            raise BenchmarkError("did not load in time")
        self.error = self._receive_and_pause()

    def time(self, runs: int) -> list[float]:
        self._signal(signal.SIGCONT)
        self.pipe.send(runs)
        return self._receive_and_pause()

    def close(self) -> None:
        self.process.kill()
        self.process.join()

    def _signal(self, number: int) -> None:
        assert self.process.pid is not None
        os.kill(self.process.pid, number)

    def _receive_and_pause(self) -> Any:
        try:
            answer = self.pipe.recv()
        except EOFError:
            self.process.join()
            raise BenchmarkError(f"crashed with status {self.process.exitcode}") from None
        if isinstance(answer, BenchmarkError):
            raise answer
        self._signal(signal.SIGSTOP)
        return answer
