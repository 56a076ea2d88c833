"""What a model is asked to learn from a batch: the folders' classes, or its teachers' outputs."""

from abc import ABC, abstractmethod
from argparse import Namespace
from collections.abc import Sequence

import torch
from timm.data import Mixup
from torch import Tensor, nn
from torch.nn import functional

from ..network import SBCFormer
from ..variants import INPUT_SIDE
from . import TrainingError
from .teachers import Teacher, resized


def mixer(options: Namespace, classes: int) -> Mixup:
    mixup = Mixup(
        options.mixup, options.cutmix, label_smoothing=options.smoothing, num_classes=classes
    )
    mixup.mixup_enabled = options.mixup > 0 or options.cutmix > 0
    return mixup


class Lesson(nn.Module, ABC):
    """Its parameters are all that is trained, and calling it gives the loss."""

    model: SBCFormer
    mixup: Mixup  # Mixes a batch's crops, and makes their targets.

    def crop_side(self, side: int) -> int:
        """How large the crops must be when the model sees them at `side`."""
        return side

    @abstractmethod
    def forward(self, crops: Tensor, targets: Tensor, side: int) -> Tensor: ...

    @abstractmethod
    def right_answers(self, crops: Tensor, classes: Tensor) -> Tensor: ...


class Labels(Lesson):
    def __init__(self, model: SBCFormer, options: Namespace) -> None:
        super().__init__()
        self.model, self.mixup = model, mixer(options, model.head.out_features)

    def forward(self, crops: Tensor, targets: Tensor, side: int) -> Tensor:
        return functional.cross_entropy(self.model(crops).float(), targets)

    def right_answers(self, crops: Tensor, classes: Tensor) -> Tensor:
        return classes


def classes_taught(teachers: Sequence[Teacher], device: torch.device) -> tuple[int, list[str]]:
    """How many classes the first teacher has, and their names if it has any."""
    logits, _ = teachers[0](torch.zeros(1, 3, INPUT_SIDE, INPUT_SIDE, device=device), INPUT_SIDE)
    if logits is None or logits.shape[1] < 2:
        raise TrainingError("the first --teacher must have classes; one without can come second")
    return logits.shape[1], list(teachers[0].labels)


class Distillation(Lesson):
    """The first teacher's probabilities, and each teacher's last map through a linear layer."""

    def __init__(self, model: SBCFormer, teachers: Sequence[Teacher], options: Namespace) -> None:
        super().__init__()
        self.model, self.options, self.mixup = model, options, mixer(options, 1)
        self.teachers = tuple(teachers)  # Not as modules: they are neither trained nor saved.
        blank = torch.zeros(1, 3, INPUT_SIDE, INPUT_SIDE, device=model.head.weight.device)
        self.projections = nn.ModuleList(
            nn.Linear(model.head.in_features, teacher(blank, INPUT_SIDE)[1].shape[1])
            for teacher in teachers
        )

    def crop_side(self, side: int) -> int:
        return max(side, self.options.teacher_size)

    def forward(self, crops: Tensor, targets: Tensor, side: int) -> Tensor:
        taught = [teacher(crops, crops.shape[-1]) for teacher in self.teachers]
        last_map = self.model.last_map(resized(crops, side))

        heat = self.options.temperature
        ours, theirs = (
            (logits.float() / heat).log_softmax(1)
            for logits in (self.model.logits_of(last_map), taught[0][0])
        )
        loss = heat**2 * functional.kl_div(ours, theirs, reduction="batchmean", log_target=True)
        for projection, (_, wanted) in zip(self.projections, taught, strict=True):
            # Each channel is standardised, so that a few large ones do not take all of the loss.
            wanted = functional.adaptive_avg_pool2d(wanted.float(), last_map.shape[-1])
            wanted = functional.batch_norm(wanted, None, None, training=True, eps=1e-3)
            found = projection(last_map.permute(0, 2, 3, 1)).float()
            error = functional.mse_loss(found, wanted.permute(0, 2, 3, 1))
            loss = loss + self.options.map_weight * error
        return loss

    def right_answers(self, crops: Tensor, classes: Tensor) -> Tensor:
        return self.teachers[0](crops, INPUT_SIDE)[0].argmax(1)
