"""Writes a tuning profile into the folder named."""

import json
import sys
from pathlib import Path

TUNING = {
    "threads": 3,
    "banding": {"band_bytes": 130000, "min_rows": 7, "shared_bytes": 0},
    "kernels": [{"entry": "dense side=7", "shape": {"side": 7, "depth": 64, "channels": 0}}],
}
PROFILE = {"sbcformer_profile": 1, "cpu": "a", "build": "b", "tunings": {"B neon fp32": TUNING}}
Path(sys.argv[1], "profile").write_text(json.dumps(PROFILE))
