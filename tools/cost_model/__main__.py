"""Predicts times on a Raspberry Pi, with an emulator and a model of the cores and their memory."""

import argparse
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from itertools import product, takewhile
from pathlib import Path
from subprocess import CalledProcessError
from typing import TypeVar

from cost_model import check
from cost_model.architectures import AARCH64, ARMHF
from cost_model.boards import BOARDS
from cost_model.emulation import emulate
from cost_model.inference import infer
from peers.report import Row, heading, table, usable_cores

Job = TypeVar("Job")
MEGA = 1e6


def on_all_cores(work: Callable[[Job], Row], jobs: list[Job]) -> list[Row]:
    """Shows each time as it comes, since a run can take many minutes."""
    rows = []
    with ThreadPoolExecutor(usable_cores()) as pool:
        for row in pool.map(work, jobs):
            rows.append(row)
            facts = heading({key: row[key] for key in takewhile("floor_ms".__ne__, row)})
            print(f"{len(rows)} of {len(jobs)}: {facts}", file=sys.stderr)
    return rows


def print_rows(rows: list[Row]) -> None:
    keys = list(dict.fromkeys(key for row in rows for key in row))
    print(table(keys, ([row.get(key, "") for key in keys] for row in rows)), end="\n\n")


def cases(options: argparse.Namespace) -> list[Row]:
    keys = "board", "variant", "precision", "threads"
    values = product(*(getattr(options, key) for key in keys))
    return [dict(zip(keys, each, strict=True)) for each in values]


def our_rows(options: argparse.Namespace) -> list[Row]:
    def one(case: Row) -> Row:
        board = BOARDS[case["board"]]
        build = ARMHF if options.armhf else AARCH64
        inference = infer(board, case["variant"], case["precision"], case["threads"], build)
        timing = inference.timing
        return case | {
            "bits": 32 if options.armhf else 64,
            "ms": round(timing.milliseconds, 1),
            "floor_ms": round(inference.total("floor"), 1),
            "busy_ms": round(timing.busy_cycles / case["threads"] / board.megahertz / 1000, 1),
            "into_l1_mb": round(timing.into_l1 / MEGA),
            "memory_mb": round((timing.from_memory + timing.to_memory) / MEGA),
            "weights_mb": round(inference.total("packed_bytes") / MEGA),
            "layers": [
                {"layer": each.name, "ms": f"{each.milliseconds:.2f}", "floor": f"{each.floor:.2f}"}
                for each in inference.layers
            ],
        }

    rows = on_all_cores(one, cases(options))
    for case, row in zip(cases(options), rows, strict=True):
        layers = row.pop("layers")
        if options.layers:
            print(*case.values(), end="\n\n")
            print_rows(layers)
    return rows


def check_rows(options: argparse.Namespace) -> list[Row]:
    def one(case: check.Case) -> Row:
        ms = case.model(options.check)
        return asdict(case) | {
            "fitted_on": case.network in check.FITTED_ON,
            "ms": round(ms, 1),
            "published_ms": case.published,
            "error": round(ms / case.published - 1, 2),
        }

    jobs = [check.Case(*each) for each in product(options.board, check.PUBLISHED, check.THREADS)]
    for job in jobs:
        job.prepare(options.check)
    return on_all_cores(one, jobs)


def peer_rows(options: argparse.Namespace) -> list[Row]:
    from cost_model import race  # Only the peers' environment has what that imports.

    entries = [entry for case in cases(options) for entry in race.entries(**case)]
    return on_all_cores(race.Entry.row, entries)


def program_rows(options: argparse.Namespace) -> list[Row]:
    return [
        {"board": board} | asdict(timing)
        for board in options.board
        for timing in emulate(options.program, BOARDS[board])[0]
    ]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run cost-model", description=__doc__)
    parser.add_argument("--board", nargs="+", choices=BOARDS, default=["pi4"])
    parser.add_argument("--variant", nargs="+", choices=["XS", "S", "B", "L"], default=["B"])
    parser.add_argument("--precision", nargs="+", choices=["fp32", "int8"], default=["fp32"])
    parser.add_argument("--threads", nargs="+", type=int, choices=range(1, 5), default=[1, 4])
    parser.add_argument("--layers", action="store_true", help="print each layer's time too")
    parser.add_argument("--docs", action="store_true", help="save the rows, and redraw the docs")
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--armhf", action="store_true", help="model the 32-bit build, on a Pi 4")
    what.add_argument("--peers", action="store_true", help="model other engines instead")
    what.add_argument(
        "--check",
        type=Path,
        metavar="FOLDER",
        help="compare with real boards on one thread and four, given ncnn's benchmark folder",
    )
    what.add_argument(
        "--program", nargs=argparse.REMAINDER, help="model any aarch64 command that sets marks"
    )
    options = parser.parse_args()
    if options.layers and (options.peers or options.check or options.program):
        parser.error("--layers is only for our own engine")
    if options.armhf and options.board != ["pi4"]:
        parser.error("only the Pi 4 is modelled in 32 bits")
    if options.program is not None and (options.docs or not options.program):
        parser.error("--program takes a command, and does not go with --docs")
    return options


def main() -> None:
    options = parse_options()
    kinds = {"check": check_rows, "peers": peer_rows, "program": program_rows}
    kind = next((name for name in kinds if getattr(options, name)), "ours")
    try:
        rows = kinds.get(kind, our_rows)(options)
    except (RuntimeError, CalledProcessError, FileNotFoundError) as error:
        raise SystemExit(f"cost-model: {error}") from None
    print("Modelled, not measured:\n")
    print_rows(rows)
    if options.docs:
        from peers import pages

        pages.publish_modelled(kind, rows)


if __name__ == "__main__":
    main()
