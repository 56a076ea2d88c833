"""The peers in one race: each is loaded with every setting it has, and keeps its fastest."""

import logging
import time
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass

from .checks import BenchmarkError
from .timing import interleave
from .worker import Setting, Worker

TRIAL_ROUNDS = 3


@dataclass(eq=False)
class Entrant:
    """A peer's workers, one a setting. After the trial only the fastest is left, or none."""

    name: str
    workers: list[Worker]
    failure: str = ""

    def drop_failures(self, deadline: float) -> None:
        for worker in list(self.workers):
            try:
                worker.wait_until_checked(deadline)
            except BenchmarkError as error:
                logging.warning("%s (%s): %s", self.name, worker.setting.description, error)
                self.failure = str(error)
                self._drop(worker)

    def keep_fastest(self, runs: int) -> None:
        if len(self.workers) < 2:
            return
        trial = interleave({worker: (worker.time, runs) for worker in self.workers}, TRIAL_ROUNDS)
        for worker, summary in trial.items():
            logging.info("%s (%s): %.3f ms", self.name, worker.setting.description, summary.median)
        for worker in sorted(trial, key=lambda worker: trial[worker].median)[1:]:
            self._drop(worker)

    def _drop(self, worker: Worker) -> None:
        worker.close()
        self.workers.remove(worker)


class Field(ExitStack):
    """Owns the workers, and ends them on exit."""

    def __init__(self) -> None:
        super().__init__()
        self.entrants: list[Entrant] = []

    def enter(self, name: str, settings: Iterable[Setting], variant: str, threads: int) -> Entrant:
        entrant = Entrant(name, [])
        for setting in settings:
            entrant.workers.append(Worker(setting, variant, threads))
            self.callback(entrant.workers[-1].close)
        self.entrants.append(entrant)
        return entrant

    def choose_settings(self, trial_runs: int, load_seconds: float) -> None:
        """Waits for all loading to end first, so that the trials have the machine to themselves."""
        deadline = time.monotonic() + load_seconds
        for entrant in self.entrants:
            entrant.drop_failures(deadline)
        for entrant in self.entrants:
            entrant.keep_fastest(trial_runs)
