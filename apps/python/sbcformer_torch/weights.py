"""Moves weights into and out of the module, as the engine's model files hold them."""

from collections.abc import Mapping

import torch
from torch import Tensor

from .formula import formula_values
from .network import SBCFormer
from .variants import VARIANTS


def model_tensors(model: SBCFormer) -> dict[str, Tensor]:
    """The state dict without batch norm's step counters, which model files leave out."""
    return {
        name: tensor for name, tensor in model.state_dict().items() if tensor.is_floating_point()
    }


def load_tensors(model: SBCFormer, tensors: Mapping[str, Tensor]) -> SBCFormer:
    """Fails on a missing, unknown or misshapen tensor. Returns the model, in evaluation mode."""
    # Batch norm supplies its own step counter when the state dict is a plain dict without one.
    model.load_state_dict(dict(tensors))
    return model.eval()


def formula_model(variant: str) -> SBCFormer:
    """The model behind the golden outputs."""
    model = SBCFormer(VARIANTS[variant])
    tensors = {
        name: torch.from_numpy(formula_values(name, tensor.shape)).float()
        for name, tensor in model_tensors(model).items()
    }
    return load_tensors(model, tensors)
