"""The instruction sets of a comparison: the processor's own, and AVX2 on one that has more."""

import logging
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from .paths import CACHE
from .report import cpu_property

AVX2 = "AVX2"
NAMES = {"avx512f": "AVX-512", "avx_vnni": "AVX-VNNI", "avx2": AVX2}  # By flag, the best first.


def native() -> str:
    flags = cpu_property("flags").split()
    return next((name for flag, name in NAMES.items() if flag in flags), "native")


def instruction_sets(wanted: list[str] | None) -> list[str]:
    """What the tables call them. Without a wish, both where both can be had."""
    names = [native() if each == "native" else AVX2 for each in wanted or ("native", "avx2")]
    flags = cpu_property("flags").split()
    if AVX2 in names and native() != AVX2 and not {"avx2", "cpuid_fault"} <= set(flags):
        lack = "cpuid_fault, which holds the engines to it" if "avx2" in flags else "it"
        message = f"No figures for AVX2: this processor lacks {lack}."
        if wanted:
            raise SystemExit(message)
        logging.warning(message)
        names.remove(AVX2)
    return list(dict.fromkeys(names))


@contextmanager
def held_to(isa: str) -> Iterator[None]:
    """Holds every process that starts meanwhile."""
    environment = {}
    if isa != native():
        CACHE.mkdir(parents=True, exist_ok=True)
        source, library = Path(__file__).with_name("avx2_only.c"), CACHE / "avx2_only.so"
        if not library.exists() or library.stat().st_mtime < source.stat().st_mtime:
            subprocess.check_call(["cc", "-O2", "-shared", "-fPIC", source, "-o", library])
        # Python's fault handler would take the traps for crashes.
        environment = {"LD_PRELOAD": str(library), "PYTHONFAULTHANDLER": "", "PYTHONDEVMODE": ""}
    with mock.patch.dict(os.environ, environment):
        yield
