"""Disassembles the generated kernels."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from cost_model.architectures import LLVM_VERSION, Architecture

INSTRUCTION_BYTES = 4


@dataclass
class Instruction:
    address: int
    text: str
    relocation: str = ""  # The symbol that the linker is to fill in.


def llvm(tool: str, *arguments: object, source: str | None = None) -> str:
    command = [f"llvm-{tool}-{LLVM_VERSION}", *map(str, arguments)]
    result = subprocess.run(command, input=source, capture_output=True, text=True)
    if result.returncode != 0 or "error:" in result.stderr:
        raise RuntimeError(f"{command[0]} failed: {result.stderr[:2000]}")
    return result.stdout


def kernels(file: Path, architecture: Architecture) -> dict[str, list[Instruction]]:
    """The functions of the architecture's library in a program or an archive, by name."""
    names = re.findall(rf"\bsbcformer_{architecture.library}_\w+", llvm("nm", file))
    listing = llvm(
        "objdump",
        f"--disassemble-symbols={','.join(names)}",
        f"--triple={architecture.triple}",
        "--no-show-raw-insn",
        "--reloc",
        file,
    )
    functions: dict[str, list[Instruction]] = {}
    code: list[Instruction] = []
    for line in listing.splitlines():
        if label := re.fullmatch(r"[0-9a-f]+ <(\w+)>:", line):
            code = functions.setdefault(label[1], [])
        elif relocation := re.fullmatch(r"\s+[0-9a-f]+:\s+R_\w+\s+(\S+)", line):
            code[-1].relocation = relocation[1]
        elif instruction := re.match(r"\s*([0-9a-f]+):\s+([a-z][^@/]*)", line):
            code.append(Instruction(int(instruction[1], 16), " ".join(instruction[2].split())))
    return functions
