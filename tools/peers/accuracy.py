"""How often each mode names a labelled photo rightly, and as fp32 does."""

import json
import multiprocessing
import re
import subprocess
import tempfile
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from sbcformer_torch.preprocessing import load_crop

from .exports import trained_variant
from .paths import SAMPLE, TRAINED
from .report import Row, usable_cores
from .worker import Setting, log_output, reason_for

CALIBRATION_PHOTOS = 32


def answer_all(setting: Setting, crops_file: Path) -> list[int]:
    network = setting.load(trained_variant(), threads=1)
    return [int(np.argmax(network(np.array(crop))())) for crop in np.load(crops_file, "r")]


class LabelledPhotos:
    """A folder with one subfolder for each class that it covers."""

    def __init__(self, binary: Path, folder: Path) -> None:
        self.binary, self.folder = binary, folder.resolve()
        records = self._classify("fp32", "auto")
        self.paths = [Path(record["input"]) for record in records]
        self.fp32_answers = np.array([record["top"][0]["index"] for record in records])
        names = [path.relative_to(self.folder).parts[0] for path in self.paths]
        with ThreadPoolExecutor(usable_cores()) as pool:
            classes = dict(zip(set(names), pool.map(self._class_of, set(names)), strict=True))
        self.classes = np.array([classes[name] for name in names])

    def calibration_photos(self) -> tuple[Path, ...]:
        count = min(CALIBRATION_PHOTOS, len(self.paths))
        return tuple(self.paths[i * len(self.paths) // count] for i in range(count))

    def score_ours(self) -> list[Row]:
        """In fp32, and on every int8 target that the processor can run."""
        modes = [("fp32", self._ask("info")[0]["default_target"])]
        targets = self._ask("info", "--precision", "int8")[0]["targets"]
        modes += [("int8", each["name"]) for each in targets if each["usable"] and not each["gpu"]]
        return [
            {"mode": ", ".join(mode)}
            | self._score([each["top"][0]["index"] for each in self._classify(*mode)])
            for mode in modes
        ]

    def score_peers(self, settings: Iterable[Setting]) -> list[Row]:
        with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(usable_cores()) as pool:
            crops_file = Path(scratch, "crops.npy")
            np.save(crops_file, [load_crop(path) for path in self.paths])
            return list(pool.map(lambda setting: self._score_peer(setting, crops_file), settings))

    def _score_peer(self, setting: Setting, crops_file: Path) -> Row:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), log_output) as process:
            try:
                return self._score(process.submit(answer_all, setting, crops_file).result())
            except Exception as error:  # Whatever a peer raises, or its crash.
                return {"failure": reason_for(error)}

    def _score(self, answers: list[int]) -> Row:
        wanted = {"top1": self.classes, "agreement": self.fp32_answers}
        return {key: round(float(np.mean(answers == wanted[key])), 3) for key in wanted}

    def _class_of(self, name: str) -> int:
        """Asks `eval`, which gives the number of a subfolder's class only in its report."""
        with tempfile.TemporaryDirectory() as scratch:
            subfolder, page = Path(scratch, "photos", name), Path(scratch, "report.html")
            subfolder.mkdir(parents=True)
            (subfolder / SAMPLE.name).symlink_to(SAMPLE)
            try:
                self._ask("eval", subfolder.parent, "--report", page, "--threads", "1")
            except SystemExit:
                raise SystemExit(f"{self.folder / name} names no class of {TRAINED.stem}") from None
            return int(re.findall(r"<small>#(\d+)", page.read_text())[0])

    def _classify(self, precision: str, target: str) -> list[dict[str, Any]]:
        return self._ask("classify", self.folder, "--precision", precision, "--target", target)

    def _ask(self, *arguments: str | Path) -> list[dict[str, Any]]:
        command = [self.binary, *arguments, "--model", TRAINED, "--format", "json"]
        try:
            return [json.loads(line) for line in subprocess.check_output(command).splitlines()]
        except (OSError, subprocess.CalledProcessError) as error:
            raise SystemExit(f"{self.binary} {arguments[0]}: {error}") from error
