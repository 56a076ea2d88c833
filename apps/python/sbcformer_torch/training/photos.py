"""Finds the photos of a labelled folder as `sbcformer eval` does, and loads them."""

import hashlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from PIL import Image, UnidentifiedImageError
from torch.utils.data import Dataset

from ..preprocessing import load_photo
from . import TrainingError

# Some cannot be decoded. They are listed so that such photos are reported, not passed over.
EXTENSIONS = {".avif", ".bmp", ".gif", ".heic", ".heif", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg"}
EXTENSIONS |= {".jxl", ".pbm", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}
# Copies, unfinished downloads, videos, their thumbnails and notes: not worth looking into.
OTHER_EXTENSIONS = {".bak", ".crdownload", ".json", ".mjpeg", ".mjpg", ".part", ".thm", ".tmp"}
OTHER_EXTENSIONS |= {".txt", ".xml"}
# What archivers, network drives and file systems add: thumbnails, old copies and deleted photos.
SYSTEM_FOLDERS = {"#recycle", "#snapshot", "$recycle.bin", "@eadir", "@recently-snapshot"}
SYSTEM_FOLDERS |= {"@recycle", "__macosx", "lost+found", "system volume information"}
SIGNATURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG\r\n\x1a\n|RIFF....WEBP|GIF8.a|BM.{13}\0\0\0|P[56]", re.DOTALL
)
# Pillow warns above this and refuses above twice this, which is the engine's limit.
Image.MAX_IMAGE_PIXELS = 125_000_000
# The centre crop first enlarges the whole photo, which a thin strip would make enormous.
LONGEST_SHAPE = 100


class Photo(NamedTuple):
    path: Path
    label: str


def is_wanted(entry: Path) -> bool:
    if entry.name.startswith(".") or entry.name.lower() in SYSTEM_FOLDERS:
        return False
    if entry.suffix.lower() in EXTENSIONS or entry.is_dir():
        return True
    if entry.suffix.lower() in OTHER_EXTENSIONS or not entry.is_file():
        return False
    with suppress(OSError), entry.open("rb") as file:
        return SIGNATURE.match(file.read(32)) is not None
    return False


def wanted_entries(folder: Path) -> list[Path]:
    return sorted(filter(is_wanted, folder.iterdir()), key=os.fsencode)


def files_under(folder: Path, ancestors: tuple[Path, ...]) -> Iterator[Path]:
    real = folder.resolve()
    if any(ancestor.is_relative_to(real) for ancestor in ancestors):
        return
    for entry in wanted_entries(folder):
        yield from files_under(entry, (*ancestors, real)) if entry.is_dir() else [entry]


def find_photos(root: Path) -> list[Photo]:
    """In the byte order of their folders."""
    photos = []
    for folder in wanted_entries(root):
        if not folder.is_dir():
            raise TrainingError(f"{folder}: this photo has no class; move it into a subfolder")
        if folder.name != os.fsencode(folder.name).decode(errors="replace"):
            raise TrainingError(f"{folder}: a class's name must be UTF-8; rename the folder")
        paths = list(files_under(folder, (root.resolve(),)))
        if not paths:
            raise TrainingError(f"{folder}: there are no images in this folder")
        photos += [Photo(path, normalize("NFC", folder.name)) for path in paths]
    if not photos:
        raise TrainingError(f"{root}: there must be one subfolder a class")
    return photos


def inspect(photo: Photo) -> bytes | str:
    """A digest that only its copies in the same class share, or why it cannot be read."""
    try:
        image = load_photo(photo.path)
    except UnidentifiedImageError:
        return "not a JPEG, PNG, WebP, GIF, BMP or PNM image"
    except Exception as error:  # Pillow's decoders raise many kinds.
        return str(error) or type(error).__name__
    if max(image.size) > LONGEST_SHAPE * min(image.size):
        return f"over {LONGEST_SHAPE} times as long as wide"
    digest = hashlib.sha256(repr((photo.label, image.size)).encode())
    digest.update(image.tobytes())
    return digest.digest()


def split(photos: Sequence[Photo], share: float) -> tuple[list[Photo], list[Photo]]:
    """Those to train on, and those held out. Names alone decide, so that runs can be compared."""
    classes: dict[str, list[Photo]] = {}
    for photo in sorted(photos, key=lambda p: hashlib.sha256(os.fsencode(p.path.name)).digest()):
        classes.setdefault(photo.label, []).append(photo)
    training, held_out = [], []
    for members in classes.values():
        count = min(max(round(share * len(members)), share > 0), len(members) - 1)
        held_out += members[:count]
        training += members[count:]
    return training, held_out


def split_with_copies(digests: dict[Photo, bytes], share: float) -> tuple[list[Photo], list[Photo]]:
    """Copies follow their original into training, and are left out if it is held out."""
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
