"""selftest passes with no files, and fails when the answers differ from those that it carries."""

import csv
import json
import shutil
import struct
from pathlib import Path

from command import ROOT, TOLERANCE, binary, records, run

GOLDEN = json.loads((ROOT / "tests/golden/XS.json").read_text())


def copy_expecting_more(folder: Path, values: list[float]) -> Path:
    """A copy of the binary in which the last of these golden values is just out of tolerance."""
    right, wrong = (
        struct.pack(f"<{len(values)}f", *values[:-1], values[-1] + error)
        for error in (0, 2 * TOLERANCE)
    )
    copy = Path(shutil.copy(binary(), folder))
    content = copy.read_bytes()
    assert content.count(right) == 1
    copy.write_bytes(content.replace(right, wrong))
    return copy


def test_the_binary_alone_checks_every_variant(tmp_path: Path) -> None:
    reports = records("selftest", launcher=[shutil.copy(binary(), tmp_path)], cwd=tmp_path)
    assert [report["variant"] for report in reports] == ["XS", "S", "B", "L"]
    for report in reports:
        assert (report["passed"], report["mismatch"]) == (True, None)
        assert 0 < report["largest_error"] < report["tolerance"] == TOLERANCE


def test_options_choose_what_is_checked() -> None:
    options = ("selftest", "--variant", "xs", "--target", "sse41", "--threads", 3)
    (row,) = csv.DictReader(run(*options, "--format", "csv").stdout.splitlines())
    assert (row["variant"], row["target"], row["threads"]) == ("XS", "sse41", "3")
    assert run(*options).stdout.startswith("XS on sse41: passed")
    run("selftest", "--model", "unused.safetensors", status=2)


def test_a_wrong_logit_fails_only_its_variant(tmp_path: Path) -> None:
    launcher = [copy_expecting_more(tmp_path, GOLDEN["logits"])]
    reports = records("selftest", launcher=launcher, status=1)
    assert [report["passed"] for report in reports] == [False, True, True, True]
    assert reports[0]["mismatch"].startswith("logit 999 is")
    assert reports[0]["largest_error"] > TOLERANCE


def test_a_wrong_block_is_named(tmp_path: Path) -> None:
    block = GOLDEN["layers"][-1]
    launcher = [copy_expecting_more(tmp_path, block["samples"])]
    result = run("selftest", "--variant", "XS", launcher=launcher, status=1)
    assert f"FAILED, {block['name']}: value" in result.stdout
