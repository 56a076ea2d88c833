"""Asks the engine for a folder's photos, and loads them."""

import hashlib
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageOps, UnidentifiedImageError
from torch.utils.data import Dataset

from sbcformer import Error, _native

from ..preprocessing import load_photo
from . import TrainingError
from .processes import say

# Pillow warns above this and refuses above twice this, which is the engine's limit.
Image.MAX_IMAGE_PIXELS = 125_000_000
# The centre crop first enlarges the whole photo, which a thin strip would make enormous.
LONGEST_SHAPE = 100
NO_LABEL = ""


class Photo(NamedTuple):
    path: Path
    label: str


def find_photos(root: Path, by_class: bool, unreadable: list[Photo]) -> list[Photo]:
    """Those that `sbcformer fit` would read or, with no classes, `sbcformer classify`."""
    messages: list[str] = []
    try:
        found = _native.find_photos(root, by_class, messages)
    except Error as error:
        raise TrainingError(str(error)) from error
    if all(cause for _, _, cause in found):
        raise TrainingError(f"{found[0][0]}: {found[0][2]}")
    for message in messages + [f"skipping {path}: {cause}" for path, _, cause in found if cause]:
        say(message)
    unreadable += [Photo(Path(path), label) for path, label, cause in found if cause]
    return [Photo(Path(path), label) for path, label, cause in found if not cause]


class Looks(NamedTuple):
    digest: bytes  # Only its copies in the same class share it.
    sketch: bytes  # The cells of the engine's Sketch.


def try_loading(path: Path) -> Image.Image | str:
    """The text says why it cannot be read."""
    try:
        image = load_photo(path)
    except UnidentifiedImageError:
        return "not a JPEG, PNG, WebP, GIF, BMP or PNM image"
    except Exception as error:  # Pillow's decoders raise many kinds.
        return str(error) or type(error).__name__
    if max(image.size) > LONGEST_SHAPE * min(image.size):
        return f"over {LONGEST_SHAPE} times as long as wide"
    return image


def inspect(photo: Photo) -> Looks | str:
    if isinstance(image := try_loading(photo.path), str):
        return image
    digest = hashlib.sha256(repr((photo.label, image.size)).encode())
    digest.update(image.tobytes())
    return Looks(digest.digest(), ImageOps.fit(image, (16, 16), Image.Resampling.BOX).tobytes())


def in_classes(photos: Iterable[Photo]) -> list[list[Photo]]:
    classes: dict[str, list[Photo]] = {}
    for photo in photos:
        classes.setdefault(photo.label, []).append(photo)
    return list(classes.values())


def split(photos: Sequence[Photo], share: float) -> tuple[list[Photo], list[Photo]]:
    """Those to train on, and those held out. Names alone decide, so that runs can be compared."""
    shuffled = sorted(photos, key=lambda p: hashlib.sha256(os.fsencode(p.path.name)).digest())
    training, held_out = [], []
    for members in in_classes(shuffled):
        count = min(max(round(share * len(members)), share > 0), len(members) - 1)
        held_out += members[:count]
        training += members[count:]
    return training, held_out


def split_by_scene(photos: dict[Photo, Looks], share: float) -> tuple[list[Photo], list[Photo]]:
    """Copies and near copies follow the first into training, or are left out if it is held out."""
    classes = in_classes(photos)
    scenes = _native.find_scenes([b"".join(photos[p].sketch for p in each) for each in classes])
    digests = {}
    for members, numbers in zip(classes, scenes, strict=True):
        by_scene: dict[int, bytes] = {}
        for photo, scene in zip(members, numbers, strict=True):
            digests[photo] = by_scene.setdefault(scene, photos[photo].digest)
    originals = {digest: photo for photo, digest in reversed(digests.items())}
    distinct = [photo for photo, digest in digests.items() if originals[digest] == photo]
    training, held_out = split(distinct, share)
    trained = set(training)
    copies = [
        p for p, digest in digests.items() if p not in trained and originals[digest] in trained
    ]
    return training + copies, held_out


@dataclass
class Crops(Dataset):
    photos: Sequence[Photo]
    labels: Sequence[str]
    crop: Callable[[Image.Image], object]

    def __len__(self) -> int:
        return len(self.photos)

    def __getitem__(self, index: int) -> tuple[object, int]:
        path, label = self.photos[index]
        return self.crop(load_photo(path)), self.labels.index(label)
