"""One run from folder to model file, resumable at any step."""

import hashlib
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from itertools import product
from pathlib import Path
from statistics import fmean
from unicodedata import normalize

import torch
from torch import nn
from torch.utils.data import DataLoader
from tqdm import tqdm

from ..network import SBCFormer
from ..variants import VARIANTS
from . import TrainingError
from .lessons import Distillation, Labels, Lesson, classes_taught
from .model_files import read_model, refuse_other_kind, replacing, writable_target, write_model
from .photos import NO_LABEL, Looks, Photo, find_photos, inspect, split_by_scene
from .processes import PROCESSES, RANK, gather, join, leave, say
from .teachers import load_teacher
from .trainer import Trainer

# These may change when a run resumes. The photos stand in for their folders.
FREE_OPTIONS = {"folder", "validation", "model", "output", "fp16", "bf16", "processes", "workers"}
FREE_OPTIONS |= {"checkpoint_minutes"}


def readable_photos(
    folder: Path, options: Namespace, unreadable: list[Photo]
) -> dict[Photo, Looks]:
    """Decodes each one now, so that none can stop the run hours later."""
    lacking: list[Photo] = []
    photos = find_photos(folder, not options.teacher, lacking)
    mine = photos[RANK::PROCESSES]
    checks = DataLoader(mine, batch_size=None, num_workers=options.workers, collate_fn=inspect)
    findings = gather(list(tqdm(checks, "checking", leave=False, disable=RANK > 0 or None)))
    readable = {}
    for index, photo in enumerate(photos):
        finding = findings[index % PROCESSES][index // PROCESSES]
        if isinstance(finding, str):
            say(f"skipping {photo.path}: {finding}")
            lacking.append(photo)
        else:
            readable[photo] = finding
    unreadable += lacking
    if lost := {photo.label for photo in lacking} - {photo.label for photo in readable}:
        raise TrainingError(f"{folder / min(lost)}: none of this class's photos can be read")
    return readable


def choose_unlabelled(
    options: Namespace, unreadable: list[Photo]
) -> tuple[list[Photo], list[Photo]]:
    """These can be too many to decode first, and none of them is needed."""
    photos = find_photos(options.folder, False, unreadable)
    if not options.validation:
        return photos, []
    held_out = list(readable_photos(options.validation, options, unreadable))
    refuse_shared(photos, held_out)
    return photos, held_out


def refuse_shared(photos: Iterable[Photo], held_out: Iterable[Photo]) -> None:
    if shared := {p.path.resolve() for p in photos} & {p.path.resolve() for p in held_out}:
        raise TrainingError(f"{min(shared)}: --validation must not hold a photo that is trained on")


def choose_photos(options: Namespace) -> tuple[list[Photo], list[Photo], list[Photo]]:
    """Those to train on, those held out, and those that cannot be read."""
    unreadable: list[Photo] = []
    if options.teacher:
        return *choose_unlabelled(options, unreadable), unreadable
    photos = readable_photos(options.folder, options, unreadable)
    classes = {photo.label for photo in photos}
    if len(classes) < 2:
        raise TrainingError(f"{options.folder}: there must be at least two classes")
    if not options.validation:
        return *split_by_scene(photos, options.hold_out), unreadable
    held_out = readable_photos(options.validation, options, unreadable)
    if unknown := {photo.label for photo in held_out} - classes:
        raise TrainingError(f"{options.validation / min(unknown)}: not a class of {options.folder}")
    refuse_shared(photos, held_out)
    trained = {looks.digest for looks in photos.values()}
    unseen = [photo for photo, looks in held_out.items() if looks.digest not in trained]
    if not unseen:
        raise TrainingError(f"{options.validation}: each photo here is one that is trained on")
    if copies := len(held_out) - len(unseen):
        say(f"not measuring on {copies} in {options.validation} that are also trained on")
    return list(photos), unseen, unreadable


def fit_head(model: SBCFormer, known: list[str], classes: list[str]) -> list[str]:
    """Replaces the head unless it is for these classes. Returns the labels in its order."""
    numbers = [str(index) for index in range(model.head.out_features)]
    if not known and sorted(numbers) == sorted(classes):  # The engine's labels for such a model.
        if numbers != classes:
            say("the head's rows are taken by number (0, 1, 2, ...), not as text (0, 1, 10, ...)")
        return numbers
    known = [normalize("NFC", label) for label in known]
    if model.head.out_features == len(classes) and sorted(known or classes) == sorted(classes):
        return known or classes
    model.head = nn.Linear(model.head.in_features, len(classes))
    say(f"starting a new head for {len(classes)} classes")
    return classes


def run_identity(options: Namespace, photos: Sequence[Photo]) -> dict[str, str]:
    """What must stay the same for a run to resume."""
    identity = {
        "--" + name.replace("_", "-"): str(value)
        for name, value in vars(options).items()
        if name not in FREE_OPTIONS
    }
    names = [str(photo.path.relative_to(options.folder)) for photo in photos]
    identity["the photos"] = hashlib.sha256(ascii(names).encode()).hexdigest()
    if options.model:
        identity["--model"] = hashlib.sha256(options.model.read_bytes()).hexdigest()
    return identity


def save_checkpoint(trainer: Trainer, path: Path, identity: dict[str, str]) -> None:
    state = {"lesson": trainer.lesson.state_dict(), "optimizer": trainer.optimizer.state_dict()}
    # Epochs, since the number of processes, and so of steps in one, may change.
    done = {"epochs": trainer.step / trainer.batches.steps_in_epoch, "seconds": trainer.seconds}
    if RANK == 0:
        with replacing(path) as file:
            torch.save({"identity": identity, **done, **state}, file)


def resume(trainer: Trainer, path: Path, identity: dict[str, str]) -> None:
    if not path.exists():
        return
    remedy = "delete it to start again, or choose another --output"
    try:
        saved = torch.load(path, map_location="cpu", weights_only=True)
        changed = {name for name, _ in saved["identity"].items() ^ identity.items()}
    except Exception as error:
        raise TrainingError(f"{path}: cannot read this checkpoint; {remedy}") from error
    if changed:
        raise TrainingError(f"{path}: that run differs in {', '.join(sorted(changed))}; {remedy}")
    trainer.lesson.load_state_dict(saved["lesson"])
    trainer.optimizer.load_state_dict(saved["optimizer"])
    trainer.step = round(saved["epochs"] * trainer.batches.steps_in_epoch)
    trainer.seconds = saved["seconds"]
    say(f"resuming after epoch {saved['epochs']:.4g}")


def accuracy(trainer: Trainer, held_out: Sequence[Photo]) -> str:
    if not held_out:
        return "no photos held out"
    right = trainer.count_right(held_out)
    measure = "same top-1 as the teacher on" if trainer.options.teacher else "held-out top-1"
    return f"{measure} {right} of {len(held_out)} ({right / len(held_out):.1%})"


def prepare_lesson(
    options: Namespace,
    start: tuple[SBCFormer, list[str]] | None,
    classes: list[str],
    device: torch.device,
) -> tuple[Lesson, list[str]]:
    """With the labels of the model that it makes."""
    if not options.teacher:
        model, known = start or (SBCFormer(VARIANTS[options.variant], len(classes)), classes)
        labels = fit_head(model, known, classes)
        return Labels(model, options).to(device, memory_format=torch.channels_last), labels
    teachers = [
        load_teacher(name).to(device, memory_format=torch.channels_last) for name in options.teacher
    ]
    count, labels = classes_taught(teachers, device)
    model, known = start or (SBCFormer(VARIANTS[options.variant], count), labels)
    if model.head.out_features != count or (known and labels and known != labels):
        model.head = nn.Linear(model.head.in_features, count)
        say(f"starting a new head for {count} classes")
    lesson = Distillation(model.to(device), teachers, options)
    return lesson.to(device, memory_format=torch.channels_last), labels


def run_steps(trainer: Trainer, held_out: Sequence[Photo], save: Callable[[], None]) -> None:
    """Saves and reports after each epoch, or less often with --hours, and every few minutes."""
    options, steps_in_epoch = trainer.options, trainer.batches.steps_in_epoch
    losses, saved_at = [], trainer.seconds
    layout = "{percentage:3.0f}%|{bar}| {remaining} left"
    bar = tqdm(
        total=1.0,
        initial=trainer.progress(),
        bar_format=layout,
        leave=False,
        disable=RANK > 0 or None,
    )
    for loss in trainer.train():
        losses.append(loss)
        bar.update(min(trainer.progress(), 1) - bar.n)
        seconds = trainer.seconds - saved_at
        ends_epoch = trainer.step % steps_in_epoch == 0 and not options.hours
        if not (
            ends_epoch or trainer.progress() >= 1 or seconds >= 60 * options.checkpoint_minutes
        ):
            continue
        save()
        place = f"epoch {trainer.step / steps_in_epoch:.4g}"
        place += (
            f", {trainer.seconds / 3600:.3g} of {options.hours:g} hours"
            if options.hours
            else f" of {options.epochs}"
        )
        report = f"loss {fmean(losses):.3f}, {accuracy(trainer, held_out)}"
        bar.clear()
        say(f"{place}: {report}, {seconds:.0f} s")
        losses, saved_at = [], trainer.seconds
    bar.close()


def train(options: Namespace) -> int:
    """Returns the exit status."""
    checkpoint = Path(f"{options.output}.checkpoint")
    inputs = [("--model", options.model), *(("--teacher", Path(name)) for name in options.teacher)]
    for path, (name, file) in product([options.output, checkpoint], inputs):
        if writable_target(path).exists() and file and file.exists() and path.samefile(file):
            raise TrainingError(f"{path}: this would replace {name}; choose another --output")
    refuse_other_kind(options.output)
    device = join()
    torch.manual_seed(options.seed)
    start = read_model(options.model) if options.model else None
    photos, held_out, unreadable = choose_photos(options)
    classes = list({photo.label: None for photo in sorted(photos)})  # In their folders' order.
    lesson, labels = prepare_lesson(options, start, classes, device)
    trainer = Trainer(lesson, [NO_LABEL] if options.teacher else labels, photos, options)
    say(
        f"training on {len(photos)} photos in {lesson.model.head.out_features} classes, "
        f"{PROCESSES} x {trainer.batches.size} a step on {device.type}"
    )

    identity = run_identity(options, photos)
    resume(trainer, checkpoint, identity)
    run_steps(trainer, held_out, lambda: save_checkpoint(trainer, checkpoint, identity))

    if options.fp16:  # So that the last figure is the file's.
        lesson.model.half().float()
    if RANK == 0:
        write_model(lesson.model, labels, options.output, options.fp16)
        checkpoint.unlink(missing_ok=True)
    say(f"wrote {options.output}: {accuracy(trainer, held_out)}")
    if left_out := len(unreadable) + len(trainer.unreadable):
        say(f"left out {left_out} that could not be read")
    leave()
    return 1 if left_out and RANK == 0 else 0
