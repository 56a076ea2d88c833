"""NNCF, which is OpenVINO's quantiser."""

from pathlib import Path
from typing import Any

import nncf
import openvino

from ..exports import Recipe, exported

# Without VNNI, weights of 8 bits can saturate.
NARROW = nncf.AdvancedQuantizationParameters(overflow_fix=nncf.OverflowFix.ENABLE)
STATIC: dict[str, dict[str, Any]] = {
    "static": {},
    "static-transformer": {"model_type": nncf.ModelType.TRANSFORMER},
    "static-narrow": {"advanced_parameters": NARROW},
}


def quantize(variant: str, path: Path, recipe: Recipe) -> None:
    model = openvino.Core().read_model(exported(variant, "onnx"))
    if recipe.method == "dynamic":
        # The CPU plugin quantises the activations of such layers as it runs.
        model = nncf.compress_weights(model, mode=nncf.CompressWeightsMode.INT8_ASYM)
    else:
        crops = recipe.crops()
        options = STATIC[recipe.method]
        model = nncf.quantize(model, nncf.Dataset(crops), subset_size=len(crops), **options)
    openvino.save_model(model, path, compress_to_fp16=False)
