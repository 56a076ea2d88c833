"""ONNX Runtime's quantiser."""

from pathlib import Path

import onnx
from onnxruntime import quantization
from onnxruntime.quantization import QuantType
from onnxruntime.transformers.float16 import convert_float_to_float16

from ..exports import Recipe, exported
from ..worker import Pixels

PRODUCTS = ["Conv", "MatMul", "Gemm"]


class Reader(quantization.CalibrationDataReader):
    def __init__(self, recipe: Recipe) -> None:
        self.inputs = ({"image": crop} for crop in recipe.crops())

    def get_next(self) -> dict[str, Pixels] | None:
        return next(self.inputs, None)


def quantize(variant: str, path: Path, recipe: Recipe) -> None:
    if recipe.method == "fp16":
        model = onnx.load(exported(variant, "onnx"))
        onnx.save(convert_float_to_float16(model, keep_io_types=True), path)
        return
    quantization.quant_pre_process(exported(variant, "onnx"), path, skip_symbolic_shape=True)
    narrow = recipe.method.endswith("narrow")  # Without VNNI, weights of 8 bits can saturate.
    if recipe.method.startswith("dynamic"):
        # Its dynamic convolution, ConvInteger, is slower than its fp32 one.
        quantization.quantize_dynamic(
            path, path, ["MatMul", "Gemm"], per_channel=True, reduce_range=narrow
        )
        return
    quantization.quantize_static(
        path,
        path,
        Reader(recipe),
        op_types_to_quantize=None if recipe.method == "static" else PRODUCTS,
        reduce_range=narrow,
        per_channel=True,
        activation_type=QuantType.QUInt8,  # Unsigned by signed is what VNNI multiplies.
        weight_type=QuantType.QInt8,
    )
