"""The cost model's prices on cases with known answers, and the schedule against it."""

import subprocess

import pytest

from cost_model.architectures import AARCH64, ARMHF, Architecture
from cost_model.boards import BOARDS
from cost_model.emulation import EmulationError, emulate
from cost_model.inference import infer
from cost_model.pricing import Run, price, price_words

pytestmark = pytest.mark.slow

# The A72 does four multiply-adds a cycle and has one load pipe.
KNOWN_CYCLES = {
    "64-bit multiply-adds": (AARCH64, [f"fmla v{n}.4s, v30.4s, v31.s[1]" for n in range(14)], 14),
    "32-bit multiply-adds": (ARMHF, [f"vmla.f32 q{n}, q0, d2[1]" for n in range(2, 16)], 14),
    "loads": (AARCH64, [f"ldr q{n}, [x0]" for n in range(8)], 8),
    "loads beside arithmetic": (
        AARCH64,
        [each for n in range(14) for each in (f"fmla v{n}.4s, v30.4s, v31.4s", "ldr q20, [x0]")],
        14,
    ),
    "a chain of three-cycle operations": (AARCH64, ["add v0.4s, v0.4s, v1.4s"] * 5, 15),
    "a call": (AARCH64, ["bl #1264"], 1),
}


FMLA = [f"fmla v{n}.4s, v30.4s, v31.s[1]" for n in range(8)]
# The A53 reads 64 bits a cycle, and meanwhile starts no vector arithmetic.
IN_ORDER_CYCLES = {
    "multiply-adds": (FMLA, 8),
    "one chain of them": (FMLA[:1], 4),
    "a wide load among them": (["ldr q20, [x0]", *FMLA], 10),
    "a narrow one": (["ldr d20, [x0]", *FMLA], 9),
    "an integer one": ([*FMLA, "ldr x1, [x0]"], 8),
    "a load that is needed at once": (["ldr q30, [x0]", *FMLA], 12),
}


@pytest.mark.parametrize("case", KNOWN_CYCLES)
def test_prices(case: str) -> None:
    architecture, instructions, cycles = KNOWN_CYCLES[case]
    run: Run = tuple(instructions)
    assert price([run], architecture, "cortex-a72")[run] == pytest.approx(cycles, abs=0.2)


@pytest.mark.parametrize("case", IN_ORDER_CYCLES)
def test_prices_in_order(case: str) -> None:
    instructions, cycles = IN_ORDER_CYCLES[case]
    assert list(price([tuple(instructions)], AARCH64, "cortex-a53").values()) == [cycles]


def test_prices_machine_code_and_stretches_only_integer_products() -> None:
    fmla, smull, nonsense = (
        [word + n for n in range(8)] for word in (0x4E3FCFC0, 0x0E3FC3C0, 1 << 25)
    )
    board = BOARDS["pi4"]
    prices = price_words([fmla, smull, nonsense[:3]], AARCH64, board)
    assert prices == pytest.approx([8, 8 * board.fitted.integer_stretch, 3])


@pytest.fixture
def plugins() -> None:
    if b"-plugin" not in subprocess.check_output([AARCH64.emulator, "-h"]):
        pytest.skip("this QEMU loads no plugins")


@pytest.mark.usefixtures("plugins")
@pytest.mark.parametrize(("architecture", "limit"), [(AARCH64, 1.25), (ARMHF, 1.6)])
def test_the_smallest_variant_stays_near_its_floors(
    architecture: Architecture, limit: float
) -> None:
    board = BOARDS["pi4"]
    inference = infer(board, "XS", "fp32", 4, architecture)
    timing, floor = inference.timing, inference.total("floor")
    for layer in inference.layers:
        assert layer.milliseconds > layer.floor, layer.name
    # The program's own clock shows the model's time.
    assert inference.total("milliseconds") == pytest.approx(timing.milliseconds, rel=0.02)
    busy = timing.busy_cycles / 4 / board.megahertz / 1000
    assert floor < busy <= limit * floor
    assert busy < timing.milliseconds < 1.35 * busy
    traffic = timing.from_memory + timing.to_memory
    assert 1 < traffic / inference.total("packed_bytes") < 1.6


@pytest.mark.usefixtures("plugins")
def test_says_why_a_program_gave_no_time() -> None:
    with pytest.raises(EmulationError, match="status 1: usage"):
        emulate([AARCH64.probe], BOARDS["pi4"])
    with pytest.raises(EmulationError, match="set no marks"):
        emulate([AARCH64.probe.with_name("sbcformer"), "--version"], BOARDS["pi4"])
