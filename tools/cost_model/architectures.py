"""The two Arm builds, and what the tools call each."""

from dataclasses import dataclass
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build"
LLVM_VERSION = 19


@dataclass(frozen=True)
class Architecture:
    preset: str
    library: str
    triple: str
    emulator: str
    cpu: str = ""  # For QEMU, if it lacks the board's own.

    @property
    def probe(self) -> Path:
        return BUILD / self.preset / "bin/sbcformer-probe"


AARCH64 = Architecture("aarch64", "neon", "aarch64-linux-gnu", "qemu-aarch64")
ARMHF = Architecture("armhf", "neon32", "armv8a-linux-gnueabihf", "qemu-arm", "cortex-a15")
