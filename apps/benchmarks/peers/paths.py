"""Where the benchmarks read and write."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
GOLDEN = ROOT / "tests/golden"
CACHE = ROOT / "build/peers"
DOCS = ROOT / "docs/benchmarks"
