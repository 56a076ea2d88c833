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
from .processes import say
from .scenes import first_of_scene, sketch_of

# Some cannot be decoded. They are listed so that such photos are reported, not passed over.
EXTENSIONS = {".avif", ".bmp", ".gif", ".heic", ".heif", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg"}
EXTENSIONS |= {".jxl", ".pbm", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}
# Videos, and raw photos that do not begin as TIFF does. They are named and passed over.
UNREAD_EXTENSIONS = {".264", ".3gp", ".asf", ".avi", ".dav", ".flv", ".h264", ".h265", ".hevc"}
UNREAD_EXTENSIONS |= {".m2ts", ".m4v", ".mjpeg", ".mjpg", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg"}
UNREAD_EXTENSIONS |= {".mts", ".ogv", ".tlv", ".webm", ".wmv"}
UNREAD_EXTENSIONS |= {".crw", ".orf", ".raf", ".raw", ".rw2", ".x3f"}
UNREAD_SIGNATURE = re.compile(rb"II\*\0|MM\0\*|....ftyp|RIFF....AVI |\x1a\x45\xdf\xa3", re.DOTALL)
# Copies, unfinished downloads, videos' thumbnails and notes: not worth looking into.
OTHER_EXTENSIONS = {".bak", ".crdownload", ".json", ".part", ".thm", ".tmp", ".txt", ".xml"}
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
DEEPEST = 100
NO_LABEL = ""


class Photo(NamedTuple):
    path: Path
    label: str


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name.lower() in SYSTEM_FOLDERS


def is_wanted(entry: Path) -> bool:
    suffix = entry.suffix.lower()
    if is_hidden(entry.name):
        return False
    if suffix in EXTENSIONS or entry.is_dir():
        return True
    if suffix in OTHER_EXTENSIONS:
        return False
    if not entry.exists():
        raise TrainingError(f"{entry}: it is a link to {entry.readlink()}, which cannot be reached")
    start = b""
    if entry.is_file():
        with suppress(OSError), entry.open("rb") as file:
            start = file.read(32)
    if suffix in UNREAD_EXTENSIONS or UNREAD_SIGNATURE.match(start):
        say(f"skipping {entry}: it is a video or a raw photo")
        return False
    return SIGNATURE.match(start) is not None


def wanted_entries(folder: Path) -> list[Path]:
    return sorted(filter(is_wanted, folder.iterdir()), key=os.fsencode)


class Walk:
    """Gives each folder's files once, under the folder's own name if it has one."""

    def __init__(self, classes: Sequence[Path]) -> None:
        self.classes = {folder.resolve() for folder in classes}
        self.linked: set[Path] = set()

    def has_own_name(self, real: Path) -> bool:
        for folder in real, *real.parents:
            if folder in self.classes or is_hidden(folder.name):
                return folder in self.classes
        return False

    def files_under(
        self, folder: Path, ancestors: tuple[Path, ...], linked: bool
    ) -> Iterator[Path]:
        real = folder.resolve()
        if any(ancestor.is_relative_to(real) for ancestor in ancestors):
            return
        if linked and (real in self.linked or self.has_own_name(real)):
            say(f"skipping {folder}: this folder is read under another name")
            return
        if len(ancestors) > DEEPEST + 1:
            raise TrainingError(f"{folder}: it lies deeper than the limit of {DEEPEST} folders")
        if linked:
            self.linked.add(real)
        for entry in wanted_entries(folder):
            if entry.is_dir():
                yield from self.files_under(entry, (*ancestors, real), linked or entry.is_symlink())
            else:
                yield entry


def find_photos(root: Path) -> list[Photo]:
    """In the byte order of their folders."""
    photos = []
    walk = Walk(folders := wanted_entries(root))
    for folder in folders:
        if not folder.is_dir():
            raise TrainingError(f"{folder}: this photo has no class; move it into a subfolder")
        if folder.name != os.fsencode(folder.name).decode(errors="replace"):
            raise TrainingError(f"{folder}: a class's name must be UTF-8; rename the folder")
        paths = list(walk.files_under(folder, (root.resolve(),), linked=False))
        if not paths:
            raise TrainingError(f"{folder}: there are no images in this folder")
        photos += [Photo(path, normalize("NFC", folder.name)) for path in paths]
    if not photos:
        raise TrainingError(f"{root}: there must be one subfolder a class")
    return photos


def find_unlabelled(root: Path) -> list[Photo]:
    """At any depth."""
    photos = [Photo(path, NO_LABEL) for path in Walk([root]).files_under(root, (), linked=False)]
    if not photos:
        raise TrainingError(f"{root}: there are no images in this folder")
    return photos


class Looks(NamedTuple):
    digest: bytes  # Only its copies in the same class share it.
    sketch: bytes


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
    return Looks(digest.digest(), sketch_of(image))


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


def split_by_scene(photos: dict[Photo, Looks], share: float) -> tuple[list[Photo], list[Photo]]:
    """Copies and near copies follow the first into training, or are left out if it is held out."""
    sketches = [looks.sketch for looks in photos.values()]
    firsts = first_of_scene(sketches, [photo.label for photo in photos])
    every = list(photos.values())
    digests = {photo: every[first].digest for photo, first in zip(photos, firsts, strict=True)}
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
