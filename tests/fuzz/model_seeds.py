"""Writes small model files of each format into the folder named."""

import shutil
import sys
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

folder = Path(sys.argv[1])
for file in (Path(__file__).parents[1] / "model/checkpoints").glob("*.pth"):
    shutil.copy(file, folder)

shapes = {"merging_blocks.1.conv.weight": (2, 1, 3, 3), "head.weight": (2, 2), "head.bias": (2,)}
for prefix, dtype in [("", "float32"), ("module.", "float16"), ("ema._orig_mod.", "float64")]:
    tensors = {prefix + name: np.ones(shape, dtype) for name, shape in shapes.items()}
    tensors["slendervit_block.mv2_blocks.mv2_0.count"] = np.array(7)
    metadata = {"labels": '["a", "b\\u00e4r"]', "sbcformer_format": "1"}
    save_file(tensors, folder / dtype, metadata)
