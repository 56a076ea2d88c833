"""What makes a step on a CPU quicker without changing its result."""

from itertools import pairwise

import torch
from timm.layers import BatchNormAct2d
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

from ..network import SBCFormer


class Spreading(nn.ConvTranspose2d):
    """Depthwise and without overlap, so one product. oneDNN has only a slow kernel for it."""

    def forward(self, grid: Tensor, output_size: list[int] | None = None) -> Tensor:
        assert self.bias is not None
        pixels = grid.permute(0, 2, 3, 1)[:, :, None, :, None]
        taps = self.weight[:, 0].permute(1, 2, 0)[:, None].contiguous()
        spread = pixels * taps.to(grid.dtype) + self.bias.to(grid.dtype)
        return spread.flatten(3, 4).flatten(1, 2).permute(0, 3, 1, 2)


def spread_by_product(model: SBCFormer) -> None:
    for module in model.modules():
        if isinstance(module, nn.ConvTranspose2d):
            module.__class__ = Spreading
            # Laid out as its gradient is, or DistributedDataParallel warns.
            module.weight.data = module.weight.data.clone(memory_format=torch.contiguous_format)


def fold_batch_norms(model: nn.Module) -> None:
    """Takes each to follow the convolution declared before it. The caller must check that."""
    for parent in list(model.modules()):
        for (first, conv), (second, norm) in pairwise(list(parent.named_children())):
            is_norm = type(norm) in (nn.BatchNorm2d, BatchNormAct2d)
            if type(conv) is nn.Conv2d and is_norm and conv.out_channels == norm.num_features:
                setattr(parent, first, fuse_conv_bn_eval(conv, norm))
                setattr(parent, second, getattr(norm, "act", nn.Identity()))
