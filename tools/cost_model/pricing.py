"""The cycles that a core takes for straight runs of instructions, from llvm-mca."""

import re
from collections.abc import Iterable

from cost_model import in_order
from cost_model.architectures import Architecture
from cost_model.assembly import llvm
from cost_model.boards import Board

Run = tuple[str, ...]

# The difference between two numbers of turns leaves out the filling of the pipeline.
FEW_TURNS = 6
MANY_TURNS = 18

WIDENING_PRODUCT = re.compile(r"[su]m(ull|lal)2? v|vm(ull|lal)\.[su]")
QUAD_ARITHMETIC = re.compile(r"v(ml[as]|fm[as]|mul|add|sub|abd|max|min|c[eg][qet])\w*\.f32 q")


def in_halves(instruction: str) -> list[str]:
    """The A72's two floating-point pipes are 64 bits wide. LLVM knows that only of 64-bit code,
    and would price 32-bit code at twice the core's peak, so it is shown each half by itself."""
    if not QUAD_ARITHMETIC.match(instruction):
        return [instruction]
    pieces = re.split(r"\bq(\d+)", instruction)
    return [
        "".join(f"d{2 * int(piece) + half}" if at % 2 else piece for at, piece in enumerate(pieces))
        for half in (0, 1)
    ]


def as_source(instruction: str) -> str:
    # llvm-mca would charge a call 100 cycles on top of the callee's own.
    instruction = re.sub(r"^blx? #.*", "b anywhere", instruction)
    instruction = re.sub(r"^blx ", "bx ", re.sub(r"^blr ", "br ", instruction))
    return "\n".join(in_halves(instruction))


def price(runs: Iterable[Run], architecture: Architecture, pipeline: str) -> dict[Run, float]:
    """Cycles for one turn of each run, were it repeated with every load hitting the L1."""
    distinct = list(set(runs))
    source = "".join(
        "# LLVM-MCA-BEGIN\n" + "\n".join(map(as_source, run)) + "\n# LLVM-MCA-END\n"
        for run in distinct
    )

    def total_cycles(turns: int) -> list[float]:
        if pipeline == "cortex-a53":
            return [in_order.total_cycles(run, turns) for run in distinct]
        report = llvm(
            "mca",
            f"-mtriple={architecture.triple}",
            f"-mcpu={pipeline}",
            f"-iterations={turns}",
            "-skip-unsupported-instructions=lack-sched",  # Some atomic ones, on a Neoverse N1.
            "-instruction-info=false",
            "-resource-pressure=false",
            source=source,
        )
        return [int(cycles) for cycles in re.findall(r"Total Cycles:\s+(\d+)", report)]

    totals = zip(distinct, total_cycles(FEW_TURNS), total_cycles(MANY_TURNS), strict=True)
    return {run: (many - few) / (MANY_TURNS - FEW_TURNS) for run, few, many in totals}


def disassemble(words: set[int], architecture: Architecture, pipeline: str) -> dict[int, str]:
    listing = llvm(
        "mc",
        "--disassemble",
        "--show-encoding",
        f"--triple={architecture.triple}",
        f"--mcpu={pipeline}",
        source="".join(" ".join(map(hex, word.to_bytes(4, "little"))) + "\n" for word in words),
    )
    lines = re.findall(r"^\s*(\S.*?)\s*(?://|@).*encoding: \[(.*)\]", listing, re.MULTILINE)
    return {
        int.from_bytes(bytes(int(byte, 16) for byte in code.split(",")), "little"): " ".join(
            text.split()
        )
        for text, code in lines
    }


def price_words(runs: list[list[int]], architecture: Architecture, board: Board) -> list[float]:
    """A run that is not all instructions, such as Thumb code, costs a cycle for each word."""
    texts = disassemble({word for run in runs for word in run}, architecture, board.pipeline)
    readable = [tuple(texts.get(word, "") for word in run) for run in runs]
    cycles = price(filter(all, readable), architecture, board.pipeline)
    return [
        cycles.get(run, len(run))
        * (board.fitted.integer_stretch if any(map(WIDENING_PRODUCT.match, run)) else 1)
        for run in readable
    ]
