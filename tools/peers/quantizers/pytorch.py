"""PyTorch's own quantisation, saved as frozen TorchScript."""

from pathlib import Path
from typing import Any

import torch
from torch.ao import quantization
from torch.ao.quantization import quantize_fx

from sbcformer_torch.network import USUAL_GRID

from ..engines.pytorch import deployed_model
from ..exports import Recipe


class FixedSize(torch.nn.Module):
    """FX cannot trace the network's look at the size of its input."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        for merge, stage in zip(
            self.model.merging_blocks, self.model.sbcformer_blocks, strict=True
        ):
            x = stage(merge(x), USUAL_GRID)
        return self.model.logits_of(x)


@torch.no_grad()
def quantize(variant: str, path: Path, recipe: Recipe) -> None:
    model, image = deployed_model(variant, channels_last=True, fused_attention=True)
    if recipe.method == "bf16":
        model, image = model.bfloat16(), image.bfloat16()
    elif recipe.method == "dynamic":
        layers = {torch.nn.Linear: quantization.per_channel_dynamic_qconfig}
        model = quantization.quantize_dynamic(model, layers)
    else:
        mapping = quantization.get_default_qconfig_mapping(torch.backends.quantized.engine)
        mapping.set_object_type(torch.nn.ConvTranspose2d, None)  # Its int8 form is much slower.
        model = quantize_fx.prepare_fx(FixedSize(model).eval(), mapping, (image,))
        for crop in recipe.crops():
            model(torch.from_numpy(crop))
        model = quantize_fx.convert_fx(model)
    torch.jit.freeze(torch.jit.trace(model.eval(), image, check_trace=False)).save(path)
