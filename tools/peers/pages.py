"""Draws docs/benchmarks from the files in tools/peers/results alone: `python -m peers.pages`."""

import json
import math
import re
import textwrap
from collections.abc import Callable

from .ours import NAME
from .paths import DOCS, RESULTS
from .pi_page import pi_page
from .report import Chart, Panel, Raw, Record, Row, counted, save, table
from .rows import Page, brief, distinct, where


def time_of(row: Row) -> float:
    return row.get("median_ms", math.inf)


def ms(row: Row) -> str:
    return f"{time_of(row):.{3 if time_of(row) < 2 else 2}f}" if "runs" in row else "did not run"


def fastest(rows: list[Row]) -> list[Row]:
    return [min(where(rows, engine=name), key=time_of) for name in distinct(rows, "engine")]


def featured(rows: list[Row]) -> list[Row]:
    """The rows of B, unless the run left it out."""
    return where(rows, variant="B") or where(rows, variant=rows[0]["variant"])


def panel(title: str, rows: list[Row], label: Callable[[Row], str] = ms) -> Panel:
    return Panel(title, [(brief(row), row.get("median_ms", 0), label(row)) for row in rows])


def by_variant(rows: list[Row], caption: str) -> Chart:
    def one(variant: str, threads: int) -> Panel:
        title = f"{variant}, {counted(threads, 'thread')}" if threads else variant
        best = fastest(where(rows, variant=variant, threads=threads or None))
        return panel(title, sorted(best, key=lambda row: engines.index(row["engine"])))

    engines = distinct(rows, "engine")
    variants, counts = distinct(rows, "variant"), distinct(rows, "threads") or [0]
    return Chart(caption, [[one(variant, count) for variant in variants] for count in counts])


def ratios(rows: list[Row]) -> list[str]:
    def ratio(race: list[Row]) -> str:
        peers = [row for row in race if row["engine"] != NAME and "runs" in row]
        best = min(peers, key=time_of, default=None)
        return f"{best['ratio']:.2f} ({brief(best)})" if best else "no peer ran"

    variants = distinct(rows, "variant")
    lines = [
        [f"{isa}, {counted(threads, 'thread')}"]
        + [ratio(where(rows, isa=isa, threads=threads, variant=each)) for each in variants]
        for isa in distinct(rows, "isa")
        for threads in distinct(rows, "threads")
    ]
    return [
        "Our speed as a multiple of the fastest peer's. Above 1, ours is faster:",
        table(["Instruction set", *variants], lines),
    ]


def cpu_page(raw: Raw) -> Page:
    rows = featured(raw["times"])
    columns = dict.fromkeys((row["isa"], row["threads"]) for row in rows)
    header = [f"{isa}, {counted(threads, 'thread')}" for isa, threads in columns]
    lines = []
    for engine in distinct(rows, "engine"):
        own = where(rows, engine=engine)
        cells = [ms(row) + ("†" if "caveat" in row else "") for row in own]
        lines.append([engine, *cells, own[0].get("settings", "").removeprefix("fp32, ")])
    caveats = [
        f"† {', '.join(map(brief, fastest(where(rows, caveat=caveat))))} ({caveat})."
        for caveat in distinct(rows, "caveat")
    ]
    isa = rows[0]["isa"]
    if len(distinct(rows, "isa")) > 1:
        caveats.append(
            "For AVX2, a preloaded library hides the later instruction sets from every engine, "
            "ours too, by trapping CPUID. No peer meets that trap in a timed run."
        )
    return [
        "# fp32 beside other engines",
        f"`./run peers` on {raw['machine']}. Times are for one image, from the normalised crop to "
        "the logits. All engines have the same folded weights, and logits within "
        f"{raw['tolerance']:.0e} of the golden ones. They take turns, each in its own process, "
        "which is stopped while another is timed. Much slower ones get fewer runs.",
        *ratios(raw["times"]),
        f"Median ms for {rows[0]['variant']}:",
        table(["Engine", *header, "Settings"], lines),
        *caveats,
    ], by_variant(where(raw["times"], isa=isa), f"Median ms, fp32, {isa} where the engine has it")


def score(raw: Raw, row: Row, key: str) -> str:
    found = where(raw.get("accuracy", []), **{key: row[key] for key in ("isa", "engine", "mode")})
    return f"{found[0][key]:.1%}" if found and key in found[0] else ""


def best_modes(raw: Raw, rows: list[Row]) -> list[str]:
    ours = [row for row in where(rows, engine=NAME) if row["mode"].startswith("int8")]
    peers = sorted((row for row in rows if row["engine"] != NAME and "runs" in row), key=time_of)
    close = [row for row in peers if row["logit_error"] <= ours[0]["logit_error"]]
    best = fastest(peers) + fastest(close)
    lines = [
        [
            f"{brief(row)}: {row['settings']}",
            ms(row),
            f"{row['logit_error']:.2g}",
            *(score(raw, row, key) for key in ("top1", "agreement")),
        ]
        for row in ours + [row for row in peers if row in best]
    ]
    parts = [
        f"## {rows[0]['isa']}",
        f"For {rows[0]['variant']} on {counted(rows[0]['threads'], 'thread')}, each peer's fastest "
        "mode, and its fastest with no more logit error than ours:",
        table(["Mode", "Median ms", "Logit error", "Top-1", "Same as fp32"], lines),
    ]
    if failed := [f"{brief(row)} {row['mode']}" for row in rows if "failure" in row]:
        parts.append(f"These did not run, and might be faster: {'; '.join(failed)}.")
    return parts


def int8_page(raw: Raw) -> Page:
    rows = where(featured(raw["times"]), threads=raw["times"][0]["threads"])
    isa = rows[0]["isa"]
    parts = [
        "# int8 beside other engines",
        f"`./run peers --precision int8{' --photos FOLDER' if 'photos' in raw else ''}` on "
        f"{raw['machine']}, timed as [in fp32](cpu.md). Each peer is quantised per channel by its "
        "own tool, and races in its fastest mode, at any error.",
        *ratios(raw["times"]),
        *(
            part
            for each in distinct(rows, "isa")
            for part in best_modes(raw, where(rows, isa=each))
        ),
        "## Accuracy",
        "Times and logit errors come from synthetic weights and input. Static modes are calibrated "
        "there on one photo, which may overstate their error.",
    ]
    if "photos" in raw:
        parts[-1] += (
            f" Accuracy is that of {raw['model']} on {raw['photos']} labelled photos, with the "
            f"instruction set of its table. {raw['calibration_photos']} of them calibrate the "
            "static modes, which favours those. Ours is not calibrated. Top-1 only compares the "
            "modes, since some of the photos may have trained the model; its card has its scores."
        )
        lines = [
            [row["mode"], score(raw, row, "top1"), score(raw, row, "agreement")]
            for row in where(raw["accuracy"], engine=NAME, isa=isa)
        ]
        parts.append(table(["Our precision and target", "Top-1", "Same as fp32"], lines))
    caption = f"Median ms of each engine's fastest mode, at any error, {isa} where it has it"
    return parts, by_variant(where(raw["times"], isa=isa), caption)


def gpu_page(raw: Raw) -> Page:
    rows = raw["times"]
    variants = distinct(rows, "variant")
    lines = [
        [name, *("".join(map(ms, where(rows, engine=name, variant=each))) for each in variants)]
        for name in distinct(rows, "engine")
    ]
    return [
        "# GPU latency beside PyTorch",
        f"`./run peers-gpu` on one {raw['device']} with PyTorch {raw['pytorch']}. Host: "
        f"{raw['machine']}. Times are for one image, from host memory to host memory, in fp32 with "
        f"TF32 off. All logits are within {raw['tolerance']:.0e} of the golden ones.",
        table(["Median ms", *variants], lines),
        "Each PyTorch figure is the fastest of several settings, with folded norms, pinned input "
        "and `cudnn.benchmark`. `torch.compile` has frozen weights, and its graph includes both "
        "copies. It has `max-autotune` (without coordinate descent) or fp16 only where a row says "
        "so, and fp16's logits need only be finite.",
    ], by_variant(rows, "Median ms")


def whole_job_page(raw: Raw) -> Page:
    lines, panels = [], []
    for job in distinct(raw.get("jobs", []), "job"):
        ours, *peers = where(raw["jobs"], job=job)
        time, memory = (min(row[key] for row in peers) for key in ("photo_ms", "peak_mib"))
        lines.append([job, ours["photo_ms"], time, ours["peak_mib"], memory])
        bars = zip((NAME, "Pillow and ONNX Runtime"), (ours["photo_ms"], time), strict=True)
        title = textwrap.fill(job, 20)
        panels.append(Panel(title, [(name, value, str(value)) for name, value in bars]))
    parts = [
        "# The whole job",
        f"`./run peers-whole-job` with {raw['variant']} on {raw['machine']}. The peer is a script "
        f"with {raw['peer']}. Times run from the start of the process to its last answer, with the "
        f"files cached. The logits agree within {raw['tolerance']:.0e} on every photo.",
        table(["Job", "Our ms a photo", "Peer's", "Our peak MiB", "Peer's"], lines),
        "The peer gives its cores to one photo or to several. Each figure is the better of those.",
    ]
    if rows := raw.get("contention"):
        names = {"busy": "Busy processes", "median_ms": "Median ms", "p99_ms": "p99 ms"}
        lines = [
            [name, *(f"{row[key]:.2f}".removesuffix(".00") for row in rows)]
            for key, name in names.items()
        ]
        header = ["Threads", *(row["threads"] for row in rows)]
        parts += ["Our inference alone, when it must share the cores:", table(header, lines)]
    return parts, Chart("Median ms a photo", [panels])


def headline(fp32: Raw, int8: Raw) -> Chart:
    def ranked(rows: list[Row]) -> list[Row]:
        chosen = where(featured(rows), threads=rows[0]["threads"], isa=rows[0]["isa"])
        return sorted((row for row in fastest(chosen) if "runs" in row), key=time_of)

    def label(row: Row) -> str:
        notes = [f"{time_of(row):.1f}", row.get("caveat", "").partition(":")[0]]
        if "mode" in row:
            ran = [each for each in where(int8["times"], engine=row["engine"]) if "runs" in each]
            notes += [
                "" if "int8" in row["mode"] else re.split("[ ,]", row["mode"])[0],
                (same := score(int8, row, "agreement")) and f"({same})",
                "" if any("int8" in each["mode"] for each in ran) else "int8 not run",
            ]
        return " ".join(filter(None, notes))

    left, right = ranked(fp32["times"]), ranked(int8["times"])
    longest = max(map(time_of, left + right))  # So that both panels have one scale.
    panels = [
        panel(title, rows, label)._replace(room=1.35 * longest / time_of(rows[-1]))
        for title, rows in (("fp32", left), ("Fastest mode: int8 unless marked", right))
    ]
    return Chart(
        f"Median ms for SBCFormer-{left[0]['variant']}, {counted(left[0]['threads'], 'thread')}, "
        f"{fp32['machine'].rpartition(',')[0]}, {left[0]['isa']}.\n"
        f"In brackets: how often that mode's answer is fp32's, with {int8.get('model')}.",
        [panels],
    )


PAGES = {
    "cpu": cpu_page,
    "int8": int8_page,
    "gpu": gpu_page,
    "whole-job": whole_job_page,
    "pi": pi_page,
}


def load(name: str) -> Raw:
    return json.loads((RESULTS / f"{name}.json").read_text())


def markdown(name: str, raw: Raw) -> str:
    (title, first, *rest), chart = PAGES[name](raw)
    picture = [f"![{chart.caption}]({name}.svg)"] if chart.grid[0] else []
    source = f"Generated from [the raw results](../../tools/peers/results/{name}.json)."
    return "\n\n".join([title, first, *picture, *rest, source]) + "\n"


def draw_pages() -> None:
    from .chart import draw_chart

    for name, page in PAGES.items():
        raw = load(name)
        (DOCS / f"{name}.md").write_text(markdown(name, raw))
        if (chart := page(raw)[1]).grid[0]:
            draw_chart(chart, DOCS / f"{name}.svg")
    draw_chart(headline(load("cpu"), load("int8")), DOCS / "headline.svg")


def publish(record: Record, name: str) -> None:
    record.save(name)
    draw_pages()


def publish_modelled(kind: str, rows: list[Row]) -> None:
    """A model gives the same figures on any day, so new rows join the others."""
    keys = "board", "bits", "variant", "network", "precision", "threads", "mode"
    raw = load("pi")
    merged = {(*map(row.get, keys), brief({"engine": ""} | row)): row for row in raw[kind] + rows}
    save("pi", {}, raw | {kind: list(merged.values())})
    draw_pages()


if __name__ == "__main__":
    draw_pages()
