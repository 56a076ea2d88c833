"""ONNX Runtime's CPU provider, whose defaults already apply every graph optimisation."""

import onnxruntime

from sbcformer_torch.formula import formula_input

from ..exports import exported
from ..worker import Runner


def load(variant: str, threads: int) -> Runner:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(exported(variant, "onnx"), options)
    inputs = {"image": formula_input()}
    return lambda: session.run(None, inputs)[0]
