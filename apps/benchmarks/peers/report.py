"""Markdown for the terminal and for the docs."""

import os
import platform
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from .paths import DOCS
from .timing import Summary


@dataclass(frozen=True)
class Result:
    """One row. Without a summary, the note says why the engine did not run."""

    name: str
    note: str
    summary: Summary | None = None
    error: float = float("nan")
    caveat: str = ""  # Why the row is not like for like.


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(str(cell).replace("|", r"\|") for cell in line) + " |" for line in lines
    )


SUMMARY_HEADER = ["Median ms", "Mean ms", "p99 ms", "Runs"]


def summary_cells(summary: Summary) -> list[str]:
    digits = 3 if summary.median < 2 else 2
    times = summary.median, summary.mean, summary.p99
    return [*(f"{time:.{digits}f}" for time in times), str(summary.runs)]


def results_table(results: Sequence[Result]) -> str:
    """Our result comes first, and the ratios are to its median."""
    ours = results[0].summary
    assert ours is not None
    header = ["Engine", *SUMMARY_HEADER, "Ratio to us", "Logit error", "Settings"]

    def row(result: Result) -> list[str]:
        if result.summary is None:
            return [result.name, *[""] * (len(header) - 2), f"Did not run: {result.note}"]
        ratio = f"{result.summary.median / ours.median:.2f}x"
        cells = summary_cells(result.summary)
        note = f"**{result.caveat}.** {result.note}" if result.caveat else result.note
        return [result.name, *cells, ratio, f"{result.error:.0e}", note]

    return table(header, map(row, results))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def usable_cores() -> int:
    return len(os.sched_getaffinity(0))


def cpu_property(name: str) -> str:
    found = re.search(rf"^{name}\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return found[1] if found else ""


def describe_cpu() -> str:
    name = cpu_property("model name") or platform.machine()
    if family := cpu_property("cpu family"):  # A virtual machine's model name is often vague.
        name += f" (family {family}, model {cpu_property('model')})"
    return f"{name}, {counted(usable_cores(), 'core')}"


class Page:
    """Prints each part as it comes, so that an interrupted run still shows what it measured."""

    def __init__(self) -> None:
        self.parts: list[str] = []

    def add(self, *parts: str) -> None:
        self.parts += parts
        print(*parts, sep="\n\n", end="\n\n", flush=True)

    def save(self, name: str) -> None:
        DOCS.mkdir(parents=True, exist_ok=True)
        (DOCS / name).write_text("\n\n".join(self.parts) + "\n")
