"""The page of the times that `./run cost-model` predicts for Raspberry Pis."""

from statistics import mean

from .ours import NAME
from .report import Chart, Panel, Raw, Row, counted, table
from .rows import Page, brief, distinct, where

TITLES = {"pi4": "Pi 4", "pi5": "Pi 5", "pi3": "Pi 3 B+"}
PRECISIONS = "fp32", "int8"
RACE = {"variant": "B", "threads": 4}


def race(raw: Raw, board: str, precision: str) -> list[Row]:
    """Ours, and then each peer's fastest mode, the fastest first."""
    case = RACE | {"board": board, "precision": precision}
    ran = sorted((row for row in where(raw["peers"], **case) if "ms" in row), key=lambda r: r["ms"])
    best = [where(ran, engine=name)[0] for name in distinct(ran, "engine")]
    return [where(raw["ours"], **case, bits=64)[0] | {"engine": NAME}, *best]


def race_table(raw: Raw) -> str:
    def line(board: str, precision: str) -> list[object]:
        ours, peer, *_ = race(raw, board, precision)
        name = f"{brief(peer)}: {peer['mode'].removeprefix('fp32, ')}"
        ratio = f"{peer['ms'] / ours['ms']:.2f}"
        return [f"{TITLES[board]}, {precision}", ours["ms"], peer["ms"], ratio, name]

    lines = [line(board, precision) for board in TITLES for precision in PRECISIONS]
    return table(["Board", "Our ms", "Fastest peer's", "Ratio", "That peer"], lines)


def variants_table(rows: list[Row]) -> str:
    def cell(**case: object) -> str:
        found = [where(rows, **case, precision=precision) for precision in PRECISIONS]
        return " / ".join(str(each[0]["ms"]) for each in found if each)

    variants = "XS", "S", "B", "L"
    lines = [
        [f"{TITLES[board]}{', 32 bits' * (bits == 32)}"]
        + [cell(board=board, bits=bits, variant=each, threads=4) for each in variants]
        + [cell(board=board, bits=bits, variant="B", threads=1)]
        for board in TITLES
        for bits in distinct(where(rows, board=board), "bits")
    ]
    return table(["Board", *variants, "B, one thread"], lines)


def errors_table(rows: list[Row]) -> str:
    columns = [{"board": board, "threads": threads} for board in TITLES for threads in (1, 4)]
    lines = [
        [name + "†" * where(rows, network=name)[0]["fitted_on"]]
        + [f"{where(rows, network=name, **column)[0]['error']:+.0%}" for column in columns]
        for name in distinct(rows, "network")
    ]
    held_out = [where(rows, fitted_on=False, **column) for column in columns]
    sizes = [f"{mean(abs(row['error']) for row in each):.0%}" for each in held_out]
    header = [f"{TITLES[board]}, {counted(n, 'core')}" for board in TITLES for n in (1, 4)]
    return table(["Network", *header], [*lines, ["Mean size, without †", *sizes]])


def pi_page(raw: Raw) -> Page:
    def panel(board: str, precision: str) -> Panel:
        bars = [(brief(row), row["ms"], f"{row['ms']:.0f}") for row in race(raw, board, precision)]
        return Panel(f"{TITLES[board]}, {precision}", bars)

    failures = {f"{brief(row)} {row['mode']}": 0 for row in raw["peers"] if "failure" in row}
    return [
        "# Raspberry Pi, modelled",
        "**No time of ours here was measured on a board.** All come from [the cost model]"
        "(../cost-model.md), which runs each engine's real 64-bit code. The peers are "
        f"{', '.join(distinct(raw['peers'], 'engine'))}. Against int8, each races in its fastest "
        "reduced mode, at any error.",
        "SBCFormer-B on four threads:",
        race_table(raw),
        f"These did not run, on one board or more, and might be faster: {'; '.join(failures)}.",
        "Our ms in fp32 / int8, on four threads unless it says otherwise:",
        variants_table(raw["ours"]),
        "## The model's error",
        "Its time for ncnn, against the times on real boards that [ncnn publishes]"
        "(https://github.com/Tencent/ncnn/blob/master/benchmark/README.md). A minus means that the "
        "model is too fast. The networks with † set its free figures; the others were held out.",
        errors_table(raw["check"]),
    ], Chart(
        "Modelled ms for SBCFormer-B on four threads",
        [[panel(board, precision) for board in TITLES] for precision in PRECISIONS],
    )
