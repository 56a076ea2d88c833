"""The classifier and its results."""

import os
import warnings
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _inputs
from ._inputs import Input, Order
from ._native import Context, Model, default_model_file

_Result = TypeVar("_Result")


@dataclass(frozen=True, slots=True)
class Guess:
    index: int
    label: str
    probability: float


@dataclass(frozen=True, slots=True, eq=False)
class Features:
    """All that one run computes. The maps are (side, side, channels), of side 28, 14 and 7."""

    logits: NDArray[np.float32]
    embedding: NDArray[np.float32]
    stage_maps: tuple[NDArray[np.float32], ...]


class Classifier:
    """A loaded model. Threads may share it, and it survives fork and pickling.

    `model` defaults to $SBCFORMER_MODEL, else to what `sbcformer convert --default` installed,
    else to the starter, which knows only 17 plant classes.
    `threads` is for each call, and defaults to every core that the process may use.
    `profile` defaults to $SBCFORMER_PROFILE, else what `sbcformer tune` saved; "none" uses none.

    An image is a path, encoded bytes, a Pillow image, a uint8 NumPy array whose colours are in
    `order`, or `Normalized`.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        threads: int | None = None,
        precision: Literal["fp32", "int8"] = "fp32",
        target: str = "auto",
        *,
        profile: str | os.PathLike[str] | None = None,
    ) -> None:
        if precision not in ("fp32", "int8"):
            raise ValueError(f"precision must be 'fp32' or 'int8', not {precision!r}")
        if threads is not None and threads < 1:
            raise ValueError(f"threads must be None or at least 1, not {threads}")
        self.file = (default_model_file() if model is None else Path(model)).absolute()
        self._profile = profile if not profile or profile == "none" else Path(profile).absolute()
        self._arguments = (self.file, threads, precision, target)
        self._model = Model(self.file, target, precision == "int8", self._profile or "")
        if warning := self._model.warning():
            warnings.warn(warning, RuntimeWarning, stacklevel=2)

        context = Context(self._model, threads or 0)
        # Each call in progress has a context to itself. With no lock, a fork cannot inherit one
        # that is held.
        self._idle = deque([context], maxlen=os.cpu_count())
        self.labels = tuple(self._model.labels())
        self.variant = self._model.variant()
        self.target = self._model.target()
        self.precision = precision
        self.threads = context.threads()

    def classify(self, image: Input, top: int = 5, *, order: Order = "rgb") -> list[Guess]:
        """The likeliest classes, at most `top`, likeliest first."""
        if top < 1:
            raise ValueError(f"top must be at least 1, not {top}")
        pairs = self._run(image, order, lambda context: context.top(min(top, len(self.labels))))
        return [Guess(index, self.labels[index], probability) for index, probability in pairs]

    def logits(self, image: Input, *, order: Order = "rgb") -> NDArray[np.float32]:
        """One for each of `labels`."""
        return _floats(self._run(image, order, Context.logits))

    def embedding(self, image: Input, *, order: Order = "rgb") -> NDArray[np.float32]:
        """What the head takes."""
        return _floats(self._run(image, order, Context.embedding))

    def features(self, image: Input, *, order: Order = "rgb") -> Features:
        """The logits, the embedding and the three stage maps."""
        return self._run(image, order, _features, stage_maps=True)

    def __repr__(self) -> str:
        return (
            f"<sbcformer.Classifier {self.file.name!r}: {self.variant}, {len(self.labels)} classes,"
            f" {self.target}, {self.precision}, threads={self.threads}>"
        )

    def __getstate__(self) -> dict[str, Any]:
        """A pickle names the model's file, and unpickling loads it again."""
        return {key: value for key, value in vars(self).items() if key not in ("_model", "_idle")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        Classifier.__init__(self, *self._arguments, profile=self._profile)

    def _run(
        self,
        image: Input,
        order: Order,
        read: Callable[[Context], _Result],
        stage_maps: bool = False,
    ) -> _Result:
        try:
            context = self._idle.pop()
        except IndexError:
            context = Context(self._model, self.threads)
        try:
            context.keep_stage_maps(stage_maps)
            _inputs.run(context, image, order)
            return read(context)
        finally:
            self._idle.append(context)


def _floats(values: bytearray) -> NDArray[np.float32]:
    return np.frombuffer(values, np.float32)


def _features(context: Context) -> Features:
    maps = (context.stage_map(stage) for stage in range(3))
    return Features(
        _floats(context.logits()),
        _floats(context.embedding()),
        tuple(_floats(values).reshape(side, side, -1) for values, side in maps),
    )
