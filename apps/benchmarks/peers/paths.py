"""Where the benchmarks read and write."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
GOLDEN = ROOT / "tests/golden"
STARTER_FILE = ROOT / "models/plants-xs.safetensors"
SAMPLE = ROOT / "docs/samples/dandelion.jpg"
CACHE = ROOT / "build/peers"
DOCS = ROOT / "docs/benchmarks"
