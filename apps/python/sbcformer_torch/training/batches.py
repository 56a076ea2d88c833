"""A step's photos and their augmentation follow from its number, so a run resumes at any step."""

import math
import random
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from timm.data import create_transform
from timm.data.random_erasing import RandomErasing
from torch import Tensor
from torch.utils.data import Dataset, DistributedSampler

from ..preprocessing import DEVIATION, MEAN
from . import TrainingError
from .photos import Photo, try_loading
from .processes import PROCESSES, RANK

LUMA = (0.299, 0.587, 0.114)  # JPEG's.
Cropping = Callable[[Image.Image], NDArray[np.uint8]]


class Order(NamedTuple):
    """What a loader is asked for."""

    step: int
    indices: list[int]
    side: int
    crop_side: int


class Batch(NamedTuple):
    crops: Tensor  # Bytes, which `finished` makes into the input.
    classes: Tensor
    side: int
    unreadable: dict[int, str]  # Why, by the photo's index.


def reseed(*numbers: int) -> None:
    seed = int(np.random.SeedSequence([*numbers, RANK]).generate_state(1)[0])
    for each in random.seed, np.random.seed, torch.manual_seed:
        each(seed)


@cache
def augmentation(side: int, policy: str, smallest_crop: float) -> Cropping:
    try:
        return create_transform(
            side,
            is_training=True,
            scale=(smallest_crop, 1),
            color_jitter=None,
            auto_augment=None if policy == "none" else policy,
            interpolation="bicubic",
            use_prefetcher=True,  # Leaves bytes.
        )
    except (AssertionError, ValueError, IndexError) as error:
        raise TrainingError(f"--augment: timm has no policy '{policy}'") from error


class Batches(Dataset):
    def __init__(self, photos: Sequence[Photo], labels: Sequence[str], options: Namespace) -> None:
        self.photos, self.options = photos, options
        self.classes = {label: index for index, label in enumerate(labels)}
        largest = options.batch // PROCESSES // 2 * 2  # Mixup pairs the photos of a batch.
        if largest == 0:
            raise TrainingError("--batch must give each process at least two photos")
        # Batches are evened out, so that few photos have to be repeated to fill the last.
        self.shuffle = DistributedSampler(photos, PROCESSES, RANK, seed=options.seed)
        self.steps_in_epoch = math.ceil(len(self.shuffle) / largest)
        self.size = 2 * math.ceil(len(self.shuffle) / self.steps_in_epoch / 2)

    def augmentation(self, side: int) -> Cropping:
        return augmentation(side, self.options.augment, self.options.smallest_crop)

    def indices_from(self, step: int) -> Iterator[list[int]]:
        """This process's photos for that step and for all later ones."""
        epoch, first = divmod(step, self.steps_in_epoch)
        while True:
            self.shuffle.set_epoch(epoch)
            order = list(islice(cycle(self.shuffle), self.steps_in_epoch * self.size))
            for start in range(first * self.size, len(order), self.size):
                yield order[start : start + self.size]
            epoch, first = epoch + 1, 0

    def __getitem__(self, order: Order) -> Batch:
        """A photo that cannot be read gives way to the next one."""
        reseed(self.options.seed, order.step, 0)
        crops, classes, unreadable = [], [], {}
        for index in order.indices:
            while isinstance(image := try_loading(self.photos[index].path), str):
                unreadable[index] = image
                if len(unreadable) == len(self.photos):
                    return Batch(torch.empty(0), torch.empty(0), order.side, unreadable)
                index = (index + 1) % len(self.photos)
            crops.append(self.augmentation(order.crop_side)(image))
            classes.append(self.classes[self.photos[index].label])
        stacked = torch.from_numpy(np.stack(crops))
        return Batch(stacked, torch.tensor(classes), order.side, unreadable)


def finished(crops: Tensor, options: Namespace) -> Tensor:
    """The rest of the augmentation, on the device: from a batch's bytes to the model's input."""
    luma, mean, deviation = (
        torch.tensor(each, device=crops.device).view(3, 1, 1) for each in (LUMA, MEAN, DEVIATION)
    )
    pixels = crops.contiguous(memory_format=torch.channels_last) / 255
    is_grey = torch.rand(len(crops), 1, 1, 1, device=crops.device) < options.grey
    pixels = torch.where(is_grey, (pixels * luma).sum(1, keepdim=True), pixels)
    erase = RandomErasing(options.erasing, mode="pixel", device=crops.device)
    return erase((pixels - mean) / deviation)
