"""Where the benchmarks read and write."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GOLDEN = ROOT / "tests/golden"
TRAINED = ROOT / "models/general-xs.safetensors"
SAMPLE = ROOT / "docs/samples/dandelion.jpg"
CACHE = ROOT / "build/peers"
DOCS = ROOT / "docs/benchmarks"
RESULTS = ROOT / "tools/peers/results"
