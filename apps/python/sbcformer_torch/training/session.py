"""One run from folder to model file, resumable at each epoch."""

import hashlib
import time
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from unicodedata import normalize

import torch
from torch import nn
from torch.utils.data import DataLoader
from tqdm import tqdm

from ..network import SBCFormer
from ..variants import VARIANTS
from . import TrainingError
from .model_files import read_model, refuse_other_kind, replacing, writable_target, write_model
from .photos import Looks, Photo, find_photos, inspect, split_by_scene
from .processes import PROCESSES, RANK, gather, join, leave, say
from .trainer import Trainer

# These may change when a run resumes. The photos stand in for their folders.
FREE_OPTIONS = {"folder", "validation", "model", "output", "fp16", "bf16", "processes", "workers"}


def readable_photos(folder: Path, workers: int, unreadable: list[Photo]) -> dict[Photo, Looks]:
    """Decodes each one now, so that none can stop the run hours later."""
    photos = find_photos(folder)
    mine = photos[RANK::PROCESSES]
    checks = DataLoader(mine, batch_size=None, num_workers=workers, collate_fn=inspect)
    findings = gather(list(tqdm(checks, "checking", leave=False, disable=RANK > 0 or None)))
    readable = {}
    for index, photo in enumerate(photos):
        finding = findings[index % PROCESSES][index // PROCESSES]
        if isinstance(finding, str):
            say(f"skipping {photo.path}: {finding}")
            unreadable.append(photo)
        else:
            readable[photo] = finding
    if lost := {photo.label for photo in photos} - {photo.label for photo in readable}:
        raise TrainingError(f"{folder / min(lost)}: none of this class's photos can be read")
    return readable


def choose_photos(options: Namespace) -> tuple[list[Photo], list[Photo], list[Photo]]:
    """Those to train on, those held out, and those that cannot be read."""
    unreadable: list[Photo] = []
    photos = readable_photos(options.folder, options.workers, unreadable)
    classes = {photo.label for photo in photos}
    if len(classes) < 2:
        raise TrainingError(f"{options.folder}: there must be at least two classes")
    if not options.validation:
        return *split_by_scene(photos, options.hold_out), unreadable
    held_out = readable_photos(options.validation, options.workers, unreadable)
    if unknown := {photo.label for photo in held_out} - classes:
        raise TrainingError(f"{options.validation / min(unknown)}: not a class of {options.folder}")
    if shared := {p.path.resolve() for p in photos} & {p.path.resolve() for p in held_out}:
        raise TrainingError(f"{min(shared)}: --validation must not hold a photo that is trained on")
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


def resume(trainer: Trainer, path: Path, identity: dict[str, str]) -> int:
    """Returns how many epochs are done."""
    if not path.exists():
        return 0
    remedy = "delete it to start again, or choose another --output"
    try:
        saved = torch.load(path, map_location="cpu", weights_only=True)
        changed = {name for name, _ in saved["identity"].items() ^ identity.items()}
    except Exception as error:
        raise TrainingError(f"{path}: cannot read this checkpoint; {remedy}") from error
    if changed:
        raise TrainingError(f"{path}: that run differs in {', '.join(sorted(changed))}; {remedy}")
    trainer.model.load_state_dict(saved["model"])
    trainer.optimizer.load_state_dict(saved["optimizer"])
    say(f"resuming after epoch {saved['epochs']}")
    return saved["epochs"]


def accuracy(trainer: Trainer, held_out: Sequence[Photo]) -> str:
    if not held_out:
        return "no photos held out"
    right = trainer.count_right(held_out)
    return f"held-out top-1 {right} of {len(held_out)} ({right / len(held_out):.1%})"


def train(options: Namespace) -> int:
    """Returns the exit status."""
    checkpoint = Path(f"{options.output}.checkpoint")
    for path in options.output, checkpoint:
        if writable_target(path).exists() and options.model and path.samefile(options.model):
            raise TrainingError(f"{path}: this would replace --model; choose another --output")
    refuse_other_kind(options.output)
    device = join()
    torch.manual_seed(options.seed)
    start = read_model(options.model) if options.model else None
    photos, held_out, unreadable = choose_photos(options)
    classes = list({photo.label: None for photo in sorted(photos)})  # In their folders' order.
    model, known = start or (SBCFormer(VARIANTS[options.variant], len(classes)), classes)
    labels = fit_head(model, known, classes)
    trainer = Trainer(model.to(device, memory_format=torch.channels_last), labels, photos, options)
    say(
        f"training on {len(photos)} photos in {len(labels)} classes, "
        f"{PROCESSES} x {trainer.batch} a step on {device.type}"
    )

    identity = run_identity(options, photos)
    if not known and labels != classes:
        identity["the order of the classes"] = "by number"
    for epoch in range(resume(trainer, checkpoint, identity), options.epochs):
        began = time.monotonic()
        loss = trainer.train_epoch(epoch)
        if RANK == 0:
            state = {"model": model.state_dict(), "optimizer": trainer.optimizer.state_dict()}
            with replacing(checkpoint) as file:
                torch.save({"identity": identity, "epochs": epoch + 1, **state}, file)
        report = f"loss {loss:.3f}, {accuracy(trainer, held_out)}"
        say(f"epoch {epoch + 1} of {options.epochs}: {report}, {time.monotonic() - began:.0f} s")

    if options.fp16:  # So that the last figure is the file's.
        model.half().float()
    if RANK == 0:
        write_model(model, labels, options.output, options.fp16)
        checkpoint.unlink(missing_ok=True)
    say(f"wrote {options.output}: {accuracy(trainer, held_out)}")
    if unreadable:
        say(f"left out {len(unreadable)} that could not be read")
    leave()
    return 1 if unreadable and RANK == 0 else 0
