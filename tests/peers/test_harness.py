"""The parts of the benchmarks that keep a comparison fair."""

import time
from pathlib import Path

import pytest

pytest.importorskip("numpy", reason="NumPy is not installed; see requirements/peers.txt")

from peers.checks import BenchmarkError, checked_error
from peers.exports import Recipe
from peers.field import Field
from peers.race import race
from peers.timing import interleave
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


def test_turns_rotate_and_add_up_to_the_runs_asked_for():
    turns = []

    def timer(name):
        return lambda runs: turns.append((name, runs)) or [1.0] * runs

    summaries = interleave({"a": (timer("a"), 7), "b": (timer("b"), 2)}, rounds=3)
    assert turns == [("a", 3), ("b", 1), ("b", 1), ("a", 2), ("a", 2)]
    assert [summary.runs for summary in summaries.values()] == [7, 2]


def test_a_peer_that_cannot_load_gets_a_row_saying_why():
    with Field() as field:
        entrant = field.enter("Absent", [Setting("absent", "fp32")], "XS", 1, {})
        field.choose_settings(trial_runs=1, load_seconds=60)
        result = race({entrant: 1}, rounds=1)[entrant]
    assert result.summary is None
    assert "No module named" in result.note


def test_a_peer_is_stopped_between_its_turns():
    pytest.importorskip("torch", reason="PyTorch is not installed; see requirements/peers.txt")
    with Field() as field:
        entrant = field.enter("PyTorch", [Setting("pytorch", "fp32")], "XS", 2, {})
        field.choose_settings(trial_runs=1, load_seconds=120)
        assert race({entrant: 2}, rounds=2)[entrant].summary.runs == 2
        status = Path(f"/proc/{entrant.workers[0].process.pid}/status")
        deadline = time.monotonic() + 10  # Signals take a moment to arrive.
        while "(stopped)" not in status.read_text():
            assert time.monotonic() < deadline
            time.sleep(0.01)
