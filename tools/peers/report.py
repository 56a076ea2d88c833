"""The rows that a benchmark measures: on the terminal, and in a file of tools/peers/results."""

import json
import os
import platform
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from .checks import TOLERANCE
from .paths import RESULTS
from .timing import Summary

Row = dict[str, Any]
Raw = dict[str, Any]  # A whole file: facts about the run, and lists of rows.


class Panel(NamedTuple):
    title: str
    bars: list[tuple[str, float, str]]  # Name, length and label.
    room: float = 1.35  # Its width over its longest bar.


class Chart(NamedTuple):
    caption: str
    grid: list[list[Panel]]


@dataclass(frozen=True)
class Result:
    """One row. Without a summary, the note says why the engine did not run."""

    name: str
    note: str
    summary: Summary | None = None
    error: float = float("nan")


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(str(cell).replace("|", r"\|") for cell in line) + " |" for line in lines
    )


def summary_row(summary: Summary, first: Summary) -> Row:
    times = {"median_ms": summary.median, "mean_ms": summary.mean, "p99_ms": summary.p99}
    row = {key: round(time, 3 if summary.median < 2 else 2) for key, time in times.items()}
    return row | {"runs": summary.runs, "ratio": round(summary.median / first.median, 2)}


def result_rows(results: Sequence[Result]) -> list[Row]:
    """Our result comes first, and the ratios are to its median."""
    ours = results[0].summary
    assert ours is not None

    def row(result: Result) -> Row:
        if result.summary is None:
            return {"engine": result.name, "failure": result.note}
        return {
            "engine": result.name,
            **summary_row(result.summary, ours),
            "logit_error": float(f"{result.error:.0e}"),
            "settings": result.note,
        }

    return list(map(row, results))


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


class Record:
    """Prints rows as they come, so that an interrupted run still shows what it measured."""

    def __init__(self, **facts: object) -> None:
        self.facts = {"machine": describe_cpu(), "tolerance": TOLERANCE, **facts}
        self.lists: dict[str, list[Row]] = {}
        print(heading(self.facts), end="\n\n", flush=True)

    def add(self, name: str, rows: list[Row], **shared: object) -> None:
        self.lists.setdefault(name, []).extend(shared | row for row in rows)
        keys = list(dict.fromkeys(key for row in rows for key in row))
        cells = ([row.get(key, "") for key in keys] for row in rows)
        print(heading(shared) or name, table(keys, cells), sep="\n\n", end="\n\n", flush=True)

    def save(self, name: str) -> None:
        save(name, self.facts, self.lists)


def save(name: str, facts: Row, lists: dict[str, list[Row]]) -> None:
    """One row a line, for grep and for diffs."""
    members = [f'"{key}": {json.dumps(value)}' for key, value in facts.items()]
    for key, rows in lists.items():
        members.append(f'"{key}": [\n' + ",\n".join(map(json.dumps, rows)) + "\n]")
    (RESULTS / f"{name}.json").write_text("{\n" + ",\n".join(members) + "\n}\n")


def heading(facts: Row) -> str:
    return "; ".join(f"{key}: {value}" for key, value in facts.items())
