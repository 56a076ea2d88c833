"""Holding the engines to AVX2."""

import json
import os
import subprocess
from pathlib import Path

import pytest

pytest.importorskip("numpy", reason="NumPy is not installed; see requirements/peers.txt")

from peers import isa
from peers.paths import ROOT
from peers.report import cpu_property

BINARY = Path(os.environ.get("SBCFORMER_BIN", ROOT / "build/release/bin"), "sbcformer")


@pytest.mark.parametrize(
    ("flags", "names"),
    [
        ("avx2 avx512f cpuid_fault", ["AVX-512", "AVX2"]),
        ("avx2 avx_vnni cpuid_fault", ["AVX-VNNI", "AVX2"]),
        ("avx2 avx512f", ["AVX-512"]),
        ("avx2 avx_vnni", ["AVX-VNNI"]),
        ("avx2", ["AVX2"]),
        ("cpuid_fault", ["native"]),
    ],
)
def test_avx2_is_measured_only_where_that_is_fair(flags, names, monkeypatch):
    monkeypatch.setattr(isa, "cpu_property", lambda _: flags)
    assert isa.instruction_sets(None) == names
    with isa.held_to(names[0]):
        assert "avx2_only" not in os.environ.get("LD_PRELOAD", "")
    if "AVX2" not in names:
        with pytest.raises(SystemExit, match="No figures for AVX2"):
            isa.instruction_sets(["avx2"])


@pytest.mark.skipif(not BINARY.exists(), reason="sbcformer is not built")
@pytest.mark.skipif(
    not {"avx512f", "cpuid_fault"} <= set(cpu_property("flags").split()),
    reason="it needs AVX-512 and cpuid_fault",
)
def test_our_engine_is_held_and_then_let_go():
    def target():
        info = subprocess.check_output([BINARY, "info", "--precision", "int8", "--format", "json"])
        return json.loads(info)["default_target"]

    with isa.held_to("AVX2"):
        assert target() == "avx2"
    assert target() != "avx2"
