"""The page that sets our int8 beside each peer's int8, bf16 and fp16."""

import logging
import math
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from .accuracy import Accuracy, LabelledPhotos
from .catalogue import PEERS
from .checks import BenchmarkError
from .cpu import LOAD_SECONDS, default_instruction_sets
from .engines import STARTER
from .exports import exported, quantized
from .field import Entrant, Field
from .modes import MODES, Mode
from .ours import NAME, Ours
from .paths import SAMPLE
from .race import Contender, race
from .report import Page, Result, counted, describe_cpu, results_table, table

RUNS = 100
FEWEST_RUNS = 10
METHOD = f"""\
Batch 1, from the normalised crop to the logits. Each peer is quantised by its own tool, with
weights per channel, and uses every instruction that it finds. The engines take turns, each in its
own process, and a slower one gets fewer runs. The ratio is a row's median over that of our int8.
The timed models have the formula weights, and static ones are calibrated on `{SAMPLE.name}`, since
speed does not depend on the ranges. Their logits need only be finite. ONNX Runtime, ncnn and MNN
compute in fp32 wherever they have no 16-bit kernel for this CPU."""


def our_modes() -> list[tuple[str, str]]:
    """Precisions and targets. AVX2 is shown apart where it is not the default."""
    targets = ["auto", "avx2"] if "avx512" in default_instruction_sets() else ["auto"]
    return [(precision, target) for target in targets for precision in ("int8", "fp32")]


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


def accuracy_section(photos: LabelledPhotos, modes: list[Mode]) -> list[str]:
    calibration = photos.calibration_photos()
    obstacles = export_first(STARTER, modes, calibration)
    runnable = [mode for mode in modes if mode not in obstacles]
    logging.info("Classifying %d photos in each mode", len(photos.paths))
    answers = photos.score_peers(mode.setting(calibration) for mode in runnable)
    scores: dict[Mode, Accuracy | str] = {**obstacles, **dict(zip(runnable, answers, strict=True))}

    def row(engine: str, mode: str, score: Accuracy | str) -> list[str]:
        if isinstance(score, str):
            return [engine, f"{mode}. Did not run: {score}", "", ""]
        return [engine, mode, f"{score.top1:.1%}", f"{score.agreement:.1%}"]

    rows = [row(NAME, ", ".join(each), photos.score_ours(*each)) for each in our_modes()]
    rows += [row(PEERS[mode.peer].name(), mode.description, scores[mode]) for mode in modes]
    return [
        "## Accuracy on the starter",
        f"{counted(len(photos.paths), 'labelled photo')}. Static modes are calibrated on "
        f"{len(calibration)} of these same photos, evenly spaced in sorted order, which favours "
        "them. Ours is not calibrated.",
        table(["Engine", "Mode", "Top-1", "Same top-1 as fp32"], rows),
    ]


def fair_runs(entrant: Entrant, budget_ms: float, most: int) -> int:
    """As many as fit in the time that ours take."""
    if not entrant.workers:
        return 0
    once = min(entrant.workers[0].time(3))
    return min(most, max(FEWEST_RUNS, round(budget_ms / once)))


def measure(variant: str, threads: int, modes: list[Mode], options: Namespace) -> list[Result]:
    """Our rows, then the peers', fastest first."""
    obstacles = export_first(variant, modes, (SAMPLE,))
    ours = [
        Ours(options.binary, variant, target, threads, precision)
        for precision, target in our_modes()
    ]
    with Field() as field:
        for mode in modes:
            settings = [] if mode in obstacles else [mode.setting((SAMPLE,))]
            entrant = field.enter(PEERS[mode.peer].name(), settings, variant, threads, {})
            entrant.failure = obstacles.get(mode, "")
        field.choose_settings(0, LOAD_SECONDS)
        budget_ms = options.runs * min(ours[0].time(FEWEST_RUNS))
        runs: dict[Contender, int] = dict.fromkeys(ours, options.runs)
        runs |= {each: fair_runs(each, budget_ms, options.runs) for each in field.entrants}
        results = race(runs, options.rounds)

    peers = [
        result if result.summary else replace(result, note=f"{mode.description}: {result.note}")
        for mode, result in zip(modes, map(results.__getitem__, field.entrants), strict=True)
    ]
    peers.sort(key=lambda result: result.summary.median if result.summary else math.inf)
    return [*(results[engine] for engine in ours), *peers]


def compare(options: Namespace) -> None:
    modes = [mode for mode in MODES if mode.peer in options.peers]
    page = Page()
    page.add(
        "# int8 beside other engines",
        f"`./run peers --precision int8{' --photos FOLDER' if options.photos else ''}` "
        f"on {describe_cpu()}.",
        METHOD,
    )
    if options.photos:
        page.add(*accuracy_section(LabelledPhotos(options.binary, options.photos), modes))
    for variant in options.variants:
        page.add(f"## {variant}")
        for threads in options.threads:
            results = measure(variant, threads, modes, options)
            page.add(f"### {counted(threads, 'thread')}", results_table(results))
    if options.docs:
        page.save("int8.md")
