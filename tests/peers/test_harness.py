"""The parts of the benchmarks that keep a comparison fair."""

import time
from pathlib import Path

import pytest

pytest.importorskip("numpy", reason="NumPy is not installed; see requirements/peers.txt")

from peers import exports, pages, report
from peers.checks import BenchmarkError, checked_error
from peers.exports import Recipe
from peers.field import Field
from peers.paths import DOCS
from peers.race import race
from peers.report import Record, Result, result_rows
from peers.timing import Summary, interleave
from peers.worker import Setting


@pytest.mark.parametrize("logits", [[1.0, 2.0002], [1.0, float("nan")], [1.0]])
def test_wrong_logits_are_refused(logits):
    with pytest.raises(BenchmarkError):
        checked_error(logits, [1.0, 2.0])


def test_a_lossy_mode_may_be_off_but_must_be_finite():
    assert checked_error([1.0, 2.5], [1.0, 2.0], lossy=True) == 0.5
    for logits in [1.0, float("inf")], [1.0, float("nan")], [1.0]:
        with pytest.raises(BenchmarkError):
            checked_error(logits, [1.0, 2.0], lossy=True)


def test_other_calibration_photos_do_not_reuse_an_export(tmp_path):
    photo = tmp_path / "photo.jpg"
    recipe = Recipe("onnxruntime", "static", (photo,))
    photo.write_bytes(b"one")
    before = recipe.cache_name()
    photo.write_bytes(b"two")
    assert recipe.cache_name() != before


def test_other_weights_do_not_reuse_an_export(tmp_path, monkeypatch):
    monkeypatch.setattr(exports, "TRAINED", model := tmp_path / "model.safetensors")
    model.write_bytes(b"one")
    before = exports.trained_variant()
    model.write_bytes(b"two")
    assert exports.trained_variant() != before


def test_turns_rotate_and_add_up_to_the_runs_asked_for():
    turns = []

    def timer(name):
        return lambda runs: turns.append((name, runs)) or [1.0] * runs

    summaries = interleave({"a": (timer("a"), 7), "b": (timer("b"), 2)}, rounds=3)
    assert turns == [("a", 3), ("b", 1), ("b", 1), ("a", 2), ("a", 2)]
    assert [summary.runs for summary in summaries.values()] == [7, 2]


def test_a_peer_that_cannot_load_gets_a_row_saying_why():
    with Field() as field:
        entrant = field.enter("Absent", [Setting("absent", "fp32")], "XS", 1)
        field.choose_settings(trial_runs=1, load_seconds=60)
        result = race({entrant: 1}, rounds=1)[entrant]
    assert result.summary is None
    assert "No module named" in result.note


def test_a_peer_is_stopped_between_its_turns():
    pytest.importorskip("torch", reason="PyTorch is not installed; see requirements/peers.txt")
    with Field() as field:
        entrant = field.enter("PyTorch", [Setting("pytorch", "fp32")], "XS", 2)
        field.choose_settings(trial_runs=1, load_seconds=120)
        assert race({entrant: 2}, rounds=2)[entrant].summary.runs == 2
        status = Path(f"/proc/{entrant.workers[0].process.pid}/status")
        deadline = time.monotonic() + 10  # Signals take a moment to arrive.
        while "(stopped)" not in status.read_text():
            assert time.monotonic() < deadline
            time.sleep(0.01)


@pytest.mark.parametrize("name", pages.PAGES)
def test_a_page_and_its_chart_show_the_raw_results(name):
    raw = pages.load(name)
    assert (DOCS / f"{name}.md").read_text() == pages.markdown(name, raw)
    check_drawn(pages.PAGES[name](raw)[1], name)


def test_the_headline_shows_the_raw_results():
    check_drawn(pages.headline(pages.load("cpu"), pages.load("int8")), "headline")


def check_drawn(chart, name):
    picture = (DOCS / f"{name}.svg").read_text()
    labels = [label for row in chart.grid for panel in row for _, _, label in panel.bars]
    assert [label for label in labels if f">{label}</text>" not in picture] == []


def test_a_page_keeps_a_peers_fastest_mode_its_accurate_one_and_its_failures(tmp_path, monkeypatch):
    for module in pages, report:
        monkeypatch.setattr(module, "RESULTS", tmp_path)

    def timed(engine, mode, ms, error):
        return Result(engine, mode, Summary(10, ms, ms, ms), error)

    results = {
        "int8, auto": timed("sbcformer", "int8, avx2", 3, 0.07),
        "rough": timed("Peer 1.0", "rough", 2, 0.9),
        "middling": timed("Peer 1.0", "middling", 4, 0.5),
        "close": timed("Peer 1.0", "close", 5, 0.01),
        "slow": timed("Peer 1.0", "slow", 6, 0.001),
        "absent": Result("Peer 1.0", "a long error"),
    }
    record = Record()
    for mode, row in zip(results, result_rows(list(results.values())), strict=True):
        record.add("times", [row], variant="XS", threads=1, isa="AVX2", mode=mode)
    record.save("int8")
    raw = pages.load("int8")
    assert raw["times"][-1]["failure"] == "a long error"

    page = pages.markdown("int8", raw)
    for text in "| Peer: rough | 2.00 | 0.9 |", "| Peer: close | 5.00 | 0.01 |", "Peer absent":
        assert text in page
    assert "| AVX2, 1 thread | 0.67 (Peer) |" in page
    for text in "middling", "Peer: slow", "a long error", "--photos":
        assert text not in page
    assert pages.int8_page(raw)[1].grid[0][0].bars[1] == ("Peer", 2, "2.00")


def test_a_partial_run_still_makes_a_page():
    raw = pages.load("cpu")
    isa = raw["times"][0]["isa"]
    raw["times"] = pages.where(raw["times"], variant="S", threads=2, isa=isa)[:2]
    raw["times"][1] = {key: raw["times"][1][key] for key in ("variant", "threads", "isa", "engine")}
    assert "| did not run |" in pages.markdown("cpu", raw)
    assert ".svg" not in pages.markdown("whole-job", pages.load("whole-job") | {"jobs": []})
