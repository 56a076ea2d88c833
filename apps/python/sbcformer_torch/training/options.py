"""The command line. Its defaults are the paper's recipe."""

import argparse
import math
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from ..variants import VARIANTS

# A teacher's answers need no regularising, and they are dear, so each step must count.
WITH_A_TEACHER = {"batch": 64, "optimizer": "muon", "learning_rate": 3e-3, "drop_path": 0.0}
WITH_A_TEACHER |= {"augment": "none", "mixup": 0.0, "cutmix": 0.0, "erasing": 0.0}
WITH_A_TEACHER |= {"stages": "128:0.8", "smallest_crop": 0.2}


def bounded(kind: type[float], least: float, below: float = math.inf) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= kind(text) < below:
            limit = f" and below {below}" if below < math.inf else ""
            raise argparse.ArgumentTypeError(f"must be at least {least}{limit}, not {text}")
        return kind(text)

    return number


def stages(text: str) -> list[tuple[int, float]]:
    """Such as 96:0.3,160:0.5."""
    found = [
        (int(side), float(share)) for side, share in (s.split(":") for s in text.split(",") if s)
    ]
    if not all(side in range(64, 1281, 32) and share > 0 for side, share in found):
        raise argparse.ArgumentTypeError(
            "sides are multiples of 32 from 64 to 1280, with a share each"
        )
    if sum(share for _, share in found) >= 1:
        raise argparse.ArgumentTypeError("the shares must leave a part of the run for 224")
    return found


def parse_options(arguments: Sequence[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "./run train",
        description="Trains SBCFormer. To resume after an interruption, repeat the command.",
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
        allow_abbrev=False,
    )
    count, whole = bounded(int, 1), bounded(int, 0, 2**31)
    amount, share = bounded(float, 0), bounded(float, 0, 1)

    add = parser.add_argument
    add("folder", type=Path, help="photos, one subfolder a class unless there is a teacher")
    add("--output", type=Path, default="trained.safetensors", help="the model file to write")
    add("--fp16", action="store_true", help="halve that file")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--model", type=Path, help="fine-tune this safetensors or .pth file")
    add("--variant", choices=VARIANTS, default="XS", help="or train this one from scratch")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--hold-out", type=share, default=0.1, help="the share of each class kept for measuring")
    add("--validation", type=Path, help="or measure on this folder")

    changes = ", ".join(f"--{k.replace('_', '-')} {v}" for k, v in WITH_A_TEACHER.items())
    add = parser.add_argument_group(
        "distillation", f"A teacher changes some defaults: {changes}."
    ).add_argument
    add(
        "--teacher",
        action="append",
        default=[],
        help="learn from this timm or Hugging Face model, or SBCFormer file, and from no labels",
    )
    add(
        "--teacher-size",
        type=int,
        choices=range(64, 1281, 32),
        metavar="SIDE",
        default=192,
        help="the least side that it sees",
    )
    add("--temperature", type=bounded(float, 0.1), default=1.0, help="of both models' logits")
    add("--map-weight", type=amount, default=2.0, help="of the loss on each teacher's last map")

    recipe = parser.add_argument_group("recipe")
    add = recipe.add_mutually_exclusive_group().add_argument
    add("--epochs", type=count, default=300, help="passes over the photos")
    add("--hours", type=bounded(float, 1e-4), help="or train for this long, over all resumptions")
    add = recipe.add_argument
    add(
        "--stages",
        type=stages,
        default="",
        metavar="SIDE:SHARE,...",
        help="smaller crops for the first shares of the run",
    )
    add("--batch", type=bounded(int, 2), default=200, help="photos a step, over all processes")
    add("--optimizer", choices=["adamw", "muon"], default="adamw", help="timm's")
    add("--learning-rate", type=amount, default=2.5e-4, help="at its peak")
    add("--final-learning-rate", type=amount, default=1e-5, help="where the cosine ends")
    add("--warmup-epochs", type=amount, default=5, help="cut to a tenth of --epochs at most")
    add("--weight-decay", type=amount, default=0.05, help="not on biases or norms")
    add("--clip", type=amount, default=5, help="the largest gradient norm; 0 for any")
    add("--drop-path", type=share, default=0.1, help="stochastic depth of the last block")
    add("--smoothing", type=share, default=0.1, help="label smoothing")
    add("--smallest-crop", type=share, default=0.08, help="as a share of the photo's area")
    add("--augment", default="rand-m9-mstd0.5-inc1", help="a policy of timm's, or 'none'")
    add("--mixup", type=amount, default=0.8, help="alpha; 0 for none")
    add("--cutmix", type=amount, default=1.0, help="alpha; 0 for none")
    add("--erasing", type=share, default=0.25, help="the chance of random erasing")
    add("--grey", type=share, default=0.0, help="the chance that a crop loses its colour")
    add("--seed", type=whole, default=0, help="of the weights, the order and the augmentation")

    add = parser.add_argument_group("machine").add_argument
    add("--bf16", action="store_true", help="mixed precision, for hardware with bfloat16")
    add("--processes", type=count, default=1, help="run this many under torchrun, one a GPU")
    workers = min(8, len(os.sched_getaffinity(0)) // 2)
    add("--workers", type=whole, default=workers, help="photo loaders for each process")
    add("--checkpoint-minutes", type=amount, default=10, help="the most work that a kill can lose")
    if parser.parse_args(arguments).teacher:
        parser.set_defaults(**WITH_A_TEACHER, hold_out=0)
        if parser.parse_args(arguments).hold_out:
            parser.error("with --teacher, only --validation FOLDER is measured on")
    return parser.parse_args(arguments)
