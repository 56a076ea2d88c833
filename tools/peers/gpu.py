"""Checks the CUDA target against the golden logits, then times it beside PyTorch."""

import logging

import torch

from sbcformer_torch.variants import VARIANTS

from .driver import require_driver
from .field import Field
from .options import add_variants, make_parser, parse
from .ours import Ours
from .pages import publish
from .race import Contender, race
from .report import Record, result_rows
from .worker import Setting

TRIAL_RUNS = 60


def setting(description: str, **options: bool) -> Setting:
    return Setting("pytorch_cuda", description, options, lossy=options.get("fp16", False))


PEERS = {
    "PyTorch eager": [
        setting("NCHW"),
        setting("channels-last, fused attention", channels_last=True, fused_attention=True),
    ],
    "torch.compile with CUDA graphs": [
        setting("NCHW", compiled=True),
        setting("channels-last, 1x1 as products", compiled=True, channels_last=True),
        setting(
            "channels-last, 1x1 as products, fused attention",
            compiled=True,
            channels_last=True,
            fused_attention=True,
        ),
    ],
}
BEST_LAYOUT = {"compiled": True, "channels_last": True, "fused_attention": True}
# Each of the last two takes minutes of all cores to compile, and times kernels while it does.
SLOW_PEERS = {
    "torch.compile in fp16": {"fp16": True},
    "torch.compile with max-autotune": {"max_autotune": True},
    "torch.compile with max-autotune in fp16": {"max_autotune": True, "fp16": True},
}


def main() -> None:
    parser = make_parser("peers.gpu", __doc__, preset="gpu")
    add_variants(parser)
    parser.add_argument("--eager-only", action="store_true", help="skip the slow compilations")
    parser.add_argument(
        "--max-autotune",
        nargs="*",
        choices=list(VARIANTS),
        default=["B"],
        metavar="VARIANT",
        help="those that also race that mode and fp16 (default: B)",
    )
    parser.add_argument(
        "--load-seconds", type=float, default=600, help="drop settings that compile for longer"
    )
    options = parse(parser)
    if torch.version.cuda:
        require_driver(int(torch.version.cuda.split(".")[0]))
    if not torch.cuda.is_available():
        raise SystemExit("PyTorch finds no CUDA device.")

    ours = {variant: Ours(options.binary, variant, "cuda", 1) for variant in options.variants}
    for variant, engine in ours.items():
        logging.info("%s on CUDA is within %.1e of the golden logits", variant, engine.error)

    record = Record(device=torch.cuda.get_device_name(), pytorch=str(torch.__version__))
    peers = list(PEERS.items())[: 1 if options.eager_only else None]
    with Field() as field:
        entrants = {
            variant: [field.enter(name, settings, variant, 1) for name, settings in peers]
            for variant in ours
        }
        for variant in ours.keys() & (() if options.eager_only else options.max_autotune):
            for name, extra in SLOW_PEERS.items():
                settings = [setting("channels-last, fused attention", **BEST_LAYOUT, **extra)]
                entrants[variant].append(field.enter(name, settings, variant, 1))
        field.choose_settings(TRIAL_RUNS, options.load_seconds)
        for variant, engine in ours.items():
            contenders: list[Contender] = [engine, *entrants[variant]]
            results = race(dict.fromkeys(contenders, options.runs), options.rounds)
            record.add("times", result_rows(list(results.values())), variant=variant)
    if options.docs:
        publish(record, "gpu")


if __name__ == "__main__":
    main()
