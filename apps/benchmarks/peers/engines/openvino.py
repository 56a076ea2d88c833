"""OpenVINO's CPU plugin."""

import openvino

from sbcformer_torch.formula import formula_input

from ..exports import exported
from ..worker import Runner


def load(variant: str, threads: int) -> Runner:
    config = {
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_PRECISION_HINT": "f32",  # Otherwise it picks bf16 where the CPU has it.
        "INFERENCE_NUM_THREADS": threads,
    }
    model = openvino.Core().compile_model(exported(variant, "onnx"), "CPU", config)
    request = model.create_infer_request()
    request.get_input_tensor().data[:] = formula_input()
    return lambda: request.infer(share_outputs=True)[0]
