"""ncnn on the CPU."""

import ncnn
import numpy as np
from numpy.typing import ArrayLike

from sbcformer_torch.formula import formula_input

from ..exports import exported
from ..worker import Runner

# The fp16 ones are on by default, and take effect wherever the CPU has the instructions.
LOSSY_OPTIONS = "fp16_packed", "fp16_storage", "fp16_arithmetic", "bf16_storage"


def load(variant: str, threads: int) -> Runner:
    path = exported(variant, "ncnn")
    net = ncnn.Net()
    net.opt.num_threads = threads
    net.opt.use_vulkan_compute = False
    for option in LOSSY_OPTIONS:
        setattr(net.opt, f"use_{option}", False)
    if net.load_param(str(path)) or net.load_model(str(path.with_suffix(".bin"))):
        raise RuntimeError("it cannot load its converter's output")
    pixels = formula_input()[0]
    image = ncnn.Mat(pixels).clone()

    def run() -> ArrayLike:
        with net.create_extractor() as extractor:
            extractor.input("in0", image)
            return np.array(extractor.extract("out0")[1])

    return run
