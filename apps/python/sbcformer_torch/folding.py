"""Precomputes what does not depend on the image, as anyone would before deploying the module."""

from copy import deepcopy

import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from .network import Attention, Grid, SBCFormer, Stage


class FixedBias(nn.Module):
    bias: Tensor

    def __init__(self, bias: Tensor) -> None:
        super().__init__()
        self.register_buffer("bias", bias)

    def forward(self, _table: Tensor, _grid: Grid) -> Tensor:
        return self.bias


def fold_upsampling_norm(conv: nn.ConvTranspose2d, norm: nn.BatchNorm2d) -> nn.Module:
    # A depthwise weight has its channels first whether transposed or not, so the plain rule fits.
    return fuse_conv_bn_eval(conv, norm, transpose=False)


@torch.no_grad()
def folded(model: SBCFormer, fused_attention: bool = False) -> SBCFormer:
    """A copy for inference at 224x224, with no batch norms and the attention biases spread out."""
    model = deepcopy(model).eval()
    for module in list(model.modules()):
        if isinstance(module, nn.Sequential):
            match list(module):
                case [nn.Conv2d() as conv, nn.BatchNorm2d() as norm]:
                    module[0], module[1] = fuse_conv_bn_eval(conv, norm), nn.Identity()
        elif isinstance(module, Attention):
            module.position_bias = FixedBias(module.position_bias(module.attention_biases))
            module.fused = fused_attention
        elif isinstance(module, Stage):
            match module.convTrans, module.norm:
                case nn.ConvTranspose2d() as upsampling, nn.BatchNorm2d() as norm:
                    module.convTrans = fold_upsampling_norm(upsampling, norm)
                    module.norm = nn.Identity()
    return model.requires_grad_(False)
