"""Sets our engine beside the peers' modes on the CPU, one instruction set at a time."""

import logging
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from .accuracy import LabelledPhotos
from .catalogue import PEERS
from .checks import BenchmarkError
from .exports import exported, quantized, trained_variant
from .field import Entrant, Field
from .isa import held_to
from .modes import Mode
from .ours import NAME, Ours
from .paths import SAMPLE
from .race import Contender, race
from .report import Row, result_rows

FEWEST_RUNS = 10
LOAD_SECONDS = 600


def export_first(variant: str, modes: Iterable[Mode], photos: tuple[Path, ...]) -> dict[Mode, str]:
    """Keeps two workers from converting the same file. Says why each failed mode cannot run."""
    obstacles = {}
    for mode in modes:
        try:
            if mode.obstacle:
                obstacles[mode] = mode.obstacle
            elif recipe := mode.recipe(photos):
                quantized(variant, recipe)
            elif file_format := PEERS[mode.peer].file_format:
                exported(variant, file_format)
        except BenchmarkError as error:
            obstacles[mode] = str(error)
    return obstacles


def accuracy_rows(photos: LabelledPhotos, isa: str, modes: list[Mode]) -> list[Row]:
    calibration = photos.calibration_photos()
    obstacles = export_first(trained_variant(), modes, calibration)
    runnable = [mode for mode in modes if mode not in obstacles]
    logging.info("Classifying %d photos in each mode", len(photos.paths))
    with held_to(isa):
        rows = [{"engine": NAME} | row for row in photos.score_ours()]
        answers = photos.score_peers(mode.setting(calibration) for mode in runnable)
    scores = dict(zip(runnable, answers, strict=True))
    return rows + [
        {"engine": PEERS[mode.peer].name(), "mode": mode.description}
        | (scores.get(mode) or {"failure": obstacles[mode]})
        for mode in modes
    ]


def fair_runs(entrant: Entrant, budget_ms: float, most: int) -> int:
    """As many as fit in the budget."""
    if not entrant.workers:
        return 0
    once = min(entrant.workers[0].time(3))
    return min(most, max(FEWEST_RUNS, round(budget_ms / once)))


def time_rows(variant: str, threads: int, isa: str, options: Namespace) -> list[Row]:
    modes: list[Mode] = options.modes
    obstacles = export_first(variant, modes, (SAMPLE,))
    with held_to(isa), Field() as field:
        precisions = dict.fromkeys([options.precision, "fp32"])
        ours = [Ours(options.binary, variant, "auto", threads, each) for each in precisions]
        for mode in modes:
            settings = [] if mode in obstacles else [mode.setting((SAMPLE,))]
            entrant = field.enter(PEERS[mode.peer].name(), settings, variant, threads)
            entrant.failure = obstacles.get(mode, "")
        field.choose_settings(0, LOAD_SECONDS)
        budget_ms = 2 * options.runs * min(ours[0].time(FEWEST_RUNS))
        runs: dict[Contender, int] = dict.fromkeys(ours, options.runs)
        runs |= {each: fair_runs(each, budget_ms, options.runs) for each in field.entrants}
        rows = result_rows(list(race(runs, options.rounds).values()))

    for mode, row in zip(modes, rows[len(ours) :], strict=True):
        if isa == "AVX-512" and not PEERS[mode.peer].has_avx512:
            row["caveat"] = "AVX2: its wheel has no AVX-512"
    if options.precision == "fp32":
        return rows
    names = [*(each.mode() for each in ours), *(mode.description for mode in modes)]
    return [{"mode": name} | row for name, row in zip(names, rows, strict=True)]
