"""Writes the files beside it with PyTorch, which the tests that read them do not need.

Each holds a tiny stand-in for the network, whose three weights count from zero in row-major order.
It needs the PyTorch of requirements/peers.txt, since 2.16 cannot write TorchScript.
"""

import argparse
import collections
import copy
import io
import pathlib
import zipfile

import numpy as np
import torch
from torch import nn

HERE = pathlib.Path(__file__).parent
TELLTALE = "merging_blocks.1.conv.weight"


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(3, 2, 2, bias=False)
        self.norm = nn.BatchNorm2d(2)

    def forward(self, x):
        return self.norm(self.conv(x))


class Tiny(nn.Module):
    def __init__(self, first=0):
        super().__init__()
        self.merging_blocks = nn.Sequential(nn.Identity(), Block())
        self.again = self.merging_blocks[1]
        self.head = nn.Linear(2, 3)
        for weight in (self.again.conv.weight, self.head.weight, self.head.bias):
            weight.data = torch.arange(first, first + weight.numel()).view(weight.shape).float()
        self.eval()

    def forward(self, x):
        return self.head(self.merging_blocks(x).mean((2, 3)))


def foreign_objects():
    loop = []
    loop.append({"loop": loop})
    return {
        "args": argparse.Namespace(lr=2.5e-4, output=pathlib.PurePosixPath("out"), name="雏菊"),
        "acc": np.float64(80.0),
        "history": np.arange(3.0),
        "seeds": [-1, 300, 70000, -(2**40), 2**100, True, None, b"\xff", bytearray(b"x")],
        "kinds": ({1}, frozenset([2]), collections.deque([3]), collections.Counter("ab"), 1j),
        "torch": [torch.float16, torch.device("cpu"), torch.Size([1]), torch.eye(2).to_sparse()],
        "loop": loop,
        "function": print,
    }


def training_checkpoint():
    model = Tiny()
    optimizer = torch.optim.AdamW(copy.deepcopy(model).parameters())
    for weight in optimizer.param_groups[0]["params"][:1]:
        weight.grad = torch.ones_like(weight)
    optimizer.step()
    return {"model": model.state_dict(), "optimizer": optimizer.state_dict(), **foreign_objects()}


def views_of_one_storage():
    flat = torch.cat([torch.full([5], torch.nan), torch.arange(24.0)])
    transposed = torch.arange(6.0).view(3, 2).T.contiguous().T
    spaced = torch.tensor([torch.nan, 0, torch.nan, 1, torch.nan, 2])[1::2]
    return {
        TELLTALE: flat[5:].view(2, 3, 2, 2),
        "unused": flat[:5],
        "head.weight": transposed,
        "head.bias": spaced,
    }


def parameters_with_attributes():
    tensors = dict(Tiny().named_parameters())
    tensors[TELLTALE].note = "kept"
    tensors["head.bias"] = torch.arange(3.0)
    tensors["head.bias"].note = "kept"
    return tensors


def save(name, value, **options):
    torch.save(value, HERE / f"{name}.pth", **options)


def zip_again(name, folder, compression):
    saved = io.BytesIO()
    torch.save(views_of_one_storage(), saved)
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(HERE / f"{name}.pth", "w") as new:
        for entry in reversed(old.namelist()):
            info = zipfile.ZipInfo(folder + entry.partition("/")[2])
            info.compress_type = compression
            new.writestr(info, old.read(entry))


def main():
    weights = Tiny().state_dict()
    for protocol in (1, 2, 5):
        save(f"good-protocol-{protocol}", training_checkpoint(), pickle_protocol=protocol)
    for dtype in ("float16", "bfloat16", "float64"):
        model = Tiny().to(getattr(torch, dtype), memory_format=torch.channels_last)
        save(f"good-{dtype}-channels-last", model.state_dict())
    save("good-wrapped", {"state_dict": torch.compile(nn.DataParallel(Tiny())).state_dict()})
    save("good-average", {"model_ema": Tiny(first=100).state_dict(), "net": weights})
    save("good-module", nn.DataParallel(Tiny()))
    save("good-views", views_of_one_storage())
    save("good-parameters", parameters_with_attributes())
    zip_again("good-deflated", "", zipfile.ZIP_DEFLATED)
    zip_again("good-nested", "one/two/", zipfile.ZIP_STORED)

    # Without code/, where TorchScript records the paths of its sources.
    for name, script in (
        ("good-torchscript", torch.jit.script(Tiny())),
        ("bad-frozen", torch.jit.freeze(torch.jit.script(Tiny()))),
    ):
        with (
            zipfile.ZipFile(io.BytesIO(script.save_to_buffer())) as old,
            zipfile.ZipFile(HERE / f"{name}.pth", "w") as new,
        ):
            for info in old.infolist():
                if "/code/" not in info.filename:
                    new.writestr(info, old.read(info))

    save("bad-legacy", {"head.bias": weights["head.bias"]}, _use_new_zipfile_serialization=False)
    save("bad-two-networks", {"teacher": Tiny(first=100).state_dict(), "student": weights})
    save("bad-negated", {TELLTALE: weights[TELLTALE]._neg_view()})
    save("bad-integers", {TELLTALE: weights[TELLTALE].long()})
    save("bad-meta", {TELLTALE: weights[TELLTALE].to("meta")})
    zipfile.ZIP64_LIMIT = 0
    zip_again("zip64-entries", "", zipfile.ZIP_STORED)


if __name__ == "__main__":
    main()
