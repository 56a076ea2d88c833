"""Reads the int8 libraries, because Halide falls back to slow instructions without a word."""

import re

import pytest

from cost_model.architectures import BUILD
from cost_model.assembly import llvm

INTENDED = {
    "sse41": {"pmaddwd"},
    "avx2": {"vpmaddwd"},
    "avx512": {"vpmaddwd"},
    "vnni": {"vpdpbusd"},
    "neon": {"smull", "smlal", "sadalp"},
    "neondot": {"sdot"},
    "neon32": {"vmull.s8", "vmlal.s8", "vpadal.s16"},
}
SATURATING = {"pmaddubsw", "vpmaddubsw", "vpdpbusds", "vpdpwssds"}
# Halide's Zen 4 target may use SSE4a, which Intel's processors with VNNI lack.
AMD_ONLY = {"extrq", "insertq", "movntss", "movntsd"}


@pytest.mark.parametrize("target", INTENDED)
def test_every_kernel_multiplies_with_the_intended_instructions(target):
    listing = llvm("objdump", "-d", "--no-show-raw-insn", BUILD / f"kernels/{target}_int8.a")
    objects = listing.split("file format")[1:]
    assert len(objects) >= 12
    for code in objects:
        used = set(re.findall(r"^\s+[0-9a-f]+:\s+(\S+)", code, re.MULTILINE))
        name = re.search(r"<(sbcformer_\w+)>", code)[1]
        assert INTENDED[target] <= used, name
        assert not used & (SATURATING | AMD_ONLY), name
