"""Reads the int8 libraries, because Halide falls back to slow instructions without a word."""

import re
import subprocess

import pytest

from cost_model.architectures import BUILD
from cost_model.assembly import llvm

pytestmark = pytest.mark.slow

INTENDED = {
    "sse41": {"pmaddubsw", "paddw", "pmaddwd"},
    "avx2": {"vpmaddubsw", "vpaddw", "vpmaddwd"},
    "vnni": {"vpdpbusd"},
    "vnni7": {"vpdpbusd"},
    "neon": {"smull", "smlal", "sadalp"},
    "neondot": {"sdot"},
    "neon32": {"vmull.s8", "vmlal.s8", "vpadal.s16"},
}
# Narrow sums cannot saturate, which int8_test.cpp shows. Anywhere else these would be a fault.
SATURATING = {"pmaddubsw", "vpmaddubsw", "vpdpbusds", "vpdpwssds"}
# What instruction_sets.cpp asks of a processor for vnni, and what all of those have besides.
CASCADE_LAKE = "corei7+avx2+fma+f16c+bmi+bmi2+lzcnt+movbe"
CASCADE_LAKE += "+avx512f+avx512cd+avx512vl+avx512bw+avx512dq+avx512_vnni"


@pytest.mark.parametrize("target", INTENDED)
def test_every_kernel_multiplies_with_the_intended_instructions(target):
    listing = llvm("objdump", "-d", "--no-show-raw-insn", BUILD / f"kernels/{target}_int8.a")
    objects = listing.split("file format")[1:]
    assert len(objects) >= 12
    for code in objects:
        used = set(re.findall(r"^\s+[0-9a-f]+:\s+(\S+)", code, re.MULTILINE))
        name = re.search(r"<(sbcformer_\w+)>", code)[1]
        assert INTENDED[target] <= used, name
        assert not used & SATURATING - INTENDED[target], name
        # Gathering single bytes would mean that a load of codes was not recognised as one.
        assert len(re.findall("pinsrb", code)) < 64, name


def assemble_for_cascade_lake(instructions, folder):
    """Returns the assembler's complaints."""
    command = ["as", f"-march={CASCADE_LAKE}", "-o", folder / "code.o"]
    source = "".join(f"{line}\n" for line in instructions)
    return subprocess.run(command, input=source, capture_output=True, text=True).stderr


@pytest.mark.parametrize("target", ["vnni", "vnni7"])
def test_a_cascade_lake_has_every_instruction_of_the_vnni_libraries(target, tmp_path):
    """Halide compiles it for a Zen 4."""
    command = ["objdump", "-d", "--no-show-raw-insn", BUILD / f"kernels/{target}_int8.a"]
    listing = subprocess.check_output(command, text=True)
    lines = set(re.findall(r"^\s+[0-9a-f]+:\s+([^#\n]*)", listing, re.MULTILINE))
    # Jumps name addresses, and padding has prefixes that the assembler would not repeat.
    instructions = [line for line in lines if not re.match(r"j|call|.*\bnop", line)]
    assert any(line.startswith("vpdpbusd") for line in instructions)
    assert assemble_for_cascade_lake(instructions, tmp_path) == ""

    three = "%zmm0,%zmm1,%zmm2"
    newer = [f"{name} {three}" for name in ("vpermb", "vpshldvd", "vpmadd52luq", "vdpbf16ps")]
    newer += ["vpopcntb %zmm0,%zmm1", f"vgf2p8mulb {three}", "extrq %xmm0,%xmm1"]
    for instruction in *newer, "{vex} vpdpbusd %ymm0,%ymm1,%ymm2":
        assert "Error" in assemble_for_cascade_lake([instruction], tmp_path), instruction
