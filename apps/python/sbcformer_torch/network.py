"""The network. Attribute names are the authors', since they are the keys of a checkpoint."""

from collections import OrderedDict
from collections.abc import Iterable
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from .variants import (
    GRID_SIDE,
    INPUT_SIDE,
    INVRES_BLOCKS,
    MIXER_BLOCKS,
    MIXER_EXPANSION,
    MLP_EXPANSION,
    POOLING_RATIOS,
    Variant,
)

LAYER_NORM_EPSILON = 1e-6
TOKENS = GRID_SIDE * GRID_SIDE
TOKEN_PIXELS = INPUT_SIDE // GRID_SIDE

Grid = tuple[int, int]  # The rows and columns of tokens.
USUAL_GRID = (GRID_SIDE, GRID_SIDE)


def named_sequence(**modules: nn.Module) -> nn.Sequential:
    return nn.Sequential(OrderedDict(modules))


def numbered_sequence(prefix: str, blocks: Iterable[nn.Module]) -> nn.Sequential:
    return named_sequence(**{f"{prefix}_{i}": block for i, block in enumerate(blocks)})


def conv_bn(
    inputs: int, outputs: int, side: int = 1, stride: int = 1, groups: int = 1, bn_name: str = "bn"
) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, side, stride, padding=side // 2, groups=groups, bias=False)
    return named_sequence(conv=conv, **{bn_name: nn.BatchNorm2d(outputs)})


def to_tokens(grid: Tensor) -> Tensor:
    """[batch, channel, rows, columns] to [batch, token, channel]."""
    return grid.permute(0, 2, 3, 1).flatten(1, 2)


def to_grid(tokens: Tensor, grid: Grid) -> Tensor:
    return torch.unflatten(tokens, 1, grid).permute(0, 3, 1, 2)


def stem(width: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs in (3, width // 4), (width // 4, width // 2), (width // 2, width):
        layers += [conv_bn(inputs, outputs, side=3, stride=2), nn.ReLU(inplace=True)]
    return named_sequence(stem=nn.Sequential(*layers))


class InvRes(nn.Module):
    def __init__(self, width: int, expansion: int) -> None:
        super().__init__()
        hidden = expansion * width
        self.pwconv1_bn = conv_bn(width, hidden)
        self.dwconv_bn = conv_bn(hidden, hidden, side=3, groups=hidden)
        self.pwconv2_bn = conv_bn(hidden, width)

    def forward(self, x: Tensor) -> Tensor:
        hidden = functional.gelu(self.pwconv1_bn(x))
        return x + self.pwconv2_bn(functional.gelu(self.dwconv_bn(hidden)))


def table_offsets(grid: Grid) -> Tensor:
    """The authors' table ends at a distance of 6. Tokens that are farther apart count as that."""
    token = torch.arange(grid[0] * grid[1])
    rows, columns = (
        (place[:, None] - place).abs().clamp(max=GRID_SIDE - 1)
        for place in (token // grid[1], token % grid[1])
    )
    return GRID_SIDE * rows + columns


class PositionBias(nn.Module):
    """Spreads each head's table of 49 offsets over all pairs of tokens."""

    offsets: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("offsets", table_offsets(USUAL_GRID), persistent=False)

    def forward(self, table: Tensor, grid: Grid = USUAL_GRID) -> Tensor:
        offsets = self.offsets if grid == USUAL_GRID else table_offsets(grid).to(table.device)
        return table[None, :, offsets]


class Attention(nn.Module):
    def __init__(self, width: int, heads: int, key_size: int) -> None:
        super().__init__()
        keys, values = heads * key_size, 2 * heads * key_size
        self.heads = heads
        self.scale = key_size**-0.5
        # PyTorch's fused kernel can be faster, but plain products export better.
        self.fused = False
        self.qkv_widths = [keys, keys, values]
        self.pwconv = nn.Conv2d(width, sum(self.qkv_widths), 1)
        self.dwconv = conv_bn(values, values, side=3, groups=values)
        self.attention_biases = nn.Parameter(torch.zeros(heads, TOKENS))
        self.position_bias: nn.Module = PositionBias()
        self.proj_out = nn.Linear(values, width)

    def to_heads(self, grid: Tensor) -> Tensor:
        return torch.unflatten(to_tokens(grid), 2, (self.heads, -1)).transpose(1, 2)

    def forward(self, tokens: Tensor, grid: Grid) -> Tensor:
        q, k, v = self.pwconv(to_grid(tokens, grid)).split(self.qkv_widths, dim=1)
        v = v + functional.gelu(self.dwconv(v))
        q, k, v = map(self.to_heads, (q, k, v))
        bias = self.position_bias(self.attention_biases, grid)
        if self.fused:
            attended = functional.scaled_dot_product_attention(q, k, v, bias)
        else:
            attended = (q @ k.transpose(2, 3) * self.scale + bias).softmax(dim=3) @ v
        return self.proj_out(attended.transpose(1, 2).flatten(2))


class MAttn(nn.Module):
    """Takes and returns tokens, so that a run of these blocks changes layout only at its ends."""

    def __init__(self, width: int, heads: int, key_size: int) -> None:
        super().__init__()
        hidden = MLP_EXPANSION * width
        self.norm1 = nn.LayerNorm(width, LAYER_NORM_EPSILON)
        self.attn = Attention(width, heads, key_size)
        self.norm2 = nn.LayerNorm(width, LAYER_NORM_EPSILON)
        self.mlp = named_sequence(
            fc1=nn.Linear(width, hidden), gelu=nn.GELU(), fc2=nn.Linear(hidden, width)
        )
        self.drop_path: nn.Module = nn.Identity()  # Training puts stochastic depth here.

    def forward(self, tokens: Tensor, grid: Grid) -> Tensor:
        tokens = tokens + self.drop_path(self.attn(self.norm1(tokens), grid))
        return tokens + self.drop_path(self.mlp(self.norm2(tokens)))


class Stage(nn.Module):
    def __init__(self, variant: Variant, index: int) -> None:
        super().__init__()
        width, heads, ratio = variant.widths[index], variant.heads[index], POOLING_RATIOS[index]
        self.invres_blocks = numbered_sequence(
            "InvRes", (InvRes(width, variant.expansion) for _ in range(INVRES_BLOCKS[index]))
        )
        self.mixer = numbered_sequence(
            "Mixer", (InvRes(width, MIXER_EXPANSION) for _ in range(MIXER_BLOCKS))
        )
        self.trans_blocks = numbered_sequence(
            "MAttn",
            (MAttn(width, heads, variant.key_size) for _ in range(variant.attention_blocks[index])),
        )
        self.pool: nn.Module = nn.Identity()
        self.convTrans: nn.Module = nn.Identity()
        self.norm: nn.Module = nn.Identity()
        if ratio > 1:
            self.pool = nn.AvgPool2d(ratio)
            self.convTrans = nn.ConvTranspose2d(width, width, ratio, stride=ratio, groups=width)
            self.norm = nn.BatchNorm2d(width)
        self.proj = conv_bn(width, width)
        self.proj_fuse = conv_bn(2 * width, width)

    def forward(self, x: Tensor, grid: Grid) -> Tensor:
        local = self.invres_blocks(x)
        tokens = to_tokens(self.mixer(self.pool(local)))
        for block in self.trans_blocks:
            tokens = block(tokens, grid)
        global_map = self.norm(self.convTrans(to_grid(tokens, grid)))
        gate = functional.hardsigmoid(self.proj(global_map))
        return self.proj_fuse(torch.cat([global_map, local * gate], dim=1))


class SBCFormer(nn.Module):
    """Maps normalised [batch, 3, height, width] crops to [batch, classes] logits.

    The sides are multiples of 32. The engine and the authors use 224.
    """

    def __init__(self, variant: Variant, classes: int = 1000) -> None:
        super().__init__()
        widths = variant.widths
        self.merging_blocks = nn.ModuleList([stem(widths[0])])
        for inputs, outputs in pairwise(widths):
            self.merging_blocks.append(conv_bn(inputs, outputs, side=3, stride=2, bn_name="norm"))
        self.sbcformer_blocks = nn.ModuleList(Stage(variant, i) for i in range(len(widths)))
        self.norm = nn.LayerNorm(widths[-1], LAYER_NORM_EPSILON)
        self.head = nn.Linear(widths[-1], classes)

    def last_map(self, x: Tensor) -> Tensor:
        """[batch, channel, height / 32, width / 32]."""
        height, width = map(int, x.shape[2:])  # Plain numbers, so that an export has fixed shapes.
        if height % TOKEN_PIXELS or width % TOKEN_PIXELS:
            raise ValueError(f"the sides must be multiples of {TOKEN_PIXELS}, not {width}x{height}")
        for merge, stage in zip(self.merging_blocks, self.sbcformer_blocks, strict=True):
            x = stage(merge(x), (height // TOKEN_PIXELS, width // TOKEN_PIXELS))
        return x

    def logits_of(self, last_map: Tensor) -> Tensor:
        return self.head(self.norm(last_map.mean(dim=(2, 3))))

    def forward(self, x: Tensor) -> Tensor:
        return self.logits_of(self.last_map(x))
