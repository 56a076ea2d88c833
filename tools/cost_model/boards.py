"""The modelled boards. plugin/board.h explains each figure.

Sizes are those of Arm's manuals for the cores and Raspberry Pi's for the boards. The Pi 4's
latencies are public measurements, and the other boards' are estimates. The figures in `Fitted` were
set on the five networks that check.py names, as was the Pi 3's number of misses.
"""

from dataclasses import asdict, dataclass

KIB = 1 << 10


@dataclass(frozen=True)
class Fitted:
    integer_stretch: float  # On the price of code that multiplies integers without sdot.
    fill_cycles: float
    shared_cycles: float
    read_cycles: float
    write_cycles: float
    window: int
    prefetch_lines: int


@dataclass(frozen=True)
class Board:
    title: str
    core: str  # QEMU's name.
    pipeline: str  # The nearest that llvm-mca has.
    part: int  # Of the core's identification register.
    features: str  # As /proc/cpuinfo lists them.
    multiply_adds: dict[str, int]  # The most that a core does in a cycle, by precision.
    megahertz: int
    l1_bytes: int
    l1_ways: int
    shared_bytes: int
    shared_latency: float
    memory_latency: float
    small_tlb: int
    large_tlb: int
    misses: int
    streams: int
    mispredict: float
    fitted: Fitted
    own_l2_bytes: int = 0
    own_l2_latency: float = 0
    inclusive: bool = False
    random_victims: bool = False
    cores: int = 4

    def for_plugin(self) -> dict[str, object]:
        return asdict(self) | asdict(self.fitted)


ARMV8 = "fp asimd evtstrm crc32 cpuid"
BOARDS = {
    "pi4": Board(
        title="Pi 4",
        core="cortex-a72",
        pipeline="cortex-a72",
        part=0xD08,
        features=ARMV8,
        multiply_adds={"fp32": 4, "int8": 8},
        megahertz=1800,
        l1_bytes=32 * KIB,
        l1_ways=2,
        shared_bytes=1024 * KIB,
        shared_latency=17,
        inclusive=True,
        memory_latency=256,
        small_tlb=32,
        large_tlb=1024,
        misses=6,
        streams=8,
        mispredict=15,
        fitted=Fitted(
            integer_stretch=1.4,
            fill_cycles=10,
            shared_cycles=4,
            read_cycles=24,
            write_cycles=60,
            window=32,
            prefetch_lines=22,
        ),
    ),
    "pi5": Board(
        title="Pi 5",
        core="cortex-a76",
        pipeline="neoverse-n1",
        part=0xD0B,
        features=ARMV8 + " aes pmull sha1 sha2 atomics fphp asimdhp asimdrdm lrcpc dcpop asimddp",
        multiply_adds={"fp32": 8, "int8": 32},
        megahertz=2400,
        l1_bytes=64 * KIB,
        l1_ways=4,
        own_l2_bytes=512 * KIB,
        own_l2_latency=8,
        shared_bytes=2048 * KIB,
        shared_latency=26,
        memory_latency=250,
        small_tlb=48,
        large_tlb=1280,
        misses=20,
        streams=16,
        mispredict=11,
        fitted=Fitted(
            integer_stretch=1,
            fill_cycles=2,
            shared_cycles=3,
            read_cycles=13,
            write_cycles=40,
            window=96,
            prefetch_lines=32,
        ),
    ),
    "pi3": Board(
        title="Pi 3 B+",
        core="cortex-a53",
        pipeline="cortex-a53",
        part=0xD03,
        features=ARMV8,
        multiply_adds={"fp32": 4, "int8": 8},
        megahertz=1400,
        l1_bytes=32 * KIB,
        l1_ways=4,
        shared_bytes=512 * KIB,
        shared_latency=14,
        random_victims=True,
        memory_latency=200,
        small_tlb=10,
        large_tlb=512,
        misses=8,
        streams=2,
        mispredict=8,
        fitted=Fitted(
            integer_stretch=1.2,
            fill_cycles=8,
            shared_cycles=5,
            read_cycles=40,
            write_cycles=60,
            window=8,
            prefetch_lines=8,
        ),
    ),
}
