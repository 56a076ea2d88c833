"""Classifies an archive of any size over Dask, into one CSV file for each part of it.

find "$PWD/archive" -iname '*.jpg' -print0 | sort -z > list
python dask_archive.py list results --model my.safetensors
"""

import argparse
import csv
import hashlib
import os
import sys
from pathlib import Path

from dask.distributed import Client, get_worker

import sbcformer


def classify_part(paths: list[str], model: Path, output: Path) -> None:
    worker = get_worker()
    if not hasattr(worker, "classifier"):
        print("loading the model", file=sys.stderr)
        worker.classifier = sbcformer.Classifier(model, threads=1)
    draft = output.with_suffix(".part")
    with draft.open("w", newline="", errors="surrogateescape") as file:
        table = csv.writer(file)
        table.writerow(["input", "label", "probability", "unknown", "error"])
        for path in paths:
            try:
                top = worker.classifier.classify(path, top=1)
                table.writerow([path, top[0].label, top[0].probability, top.unknown, ""])
            except sbcformer.Error as error:
                table.writerow([path, "", "", "", error])
    draft.replace(output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("list", type=Path, help="the photos' paths, each ended by a zero byte")
    parser.add_argument("results", type=Path, help="a folder that all workers can write")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--part", type=int, default=2000, help="photos in each")
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    parser.add_argument("--scheduler", help="a cluster's address; give each worker one thread")
    options = parser.parse_args()

    listed = options.list.read_bytes()
    if not listed.endswith(b"\0"):
        parser.error("the list must end each path with a zero byte, as find -print0 does")
    paths = os.fsdecode(listed).split("\0")[:-1]
    model = sbcformer.Classifier(options.model).file
    job = f"{hashlib.sha256(listed + model.read_bytes()).hexdigest()}-{options.part}.job"
    options.results.mkdir(exist_ok=True)
    if any(other.name != job for other in options.results.glob("*.job")):
        parser.error("those results are of another list, model or --part; name a new folder")
    (options.results / job).touch()
    parts = {
        options.results.absolute() / f"{first:09}.csv": paths[first : first + options.part]
        for first in range(0, len(paths), options.part)
    }
    left = [output for output in parts if not output.exists()]
    here = {"n_workers": options.workers, "threads_per_worker": 1, "dashboard_address": None}
    with Client(options.scheduler, **({} if options.scheduler else here)) as client:
        client.gather([client.submit(classify_part, parts[each], model, each) for each in left])
    print(f"{len(left)} of {len(parts)} parts were left to do")


if __name__ == "__main__":
    main()
