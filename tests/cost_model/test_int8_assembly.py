"""Reads the int8 libraries, because Halide falls back to slow instructions without a word."""

import re
import subprocess
from dataclasses import replace
from itertools import takewhile

import pytest

from cost_model.architectures import AARCH64, BUILD
from cost_model.assembly import kernels, llvm

pytestmark = pytest.mark.slow

INTENDED = {
    "sse41": {"pmaddubsw", "paddw", "pmaddwd"},
    "avx2": {"vpmaddubsw", "vpaddw", "vpmaddwd"},
    "avxvnni": {"vpdpbusd"},
    "vnni": {"vpdpbusd"},
    "vnni7": {"vpdpbusd"},
    "neon": {"smull", "smlal", "sadalp"},
    "neon7": {"smull", "sadalp"},
    "neondot": {"sdot"},
    "neon32": {"vmull.s8", "vmlal.s8", "vpadal.s16"},
}
# Narrow sums cannot saturate, which int8_test.cpp shows. Anywhere else these would be a fault.
SATURATING = {"pmaddubsw", "vpmaddubsw", "vpdpbusds", "vpdpwssds"}
# What instruction_sets.cpp asks of a processor for each target, and what all of those have besides.
HASWELL = "corei7+avx2+fma+f16c+bmi+bmi2+lzcnt+movbe"
ALDER_LAKE = HASWELL + "+avx_vnni"
CASCADE_LAKE = HASWELL + "+avx512f+avx512cd+avx512vl+avx512bw+avx512dq+avx512_vnni"


@pytest.mark.parametrize("target", INTENDED)
def test_every_kernel_multiplies_with_the_intended_instructions(target):
    listing = llvm("objdump", "-d", "--no-show-raw-insn", BUILD / f"kernels/{target}_int8.a")
    objects = listing.split("file format")[1:]
    assert len(objects) >= 12
    for code in objects:
        used = set(re.findall(r"^\s+[0-9a-f]+:\s+(?:{vex}\s+)?(\S+)", code, re.MULTILINE))
        name = re.search(r"<(sbcformer_\w+)>", code)[1]
        assert INTENDED[target] <= used, name
        assert not used & SATURATING - INTENDED[target], name
        # Gathering single bytes would mean that a load of codes was not recognised as one.
        assert len(re.findall("pinsrb", code)) < 64, name


@pytest.mark.parametrize(
    ("target", "product", "others"),
    [("neon7", r"smlal2 ", "smull add sadalp"), ("neondot", r"sdot .*\[", "")],
)
def test_arms_inner_loops_hold_only_their_product(target, product, others):
    """A spill, a copy or a broadcast would change no answer."""
    library = kernels(
        BUILD / f"kernels/{target}_int8.a", replace(AARCH64, library=f"{target}_int8")
    )
    (code,) = (code for name, code in library.items() if re.search(r"_dense_add_\d+$", name))
    start = next(at for at, each in enumerate(code) if each.text.startswith("prfm"))
    loop = list(takewhile(lambda text: not text.startswith("b."), (e.text for e in code[start:])))
    assert sum(bool(re.match(product, text)) for text in loop) >= 14
    rest = {text.split()[0] for text in loop if " v" in text and not re.match(product, text)}
    assert rest == set(others.split())
    assert not [text for text in loop if "[sp" in text]


def assemble(processor, instructions, folder):
    """Returns the assembler's complaints."""
    command = ["as", f"-march={processor}", "-o", folder / "code.o"]
    source = "".join(f"{line}\n" for line in instructions)
    return subprocess.run(command, input=source, capture_output=True, text=True).stderr


@pytest.mark.parametrize(
    ("target", "processor"),
    [("avxvnni", ALDER_LAKE), ("vnni", CASCADE_LAKE), ("vnni7", CASCADE_LAKE)],
    ids=["avxvnni", "vnni", "vnni7"],
)
def test_the_oldest_processor_has_every_instruction_of_a_vnni_library(target, processor, tmp_path):
    """Halide compiles them for a Zen 4."""
    command = ["objdump", "-d", "--insn-width=15", BUILD / f"kernels/{target}_int8.a"]
    listing = subprocess.check_output(command, text=True)
    lines = set(re.findall(r"^\s+[0-9a-f]+:\t(\w\w)[^\t]*\t([^#\n]*)", listing, re.MULTILINE))
    # Jumps name addresses, and padding has prefixes that the assembler would not repeat.
    instructions = [line for _, line in lines if not re.match(r"j|call|.*\bnop", line)]
    assert any("vpdpbusd" in line for line in instructions)
    assert assemble(processor, instructions, tmp_path) == ""
    # AVX-512's encoding of an older instruction reads the same, but begins with this byte.
    assert any(first == "62" for first, _ in lines) == ("avx512" in processor)


def test_the_assembler_refuses_newer_instructions(tmp_path):
    three = "%zmm0,%zmm1,%zmm2"
    newer = [f"{name} {three}" for name in ("vpermb", "vpshldvd", "vpmadd52luq", "vdpbf16ps")]
    newer += ["vpopcntb %zmm0,%zmm1", f"vgf2p8mulb {three}", "extrq %xmm0,%xmm1"]
    for instruction in *newer, "{vex} vpdpbusd %ymm0,%ymm1,%ymm2":
        assert "Error" in assemble(CASCADE_LAKE, [instruction], tmp_path), instruction
    for instruction in *newer, "vpaddd %ymm16,%ymm1,%ymm2", "vpternlogd $1,%ymm0,%ymm1,%ymm2":
        assert "Error" in assemble(ALDER_LAKE, [instruction], tmp_path), instruction
