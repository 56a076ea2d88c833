"""The cross-built binaries on emulated Arm processors."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

import pytest
from command import SAMPLE, TOLERANCE, binary, classify_sample, records, run

from cost_model.boards import BOARDS
from cost_model.disguise import write_disguise

pytestmark = pytest.mark.slow

EMULATORS = {"aarch64": "qemu-aarch64", "armhf": "qemu-arm"}
PI_4 = ("aarch64", "cortex-a72")
ARMV7 = ("armhf", "cortex-a9")
BENCH = ("bench", "--runs", 1)


def emulated(preset: str, processor: str, *options: object) -> list[object]:
    program = binary().parents[2] / preset / "bin/sbcformer"
    return [shutil.which(EMULATORS[preset]), "-cpu", processor, *options, program]


@pytest.mark.parametrize(
    ("preset", "processor"), [PI_4, ("aarch64", "cortex-a53"), ("aarch64", "cortex-a76"), ARMV7]
)
def test_a_photo_gets_the_same_logits_as_on_x86(preset: str, processor: str) -> None:
    logits = classify_sample(launcher=emulated(preset, processor))["logits"]
    assert logits == pytest.approx(classify_sample()["logits"], abs=TOLERANCE)


@pytest.mark.parametrize(("preset", "processor"), [PI_4, ARMV7])
def test_one_file_passes_its_selftest_on_neon(tmp_path: Path, preset: str, processor: str) -> None:
    *emulator, program = emulated(preset, processor)
    launcher = [*emulator, shutil.copy(str(program), tmp_path)]
    (report,) = records("selftest", "--variant", "XS", "--target", "neon", launcher=launcher)
    assert (report["target"], report["passed"]) == ("neon", True)


@pytest.mark.parametrize(
    ("board", "parts", "target"),
    [
        ("pi3", [0xD03] * 4, "neon"),
        ("pi4", [0xD08] * 4, "neon7"),
        ("pi5", [0xD0B] * 4, "neondot"),
        ("pi4", [0xD03, 0xD03, 0xD08, 0xD08], "neon7"),  # The big cores last, as on an RK3399.
        ("pi4", [0xDEF] * 4, "neon"),
    ],
    ids=["pi3", "pi4", "pi5", "big.LITTLE", "unknown"],
)
def test_each_core_gets_its_own_int8(tmp_path: Path, board: str, parts: list, target: str) -> None:
    write_disguise(tmp_path, BOARDS[board])
    listing, each = tmp_path / "proc/cpuinfo", iter(parts)
    listing.write_text(re.sub("(?<=part\t: ).*", lambda _: hex(next(each)), listing.read_text()))
    for cpu, part in enumerate(parts):
        folder = tmp_path / f"sys/devices/system/cpu/cpu{cpu}/topology"
        alike = [str(other) for other in range(4) if parts[other] == part]
        for name in "core_siblings", "cluster_cpus", "package_cpus":
            (folder / f"{name}_list").write_text(",".join(alike) + "\n")
    launcher = emulated("aarch64", BOARDS[board].core, "-L", tmp_path)
    (report,) = records("info", "--precision", "int8", launcher=launcher)
    assert report["default_target"] == target


@pytest.mark.skipif("SBCFORMER_JETSON" not in os.environ, reason="./run test --full builds it")
def test_the_jetson_build_has_cuda_and_runs_without_a_driver() -> None:
    program = os.environ["SBCFORMER_JETSON"]
    launcher = [EMULATORS["aarch64"], "-cpu", "cortex-a76", "-L", "/usr/aarch64-linux-gnu", program]
    refusal = run("classify", SAMPLE, "--target", "cuda", launcher=launcher, status=1).stderr
    assert "libcuda" in refusal
    logits = classify_sample(launcher=launcher)["logits"]
    assert logits == pytest.approx(classify_sample()["logits"], abs=TOLERANCE)
    # JetPack 6 has the C library of Ubuntu 22.04.
    needs = subprocess.check_output(["readelf", "--version-info", program], text=True)
    assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", needs))) <= 35


def test_a_processor_without_neon_gets_a_message() -> None:
    launcher = emulated("armhf", "cortex-r5f")  # QEMU 7 and 10 turn off an A9's NEON differently.
    assert "lacks NEON" in run("classify", SAMPLE, launcher=launcher, status=1).stderr


def on_board(root: Path, files: dict[str, str]) -> dict[str, Any]:
    """QEMU looks for each absolute path under `root` first."""
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)
        (root / name).chmod(0o755)
    return {"launcher": emulated(*PI_4, "-L", root), "env": {**os.environ, "PATH": str(root)}}


def test_bench_reports_a_hot_pi(tmp_path: Path) -> None:
    files = {
        "proc/device-tree/model": "Raspberry Pi 4 Model B Rev 1.4\0",
        "sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq": "1800000\n",
        "sys/class/thermal/thermal_zone0/temp": "81315\n",
        "vcgencmd": '#!/bin/sh\n[ "$1" = get_throttled ] && echo throttled=0xd0002\n',
    }
    assert run(*BENCH, **on_board(tmp_path, files)).stdout.splitlines()[-4:] == [
        "Board: Raspberry Pi 4 Model B Rev 1.4, 64-bit program",
        "Clock: 1800 MHz",
        "Temperature: 81 C",
        "Throttling: 0xd0002 (now: clock capped; "
        "since boot: under-voltage, throttled, soft temperature limit)",
    ]


def test_a_missing_reading_is_not_taken_for_a_good_one(tmp_path: Path) -> None:
    files = {"proc/device-tree/model": "Other\0", "sys/class/thermal/thermal_zone0/temp": ""}
    board = on_board(tmp_path, files)
    (report,) = records(*BENCH, **board)
    assert report["board"] == "Other"
    assert (report["temperature_c"], report["throttling_flags"]) == (None, None)
    assert "Temperature: unknown\nThrottling: unknown" in run(*BENCH, **board).stdout


def test_bench_reports_no_board_on_a_pc() -> None:
    assert "board" not in records(*BENCH)[0]
