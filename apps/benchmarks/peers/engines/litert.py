"""LiteRT on the CPU."""

import numpy as np
from ai_edge_litert.compiled_model import CompiledModel
from ai_edge_litert.options import CpuOptions, Options
from numpy.typing import ArrayLike

from sbcformer_torch.formula import formula_input

from ..exports import exported
from ..worker import Runner


def load(variant: str, threads: int) -> Runner:
    options = Options(cpu_options=CpuOptions(num_threads=threads))
    model = CompiledModel.from_file(str(exported(variant, "tflite")), options=options)
    inputs, outputs = model.create_input_buffers(0), model.create_output_buffers(0)
    pixels = np.ascontiguousarray(formula_input().transpose(0, 2, 3, 1))
    classes = outputs[0].get_tensor_details()["shape"][-1]
    inputs[0].write(pixels)

    def run() -> ArrayLike:
        model.run_by_index(0, inputs, outputs)
        return outputs[0].read(classes, np.float32)

    return run
