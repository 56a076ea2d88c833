"""What bench and info report."""

import csv
import json
import os
from itertools import product

import numpy as np
import pytest
from command import ROOT, TOLERANCE, binary, records, run

BENCH = ("bench", "--variant", "XS", "--threads", 2, "--runs", 4)


def test_bench_figures_follow_from_its_times() -> None:
    (report,) = records(*BENCH)
    times = report["times_ms"]
    assert (report["variant"], report["threads"], report["runs"], len(times)) == ("XS", 2, 4, 4)
    assert report["median_ms"] == pytest.approx(np.median(times))
    assert report["mean_ms"] == pytest.approx(np.mean(times))
    assert report["p99_ms"] == max(times)
    assert report["multiply_adds"] == pytest.approx(472e6, rel=0.005)
    assert report["gmacs"] == pytest.approx(report["multiply_adds"] / report["median_ms"] / 1e6)
    assert report["peak_share"] == pytest.approx(report["gmacs"] / report["peak_gmacs"])


def test_bench_runs_the_golden_network() -> None:
    (report,) = records(*BENCH, "--logits")
    golden = json.loads((ROOT / "tests/golden/XS.json").read_text())
    assert report["logits"] == pytest.approx(golden["logits"], abs=TOLERANCE)


def test_layers_account_for_all_the_work_in_every_format() -> None:
    (report,) = records(*BENCH, "--layers")
    assert sum(layer["multiply_adds"] for layer in report["layers"]) == report["multiply_adds"]
    names = [layer["name"] for layer in report["layers"]]
    rows = csv.DictReader(run(*BENCH, "--layers", "--format", "csv").stdout.splitlines())
    assert [row["name"] for row in rows] == names
    text = run(*BENCH, "--layers").stdout
    assert "% of the measured peak" in text
    assert [line.split("%  ")[1] for line in text.splitlines()[-len(names) :]] == names


def test_bench_csv_is_one_row() -> None:
    (row,) = csv.DictReader(run("bench", "--runs", 1, "--format", "csv").stdout.splitlines())
    assert (row["variant"], row["runs"]) == ("XS", "1")


def test_a_report_times_every_variant_and_precision_on_one_thread_and_on_all() -> None:
    rows = records("bench", "--report", "--threads", 2)
    cases = [(row["variant"], row["precision"], row["threads"]) for row in rows]
    assert cases == list(product(["XS", "S", "B", "L"], ["fp32", "int8"], [1, 2]))
    for row in rows:
        assert 0 < row["fastest_ms"] <= row["median_ms"]
        assert (row["runs"] >= 5, row["profile"]) == (True, None)
    assert "excludes" in run("bench", "--report", "--variant", "B", status=2).stderr


@pytest.mark.slow
def test_a_report_is_one_table_in_text_and_in_csv() -> None:
    command = "bench", "--report", "--threads", 1
    rows = list(csv.DictReader(run(*command, "--format", "csv").stdout.splitlines()))
    lines = run(*command).stdout.splitlines()[3:]
    keys = "variant", "precision", "target", "threads"
    assert [line.split()[:4] for line in lines] == [[row[key] for key in keys] for row in rows]
    assert len(rows) == 8


def test_info_describes_the_model_in_every_format() -> None:
    (report,) = records("info")
    model = report["model"]
    assert (model["variant"], model["classes"], model["labels"][5]) == ("XS", 17, "dandelion")
    assert model["target"] == report["default_target"]
    assert '"/model/labels/5","dandelion"' in run("info", "--format", "csv").stdout
    assert "SBCFormer-XS, 17 classes" in run("info").stdout


def test_default_threads_follow_the_affinity_mask() -> None:
    launcher = ["taskset", "--cpu-list", min(os.sched_getaffinity(0)), binary()]
    assert records("info", launcher=launcher)[0]["default_threads"] == 1
    assert records("bench", "--runs", 1, launcher=launcher)[0]["threads"] == 1
