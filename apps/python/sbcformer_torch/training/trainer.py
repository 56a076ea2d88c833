"""The recipe: timm's optimizers and schedule around one loop."""

import time
from argparse import Namespace
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from timm.layers import DropPath
from timm.optim import create_optimizer_v2
from timm.scheduler import CosineLRScheduler
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader

from ..network import MAttn
from ..preprocessing import centre_crop
from ..variants import INPUT_SIDE
from . import TrainingError
from .batches import Batch, Batches, Order, finished, reseed
from .lessons import Lesson
from .photos import Crops, Photo
from .processes import PROCESSES, RANK, gather, say
from .speed import spread_by_product

# With --hours, the number of steps is not known.
WARMUP_SHARE = 0.03
SCHEDULE_PARTS = 1_000_000


class Trainer:
    def __init__(
        self, lesson: Lesson, labels: list[str], photos: Sequence[Photo], options: Namespace
    ) -> None:
        """`labels` are those of the photos, in the order of the model's classes."""
        self.lesson, self.model, self.labels, self.options = lesson, lesson.model, labels, options
        self.device = self.model.head.weight.device
        blocks = [module for module in self.model.modules() if isinstance(module, MAttn)]
        for index, block in enumerate(blocks):
            block.drop_path = DropPath(options.drop_path * index / (len(blocks) - 1))
        spread_by_product(self.model)
        self.shared_lesson = DistributedDataParallel(lesson) if PROCESSES > 1 else lesson
        self.batches = Batches(photos, labels, options)
        self.batches.augmentation(INPUT_SIDE)  # Refuses a bad policy now, and not in a loader.
        self.step, self.seconds = 0, 0.0
        self.unreadable: set[Photo] = set()

        self.optimizer = create_optimizer_v2(
            lesson, options.optimizer, options.learning_rate, options.weight_decay
        )
        self.steps = options.epochs * self.batches.steps_in_epoch
        warmup = int(min(options.warmup_epochs * self.batches.steps_in_epoch, self.steps / 10))
        if options.hours:
            self.steps, warmup = SCHEDULE_PARTS, int(WARMUP_SHARE * SCHEDULE_PARTS)
        self.schedule = CosineLRScheduler(
            self.optimizer,
            t_initial=self.steps - warmup,
            lr_min=min(options.final_learning_rate, options.learning_rate),
            warmup_t=warmup,
            warmup_lr_init=min(1e-6, options.learning_rate),
            warmup_prefix=True,
            t_in_epochs=False,
        )

    def progress(self, step: int | None = None) -> float:
        """From 0 to 1, now or at a step that is soon to come."""
        if self.options.hours:
            return self.seconds / 3600 / self.options.hours
        return (self.step if step is None else step) / self.steps

    def side_at(self, progress: float) -> int:
        for side, share in self.options.stages:
            if (progress := progress - share) < 0:
                return side
        return INPUT_SIDE

    def orders(self) -> Iterator[Order]:
        for step, indices in enumerate(self.batches.indices_from(self.step), self.step):
            if self.progress(step) >= 1:
                return
            side = self.side_at(self.progress(step))
            yield Order(step, indices, side, self.lesson.crop_side(side))

    def train(self) -> Iterator[float]:
        """Gives the loss after each step, until the run is over. Time in between does not count."""
        workers = self.options.workers
        began = time.monotonic()
        for batch in DataLoader(self.batches, None, sampler=self.orders(), num_workers=workers):
            if self.progress() >= 1:
                return
            loss = self.learn(batch)
            # The processes must agree on when the time is up.
            findings = gather((loss, time.monotonic() - began, batch.unreadable))
            self.step, self.seconds = self.step + 1, self.seconds + findings[0][1]
            for _, _, unreadable in findings:
                self.name_once(unreadable)
            yield float(np.mean([finding[0] for finding in findings]))
            began = time.monotonic()

    def name_once(self, unreadable: dict[int, str]) -> None:
        for index, cause in unreadable.items():
            if (photo := self.batches.photos[index]) not in self.unreadable:
                say(f"skipping {photo.path}: {cause}")
                self.unreadable.add(photo)

    def learn(self, batch: Batch) -> float:
        if len(batch.crops) == 0:
            raise TrainingError(f"none of the photos can be read: {min(batch.unreadable.values())}")
        reseed(self.options.seed, self.step, 1)
        self.schedule.step_update(round(self.progress() * self.steps))
        self.shared_lesson.train()
        crops = finished(batch.crops.to(self.device), self.options)
        crops, targets = self.lesson.mixup(crops, batch.classes.to(self.device))
        crops = crops.contiguous(memory_format=torch.channels_last)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.options.bf16):
            loss = self.shared_lesson(crops, targets, batch.side)
        self.optimizer.zero_grad()
        loss.backward()
        norm = torch.nn.utils.clip_grad_norm_(self.lesson.parameters(), self.options.clip or np.inf)
        if not norm.isfinite():
            raise TrainingError("training diverged; try a lower --learning-rate")
        self.optimizer.step()
        return loss.item()

    @torch.no_grad()
    def count_right(self, photos: Sequence[Photo]) -> int:
        """In fp32 and on the engine's crops, so that `sbcformer eval` counts the same."""
        if PROCESSES > 1:  # Batch norm's statistics differ, and the first process's get written.
            for buffer in self.model.buffers():
                torch.distributed.broadcast(buffer, 0)
        self.model.eval()
        dataset = Crops(photos[RANK::PROCESSES], self.labels, centre_crop)
        right = 0
        for batch in DataLoader(dataset, self.batches.size, num_workers=self.options.workers):
            crops, classes = (each.to(self.device) for each in batch)
            wanted = self.lesson.right_answers(crops, classes)
            right += int((self.model(crops).argmax(1) == wanted).sum())
        return sum(gather(right))
