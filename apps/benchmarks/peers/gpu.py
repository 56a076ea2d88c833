"""Checks the CUDA target against the golden logits, then times it beside PyTorch."""

import logging

import torch

from .checks import TOLERANCE
from .driver import require_driver
from .field import Field
from .options import add_variants, make_parser, parse
from .ours import Ours
from .race import Contender, race
from .report import Page, describe_cpu, results_table
from .worker import Setting

TRIAL_RUNS = 60

METHOD = f"""\
Batch 1, from the input in host memory to the logits in host memory, in fp32 with TF32 off. Every
contender's logits are within {TOLERANCE:.0e} of the golden ones. PyTorch runs in inference mode
with `cudnn.benchmark` and folded batch norms; its input is already pinned, and its CUDA graph
includes both copies. `torch.compile` uses Inductor with frozen weights, without `max-autotune`.
Each PyTorch row is the fastest of several settings in a short trial."""


def setting(description: str, **options: bool) -> Setting:
    return Setting("pytorch_cuda", description, options)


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


def main() -> None:
    parser = make_parser("peers.gpu", __doc__, preset="gpu")
    add_variants(parser)
    parser.add_argument("--eager-only", action="store_true", help="skip the slow compilations")
    parser.add_argument(
        "--load-seconds", type=float, default=220, help="drop settings that compile for longer"
    )
    options = parse(parser)
    if torch.version.cuda:
        require_driver(int(torch.version.cuda.split(".")[0]))
    if not torch.cuda.is_available():
        raise SystemExit("PyTorch finds no CUDA device.")

    ours = {variant: Ours(options.binary, variant, "cuda", 1) for variant in options.variants}
    for variant, engine in ours.items():
        logging.info("%s on CUDA is within %.1e of the golden logits", variant, engine.error)

    page = Page()
    page.add(
        "# GPU latency beside PyTorch",
        f"Measured by `./run peers-gpu` on one {torch.cuda.get_device_name()} "
        f"with PyTorch {torch.__version__}. Host: {describe_cpu()}.",
        METHOD,
    )
    peers = list(PEERS.items())[: 1 if options.eager_only else None]
    with Field() as field:
        entrants = {
            variant: [field.enter(name, settings, variant, 1, {}) for name, settings in peers]
            for variant in ours
        }
        field.choose_settings(TRIAL_RUNS, options.load_seconds)
        for variant, engine in ours.items():
            contenders: list[Contender] = [engine, *entrants[variant]]
            results = race(dict.fromkeys(contenders, options.runs), options.rounds)
            page.add(f"## {variant}", results_table(list(results.values())))
    if options.docs:
        page.save("gpu.md")


if __name__ == "__main__":
    main()
