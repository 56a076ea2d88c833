"""The recipe: timm's augmentation, optimizers and schedule around one loop."""

import math
import random
from argparse import Namespace
from collections.abc import Sequence
from itertools import cycle, islice

import numpy as np
import torch
from timm.data import Mixup, create_transform
from timm.layers import DropPath
from timm.optim import create_optimizer_v2
from timm.scheduler import CosineLRScheduler
from torch.nn import functional
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader, DistributedSampler
from tqdm import tqdm

from ..network import MAttn, SBCFormer
from ..preprocessing import centre_crop
from ..variants import INPUT_SIDE
from . import TrainingError
from .photos import Crops, Photo
from .processes import PROCESSES, RANK, gather


class Trainer:
    def __init__(
        self, model: SBCFormer, labels: list[str], photos: Sequence[Photo], options: Namespace
    ) -> None:
        self.model, self.labels, self.options = model, labels, options
        self.device = model.head.weight.device
        blocks = [module for module in model.modules() if isinstance(module, MAttn)]
        for index, block in enumerate(blocks):
            block.drop_path = DropPath(options.drop_path * index / (len(blocks) - 1))
        self.shared_model = DistributedDataParallel(model) if PROCESSES > 1 else model

        largest = options.batch // PROCESSES // 2 * 2  # Mixup pairs the photos of a batch.
        if largest == 0:
            raise TrainingError("--batch must give each process at least two photos")
        # Batches are evened out, so that few photos have to be repeated to fill the last.
        self.shuffle = DistributedSampler(photos, PROCESSES, RANK, seed=options.seed)
        batches = math.ceil(len(self.shuffle) / largest)
        self.batch = 2 * math.ceil(len(self.shuffle) / batches / 2)
        self.order = [0] * (batches * self.batch)
        self.loader = self.training_loader(photos)
        self.mixup = Mixup(
            options.mixup,
            options.cutmix,
            label_smoothing=options.smoothing,
            num_classes=len(labels),
        )
        self.mixup.mixup_enabled = options.mixup > 0 or options.cutmix > 0
        self.optimizer = create_optimizer_v2(
            model, options.optimizer, options.learning_rate, options.weight_decay
        )
        steps = options.epochs * len(self.loader)
        warmup = int(min(options.warmup_epochs * len(self.loader), steps / 10))
        self.schedule = CosineLRScheduler(
            self.optimizer,
            t_initial=steps - warmup,
            lr_min=min(options.final_learning_rate, options.learning_rate),
            warmup_t=warmup,
            warmup_lr_init=min(1e-6, options.learning_rate),
            warmup_prefix=True,
            t_in_epochs=False,
        )

    def training_loader(self, photos: Sequence[Photo]) -> DataLoader:
        options = self.options
        try:
            augment = create_transform(
                INPUT_SIDE,
                is_training=True,
                scale=(options.smallest_crop, 1),
                color_jitter=None,
                auto_augment=None if options.augment == "none" else options.augment,
                interpolation="bicubic",
                re_prob=options.erasing,
                re_mode="pixel",
            )
        except (AssertionError, ValueError, IndexError) as error:
            raise TrainingError(f"--augment: timm has no policy '{options.augment}'") from error
        crops = Crops(photos, self.labels, augment)
        return DataLoader(crops, self.batch, sampler=self.order, num_workers=options.workers)

    def reorder(self, epoch: int) -> None:
        self.shuffle.set_epoch(epoch)
        self.order[:] = islice(cycle(self.shuffle), len(self.order))

    def train_epoch(self, epoch: int) -> float:
        """Returns the mean loss. Each epoch has its own seed, so resuming changes nothing."""
        seed = int(np.random.SeedSequence([self.options.seed, epoch, RANK]).generate_state(1)[0])
        for reseed in random.seed, np.random.seed, torch.manual_seed:
            reseed(seed)
        self.reorder(epoch)
        self.shared_model.train()
        batches = tqdm(self.loader, f"epoch {epoch + 1}", leave=False, disable=RANK > 0 or None)
        losses = []
        for step, (crops, classes) in enumerate(batches, epoch * len(self.loader)):
            self.schedule.step_update(step)
            crops, targets = self.mixup(crops.to(self.device), classes.to(self.device))
            with torch.autocast(self.device.type, torch.bfloat16, enabled=self.options.bf16):
                logits = self.shared_model(crops.contiguous(memory_format=torch.channels_last))
            loss = functional.cross_entropy(logits.float(), targets)
            self.optimizer.zero_grad()
            loss.backward()
            norm = torch.nn.utils.clip_grad_norm_(
                self.model.parameters(), self.options.clip or np.inf
            )
            if not norm.isfinite():
                raise TrainingError("training diverged; try a lower --learning-rate")
            self.optimizer.step()
            losses.append(loss.item())
        return float(np.mean(gather(losses)))

    @torch.no_grad()
    def count_right(self, photos: Sequence[Photo]) -> int:
        """In fp32 and on the engine's crops, so that `sbcformer eval` counts the same."""
        if PROCESSES > 1:  # Batch norm's statistics differ, and the first process's get written.
            for buffer in self.model.buffers():
                torch.distributed.broadcast(buffer, 0)
        self.model.eval()
        crops = Crops(photos[RANK::PROCESSES], self.labels, centre_crop)
        right = 0
        for batch, classes in DataLoader(crops, self.batch, num_workers=self.options.workers):
            right += int((self.model(batch.to(self.device)).argmax(1).cpu() == classes).sum())
        return sum(gather(right))
