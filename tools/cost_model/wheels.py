"""Other engines' wheels for 64-bit Arm, unpacked for the emulated Python."""

import subprocess
import sys
import tempfile
from pathlib import Path

from cost_model.architectures import BUILD

FOLDER = BUILD / "cost_model"
PLATFORMS = ["manylinux2014", "manylinux_2_27", "manylinux_2_28"]


def unpacked(requirement: str) -> Path:
    """Takes NAME==VERSION, and returns the folder to import it from."""
    folder = FOLDER / requirement.replace("==", "-")
    if not folder.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=FOLDER) as scratch:
            command = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", requirement]
            command += ["--disable-pip-version-check", "--root-user-action=ignore"]
            command += [f"--platform={platform}_aarch64" for platform in PLATFORMS]
            subprocess.check_call([*command, "--python-version=3.11", f"--target={scratch}/wheel"])
            Path(scratch, "wheel").rename(folder)
    return folder
