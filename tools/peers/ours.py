"""Our engine, driven through `sbcformer bench`."""

import json
import statistics
import subprocess
from pathlib import Path
from typing import Any

from .checks import BenchmarkError, golden_error

NAME = "sbcformer"
PEAK_SHARE = "peak_share"  # The key in the JSON of `bench`. GPU targets have no such figure.


class Ours:
    """Checks the logits when it is made, and again in every turn."""

    def __init__(
        self, binary: Path, variant: str, target: str, threads: int, precision: str = "fp32"
    ) -> None:
        self.variant = variant
        self.lossy = precision != "fp32"
        self.command = [str(binary), "bench", "--variant", variant, "--target", target]
        self.command += ["--precision", precision]
        self.command += ["--threads", str(threads), "--format", "json", "--logits"]
        self.error = 0.0
        self.reports: list[dict[str, Any]] = []
        self.time(1)
        self.reports.clear()

    def time(self, runs: int) -> list[float]:
        command = [*self.command, "--runs", str(runs)]
        try:
            # The engine's own messages pass through to standard error.
            report = json.loads(subprocess.check_output(command))
            self.error = max(self.error, golden_error(report["logits"], self.variant, self.lossy))
        except (OSError, subprocess.CalledProcessError, BenchmarkError) as error:
            raise SystemExit(f"{' '.join(command)}: {error}") from error
        self.reports.append(report)
        return report["times_ms"]

    def mode(self) -> str:
        return f"{self.reports[0]['precision']}, {self.reports[0]['target']}"

    def describe(self) -> str:
        text = self.mode()
        if shares := [report[PEAK_SHARE] for report in self.reports if report.get(PEAK_SHARE)]:
            text += f", {statistics.median(shares):.0%} of peak"
        return text
