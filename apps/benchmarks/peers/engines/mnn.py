"""MNN's CPU backend."""

import MNN
from numpy.typing import ArrayLike

from sbcformer_torch.formula import formula_input

from ..exports import exported
from ..worker import Runner


def load(variant: str, threads: int) -> Runner:
    interpreter = MNN.Interpreter(str(exported(variant, "mnn")))
    session = interpreter.createSession(
        {"backend": "CPU", "numThread": threads, "precision": "high"}
    )
    pixels = formula_input()
    layout = MNN.Tensor_DimensionType_Caffe
    image = MNN.Tensor(pixels.shape, MNN.Halide_Type_Float, pixels, layout)
    session_input = interpreter.getSessionInput(session)
    session_output = interpreter.getSessionOutput(session)
    logits = MNN.Tensor(session_output.getShape(), MNN.Halide_Type_Float, layout)

    def run() -> ArrayLike:
        session_input.copyFrom(image)
        interpreter.runSession(session)
        session_output.copyToHostTensor(logits)
        return logits.getNumpyData()

    return run
