"""PyTorch in eager mode, on the CPU."""

import torch
from safetensors.torch import load_file

from sbcformer_torch.folding import folded
from sbcformer_torch.formula import formula_input
from sbcformer_torch.network import SBCFormer
from sbcformer_torch.variants import VARIANTS
from sbcformer_torch.weights import formula_model, load_tensors

from ..paths import TRAINED
from ..worker import Network, Pixels, Runner


def trained_or_formula(variant: str) -> SBCFormer:
    if variant in VARIANTS:
        return formula_model(variant)
    tensors = load_file(TRAINED)
    return load_tensors(SBCFormer(VARIANTS["XS"], len(tensors["head.bias"])), tensors)


def deployed_model(
    variant: str, channels_last: bool = False, fused_attention: bool = False
) -> tuple[torch.nn.Module, torch.Tensor]:
    """The folded model and its input, both in the chosen layout. Every export starts here too."""
    model: torch.nn.Module = folded(trained_or_formula(variant), fused_attention)
    image = torch.from_numpy(formula_input())
    if channels_last:
        image = image.contiguous(memory_format=torch.channels_last)
        # Not `model.to`, which would also reorder the attention biases.
        for weight in model.parameters():
            if weight.dim() == 4:
                weight.data = weight.data.to(memory_format=torch.channels_last)
    return model, image


def load(variant: str, threads: int, **layout: bool) -> Network:
    torch.set_num_threads(threads)
    model, image = deployed_model(variant, **layout)

    def bind(pixels: Pixels) -> Runner:
        image.copy_(torch.from_numpy(pixels))
        return torch.inference_mode()(lambda: model(image).numpy())

    return bind
