"""The cycles of 64-bit code on a Cortex-A53, which starts two instructions a cycle, in order.

llvm-mca's model of this core makes each load wait for the multiply-add before it to finish, and so
prices ncnn at three times what a Pi 3 takes.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

REGISTER = re.compile(r"\b([vqdshbxw])(\d+)(?:\.(\d*)([bhsd]))?")
BITS = {"q": 128, "d": 64, "x": 64, "s": 32, "w": 32, "h": 16, "b": 8}
ACCUMULATES = re.compile(r"f?ml[as]$|[su](ml[as]l|adalp|aba)")
WRITES_NOTHING = re.compile(r"st|prf|[cf]*cm[pn]e?$|tst|b$|b\.|[ct]bn?z|bl?r?$|ret|nop")
# The first that matches: when the result is ready, and when the next accumulation can take it.
LATENCIES: list[tuple[re.Pattern[str], float, float]] = [
    (re.compile(r"f(ml[as]|n?madd|n?msub)"), 8, 4),
    (re.compile(r"fdiv|fsqrt"), 13, 13),
    (re.compile(r"f|[su]cvtf"), 4, 4),
    (re.compile(r".*(mul|ml[as]|adalp|madd|msub)"), 4, 1),
    (re.compile(r"ld"), 3, 3),
]


@dataclass(frozen=True)
class Step:
    reads: list[str]
    writes: list[str]
    accumulates: bool
    latency: float
    forwarded: float
    busy: dict[str, float]  # For how long it holds each unit.


def step_of(instruction: str) -> Step:
    name, _, operands = instruction.partition(" ")
    moves_data = name.startswith(("ld", "st", "prf"))
    values, _, address = operands.partition(", [") if moves_data else (operands, "", "")
    found = REGISTER.findall(values)
    bits = [int(lanes or 1) * BITS[lane or kind] for kind, _, lanes, lane in found]
    is_vector = any(kind not in "xw" for kind, *_ in found)
    registers = [
        ("x" if kind in "xw" else "v") + number
        for kind, number, *_ in found + REGISTER.findall(address)
    ]
    written = 0 if WRITES_NOTHING.match(name) else len(found) if moves_data else 1

    busy: dict[str, float] = {"issue": 0.5}
    if moves_data:
        # The L1 reads 64 bits a cycle and writes 128, and no vector arithmetic starts meanwhile.
        moved = 32 * len(bits) if re.fullmatch(r"ld\dr", name) else sum(bits)
        cycles = max(1, moved / (64 if written else 128))
        busy = {"issue": cycles - 0.5, "memory": cycles} | ({"vector": cycles} if is_vector else {})
    elif is_vector and not re.match(r"mov v\d+\.[bhsd]\[", instruction):
        busy["vector"] = 10 if name in ("fdiv", "fsqrt") else 1 if max(bits) > 64 else 0.5
    usual = 2.0 if is_vector else 1.0
    latency, forwarded = next((each for kind, *each in LATENCIES if kind.match(name)), [usual] * 2)
    latency += busy.get("memory", 1) - 1
    accumulates = bool(ACCUMULATES.match(name))
    return Step(registers[written:], registers[:written], accumulates, latency, forwarded, busy)


def total_cycles(run: Sequence[str], turns: int) -> float:
    free: dict[str, float] = defaultdict(float)  # When each unit, or each register's value, is.
    start = 0.0
    for step in [*map(step_of, run)] * turns:
        needed = [*step.busy, *step.reads, *(f"{each}+" for each in step.writes * step.accumulates)]
        start = max(free[each] for each in needed)
        free.update({unit: start + cycles for unit, cycles in step.busy.items()})
        for register in step.writes:
            free[register] = start + step.latency
            free[f"{register}+"] = start + step.forwarded
    return start
