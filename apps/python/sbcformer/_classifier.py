"""The classifier."""

from __future__ import annotations

import json
import os
import threading
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from . import _inputs
from ._inputs import Input, Inputs, Order
from ._jobs import Name, as_warnings, named, within
from ._native import Context, Error, Model, Precision, Tasks, Watching, default_model, read_labels
from ._results import Features, Guess, Guesses, Result
from ._threads import map_indices
from ._watch import Area, events_of, texts_of

_Answer = TypeVar("_Answer")


class Classifier:
    """A loaded model. Threads may share it, and it survives fork and pickling.

    `model` defaults to $SBCFORMER_MODEL, else to what `sbcformer convert --default` installed,
    else to the starter, a small model of ImageNet's 1000 classes.
    `threads` is for each call, and defaults to every core that the process may use.
    `profile` defaults to $SBCFORMER_PROFILE, else what `sbcformer tune` saved; "none" uses none.

    `labels` renames the classes: a list, or a file as for `sbcformer classify --labels`.

    An image is a path, an open binary file, encoded bytes, a Pillow image, a uint8 NumPy array
    whose colours are in `order`, or `Normalized`. A list, a tuple or a 4-dimensional array is a
    batch, and gets one result for each image.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        threads: int | None = None,
        precision: Literal["fp32", "int8"] = "fp32",
        target: str = "auto",
        *,
        profile: str | os.PathLike[str] | None = None,
        labels: Name | Sequence[str] | None = None,
    ) -> None:
        if precision not in Precision.__members__:
            raise ValueError(f"precision must be 'fp32' or 'int8', not {precision!r}")
        if threads is not None and threads < 1:
            raise ValueError(f"threads must be None or at least 1, not {threads}")
        file, self._caveat = default_model() if model is None else (Path(model), "")
        self.file = file.absolute()
        self._profile = profile if not profile or profile == "none" else Path(profile).absolute()
        self._arguments = (self.file, threads, precision, target)
        self._model = Model(self.file, target, Precision[precision], self._profile or "")
        self._version = _version_of(self.file)
        if warning := self._model.warning():
            warnings.warn(warning, RuntimeWarning, stacklevel=2)

        own = self._model.labels()
        self._renamed = [] if labels is None else _checked_labels(labels, len(own))
        self._tasks = Tasks(
            self._model, self.file, self._profile or "", threads or 0, self._renamed
        )
        context = Context(self._model, threads or 0)
        # Each call in progress has a context to itself. With no lock, a fork cannot inherit one
        # that is held. They are kept by their number of threads.
        self._idle = {
            count: deque[Context](maxlen=os.cpu_count()) for count in (1, context.threads())
        }
        self._idle[context.threads()].append(context)
        self.labels = tuple(self._renamed or own)
        self.variant = self._model.variant()
        self.target = self._model.target()
        self.precision = precision
        self.threads = context.threads()

    @overload
    def classify(self, image: Inputs, top: int = 5, *, order: Order = "rgb") -> list[Guesses]: ...
    @overload
    def classify(self, image: Input, top: int = 5, *, order: Order = "rgb") -> Guesses: ...
    def classify(self, image: Input | Inputs, top: int = 5, *, order: Order = "rgb") -> object:
        """The likeliest classes, at most `top`, likeliest first. The list has `unknown` too."""
        count = self._checked_top(top)
        return self._run(
            image, order, lambda context: self._guesses(context.top(count), context.unknown())
        )

    def logits(self, image: Input | Inputs, *, order: Order = "rgb") -> NDArray[np.float32]:
        """One for each of `labels`, and for a batch one such row for each image."""
        return self._vectors(image, order, Context.logits)

    def embedding(self, image: Input | Inputs, *, order: Order = "rgb") -> NDArray[np.float32]:
        """What the head takes."""
        return self._vectors(image, order, Context.embedding)

    @overload
    def features(self, image: Inputs, *, order: Order = "rgb") -> list[Features]: ...
    @overload
    def features(self, image: Input, *, order: Order = "rgb") -> Features: ...
    def features(self, image: Input | Inputs, *, order: Order = "rgb") -> object:
        """The logits, the embedding and the three stage maps."""
        return self._run(image, order, _features, stage_maps=True)

    def classify_folder(self, folder: Name, top: int = 5) -> list[Result]:
        """Each photo at any depth, as `sbcformer classify` does. A bad one gets an error."""
        with as_warnings() as messages:
            answers = self._tasks.classify(named(folder), self._checked_top(top), messages)
            path, _, error, _ = answers[0]
            if error and path == os.fspath(folder):  # It is missing, or has no images.
                raise Error(messages.pop())
        return [
            Result(path, self._guesses(pairs, unknown), error or None, None if error else unknown)
            for path, pairs, error, unknown in answers
        ]

    def sort(
        self,
        folder: Name,
        into: Name,
        *,
        link: bool = False,
        threshold: float = 0,
        report: Name | None = None,
    ) -> list[dict[str, Any]]:
        """Does what `sbcformer sort` does, and gives its rows."""
        page = "" if report is None else named(report)
        within("threshold", threshold, 0, 1)
        with as_warnings() as messages:
            rows = self._tasks.sort(named(folder), named(into), page, link, threshold, messages)
        return [
            json.loads(row) | {"input": path, "destination": destination or None}
            for row, path, destination in rows
        ]

    def watch(
        self,
        source: Name,
        *,
        only: str | Iterable[str] = (),
        threshold: float = 0,
        zones: Iterable[Area] = (),
        ignore: str | Iterable[str | Area] = (),
        save: Name | None = None,
        save_limit: float = 1000,
        program: Name | None = None,
        mqtt: str | None = None,
        name: str = "camera",
        fps: float = 10,
        source_fps: float | None = None,
        timeout: float | None = None,
    ) -> Generator[dict[str, Any], None, None]:
        """Yields the events of `sbcformer watch`. `only` is its --for, and `program` its --exec."""
        with as_warnings() as messages:
            watching = Watching(
                self._tasks,
                named(source),
                within("fps", fps, 0.01, 1000),
                0 if source_fps is None else within("source_fps", source_fps, 0.01, 1000),
                None if timeout is None else within("timeout", timeout, 0, 1e6),
                texts_of(only),
                texts_of(zones),
                texts_of(ignore),
                within("threshold", threshold, 0, 1),
                "" if save is None else named(save),
                within("save_limit", save_limit, 0.01, 1e9),
                "" if program is None else named(program),
                mqtt or "",
                name,
                messages,
            )
        return events_of(watching)

    def evaluate(self, folder: Name, *, report: Name | None = None) -> dict[str, Any]:
        """What `sbcformer eval --format json` prints. `report` is an HTML page to write."""
        if self.precision != "fp32":  # It is compared with the file in fp32.
            self._require_same_file()
        page = "" if report is None else named(report)
        with as_warnings() as messages:
            return json.loads(self._tasks.evaluate(named(folder), page, messages))

    def fit(self, folder: Name, output: Name) -> dict[str, Any]:
        """Writes a model for the subfolders' classes, and gives what `sbcformer fit` reports."""
        self._require_same_file()
        with as_warnings() as messages:
            messages += [self._caveat] if self._caveat else []
            return json.loads(self._tasks.fit(named(folder), named(output), messages))

    def __repr__(self) -> str:
        return (
            f"<sbcformer.Classifier {self.file.name!r}: {self.variant}, {len(self.labels)} classes,"
            f" {self.target}, {self.precision}, threads={self.threads}>"
        )

    def __getstate__(self) -> dict[str, Any]:
        """A pickle names the model's file, and unpickling loads it again."""
        native = "_model", "_tasks", "_idle"
        return {key: value for key, value in vars(self).items() if key not in native}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        labels = state.get("_renamed") or None
        Classifier.__init__(self, *self._arguments, profile=self._profile, labels=labels)
        self._caveat = state.get("_caveat", "")

    def _require_same_file(self) -> None:
        if _version_of(self.file) != self._version:
            raise Error(f"{str(self.file)!r} has changed since it was loaded; load it again")

    def _checked_top(self, top: int) -> int:
        if top < 1:
            raise ValueError(f"top must be at least 1, not {top}")
        return min(top, len(self.labels))

    def _guesses(self, pairs: list[tuple[int, float]], unknown: bool) -> Guesses:
        guesses = Guesses(Guess(index, self.labels[index], share) for index, share in pairs)
        guesses.unknown = unknown
        return guesses

    def _vectors(
        self, image: Input | Inputs, order: Order, read: Callable[[Context], bytearray]
    ) -> NDArray[np.float32]:
        found = self._run(image, order, read)
        if not isinstance(found, list):
            return _floats(found)
        if not found:  # Only a run shows how long a row is.
            return self._vectors([np.zeros((1, 1), np.uint8)], "rgb", read)[:0]
        return _floats(bytearray().join(found)).reshape(len(found), -1)

    def _run(
        self,
        image: Input | Inputs,
        order: Order,
        read: Callable[[Context], _Answer],
        stage_maps: bool = False,
    ) -> _Answer | list[_Answer]:
        def run_one(one: Any, threads: int) -> _Answer:
            try:
                context = self._idle[threads].pop()
            except IndexError:
                context = Context(self._model, threads)
            try:
                context.keep_stage_maps(stage_maps)
                _inputs.run(context, one, order)
                return read(context)
            finally:
                self._idle[threads].append(context)

        batch = _inputs.batch_of(image)
        if batch is None:
            return run_one(image, self.threads)
        # Whole images side by side beat splitting each one, once there are enough.
        side_by_side = 1 < self.threads <= 2 * len(batch) - 1
        reading = threading.Lock()  # The members of an archive share one file.

        def run_item(index: int) -> _Answer:
            try:
                with reading:
                    one = _inputs.in_memory(batch[index])
                return run_one(one, 1 if side_by_side else self.threads)
            except Exception as error:
                error.add_note(f"It is image {index} of the batch.")
                raise

        return map_indices(run_item, len(batch), self.threads if side_by_side else 1)


def _version_of(file: Path) -> tuple[int, ...]:
    with suppress(OSError):
        status = file.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns
    return ()


def _checked_labels(labels: Name | Sequence[str], classes: int) -> list[str]:
    if isinstance(labels, str | os.PathLike):
        return read_labels(named(labels), classes)
    if not isinstance(labels, Sequence | np.ndarray):  # A set or a dict has no order to trust.
        raise TypeError(f"labels must be a list or a file's name, not {type(labels).__name__}")
    if not all(isinstance(label, str) for label in labels):
        raise TypeError("each label must be a str")
    if len(labels) != classes:
        raise ValueError(f"there are {len(labels)} labels for {classes} classes")
    return list(map(str, labels))


def _floats(values: bytearray) -> NDArray[np.float32]:
    return np.frombuffer(values, np.float32)


def _features(context: Context) -> Features:
    maps = (context.stage_map(stage) for stage in range(3))
    return Features(
        _floats(context.logits()),
        _floats(context.embedding()),
        tuple(_floats(values).reshape(side, side, -1) for values, side in maps),
    )
