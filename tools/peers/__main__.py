"""Times the engine beside other inference engines on the CPU, on the same weights."""

from argparse import Namespace
from itertools import product
from pathlib import Path

from .accuracy import LabelledPhotos
from .catalogue import PEERS
from .cpu import accuracy_rows, time_rows
from .isa import instruction_sets
from .modes import MODES
from .options import add_variants, make_parser, parse, positive
from .pages import publish, ratios
from .paths import TRAINED
from .report import Record, usable_cores

INT8_RUNS = 100


def parse_options() -> Namespace:
    parser = make_parser("peers", __doc__, preset="release")
    add_variants(parser)
    parser.add_argument("--peers", nargs="+", choices=list(PEERS), default=list(PEERS))
    parser.add_argument(
        "--modes",
        nargs="+",
        default=[""],
        metavar="TEXT",
        help="only the peers' modes that have one of these in their name",
    )
    parser.add_argument("--threads", nargs="+", type=positive, default=sorted({1, usable_cores()}))
    parser.add_argument(
        "--isa", nargs="+", choices=["native", "avx2"], help="avx2 holds every engine to it"
    )
    parser.add_argument(
        "--precision",
        choices=list(MODES),
        default="fp32",
        help="int8 also races the peers' bf16 and fp16",
    )
    parser.add_argument(
        "--photos",
        type=Path,
        metavar="FOLDER",
        help=f"int8 only: adds the accuracy of {TRAINED.stem} on a folder such as eval takes",
    )
    if parser.parse_args().precision == "int8":
        parser.set_defaults(runs=INT8_RUNS)
    options = parse(parser)
    if options.photos and options.precision != "int8":
        parser.error("--photos goes with --precision int8")
    modes = [mode for mode in MODES[options.precision] if mode.peer in options.peers]
    for text in options.modes:
        if not any(text in mode.description for mode in modes):
            parser.error(f"none of these peers has {text!r} in the name of a mode")
    options.modes = [each for each in modes if any(t in each.description for t in options.modes)]
    options.isa = instruction_sets(options.isa)
    return options


def main() -> None:
    options = parse_options()
    record = Record()
    if options.photos:
        photos = LabelledPhotos(options.binary, options.photos)
        record.facts["model"] = TRAINED.stem
        record.facts["photos"] = len(photos.paths)
        record.facts["calibration_photos"] = len(photos.calibration_photos())
        for isa in options.isa:
            record.add("accuracy", accuracy_rows(photos, isa, options.modes), isa=isa)
    for variant, threads, isa in product(options.variants, options.threads, options.isa):
        rows = time_rows(variant, threads, isa, options)
        record.add("times", rows, variant=variant, threads=threads, isa=isa)
    print(*ratios(record.lists["times"]), sep="\n\n")
    if options.docs:
        publish(record, "cpu" if options.precision == "fp32" else "int8")


if __name__ == "__main__":
    main()
