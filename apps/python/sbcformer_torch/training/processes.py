"""This process's place among those that torchrun started, or alone."""

import os
import sys
from typing import TypeVar

import torch
from torch import distributed

from . import TrainingError

T = TypeVar("T")

RANK = int(os.environ.get("RANK", 0))
PROCESSES = int(os.environ.get("WORLD_SIZE", 1))


def join() -> torch.device:
    """Returns the device to train on."""
    device = torch.device("cpu")
    if torch.cuda.is_available():
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        if device.index >= torch.cuda.device_count():
            raise TrainingError("there are more processes than GPUs")
        torch.cuda.set_device(device)
    if PROCESSES > 1:
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    return device


def leave() -> None:
    if PROCESSES > 1:
        distributed.destroy_process_group()


def gather(value: T) -> list[T]:
    """Every process's value, by rank."""
    values = [value] * PROCESSES
    if PROCESSES > 1:
        distributed.all_gather_object(values, value)
    return values


def say(message: str, speaker: int = 0) -> None:
    """Once for all processes, and with no control codes from a file's name."""
    if speaker == RANK:
        sys.stderr.write("".join(c if c.isprintable() else ascii(c)[1:-1] for c in message) + "\n")
