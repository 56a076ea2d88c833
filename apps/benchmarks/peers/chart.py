"""The CPU tables as one picture: a row of panels for each table heading, a panel a variant."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .report import Result

OUR_COLOUR, PEER_COLOUR, CAVEAT_COLOUR = "#d95f02", "#5b7fa6", "#c5d1de"
PANEL_INCHES = 3.0, 2.1


def draw_panel(axes: Axes, results: Sequence[Result]) -> None:
    medians = [result.summary.median if result.summary else 0 for result in results]
    colours = [OUR_COLOUR, *(CAVEAT_COLOUR if row.caveat else PEER_COLOUR for row in results[1:])]
    bars = axes.barh([result.name for result in results], medians, color=colours)
    axes.bar_label(bars, [f"{ms:.1f}" if ms else "did not run" for ms in medians], padding=2)
    axes.set(xlim=(0, 1.25 * max(medians)), ylim=(len(results) - 0.5, -0.5), xticks=[])
    axes.spines[["top", "right", "bottom"]].set_visible(False)


def draw_chart(tables: Mapping[str, Mapping[str, Sequence[Result]]], path: Path) -> None:
    rows, columns = len(tables), max(map(len, tables.values()))
    width, height = PANEL_INCHES
    figure = Figure(figsize=(width * (columns + 1), height * rows + 0.5), layout="constrained")
    figure.suptitle("Median ms, fp32. Pale bars use another instruction set.")
    grid = figure.subplots(rows, columns, squeeze=False, sharey=True)
    for panels, (heading, variants) in zip(grid, tables.items(), strict=True):
        for axes, (variant, results) in zip(panels, variants.items(), strict=True):
            draw_panel(axes, results)
            axes.set_title(f"{variant}: {heading}", loc="left", fontsize="medium")
    # Real text, fixed ids and no date keep the file small and its diffs readable.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "peers"}):
        figure.savefig(path, metadata={"Date": None})
