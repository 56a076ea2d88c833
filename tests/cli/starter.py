"""Changed copies of the starter model."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from command import STARTER
from safetensors.numpy import load_file, save_file


def starter_tensors() -> dict[str, np.ndarray]:
    return {name: values.astype(np.float32) for name, values in load_file(STARTER).items()}


def save_starter(folder: Path, changes: Mapping[str, np.ndarray | None], labels: str = "") -> Path:
    """Saves it as fp32. None removes a tensor."""
    tensors = {**starter_tensors(), **changes}
    kept = {name: values for name, values in tensors.items() if values is not None}
    file = folder / "changed.safetensors"
    save_file(kept, file, {"labels": labels} if labels else None)
    return file
