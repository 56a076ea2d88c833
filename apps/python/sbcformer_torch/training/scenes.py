"""Finds near copies and frames of one scene by their edges, much as `sbcformer fit` does."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

SIDE = 16
SAME_SCENE = 0.65
MOST_SHIFT = 2
REACH = 1000  # Each photo is compared with those of its class that are this near in name.
FEWEST_SHARING = 5
OTHERS_SAMPLED = 500


def sketch_of(photo: Image.Image) -> bytes:
    return ImageOps.fit(photo, (SIDE, SIDE), Image.Resampling.BOX).tobytes()


def edges_of(sketches: Sequence[bytes], mirrored: bool = False) -> NDArray[np.float32]:
    """Of unit length for each, or zeros for a flat picture: [photo, y, x, direction and colour]."""
    cells = np.frombuffer(b"".join(sketches), np.uint8).reshape(-1, SIDE, SIDE, 3).astype("f")
    if mirrored:
        cells = cells[:, :, ::-1]
    down, across = (
        cells[:, 2:, 1:-1] - cells[:, :-2, 1:-1],
        cells[:, 1:-1, 2:] - cells[:, 1:-1, :-2],
    )
    edges = np.concatenate([down, across], axis=3)
    return edges / np.sqrt(np.square(edges).sum(axis=(1, 2, 3), keepdims=True).clip(min=1))


def likeness(
    some: NDArray[np.float32], others: NDArray[np.float32], reach: int = 0
) -> NDArray[np.float32]:
    """The correlation of each pair, at the best shift of up to `reach` cells."""
    side = some.shape[1]
    padded = np.pad(others, [(0, 0), (reach, reach), (reach, reach), (0, 0)])
    best = np.zeros((len(some), len(others)), "f")
    for y, x in np.ndindex(2 * reach + 1, 2 * reach + 1):
        found = np.tensordot(some, padded[:, y : y + side, x : x + side], ([1, 2, 3], [1, 2, 3]))
        best = np.maximum(
            best, found * side / ((side - abs(y - reach)) * (side - abs(x - reach))) ** 0.5
        )
    return best


def first_of_scene(sketches: Sequence[bytes], labels: Sequence[str]) -> list[int]:
    """For each photo, the index of the first one of its scene."""
    firsts = np.arange(len(sketches))
    _, classes = np.unique(labels, return_inverse=True)
    for label in range(classes.max() + 1):
        members, others = np.flatnonzero(classes == label), np.flatnonzero(classes != label)
        strangers = edges_of([sketches[i] for i in others[:: len(others) // OTHERS_SAMPLED + 1]])
        for start in range(0, len(members), REACH):
            near = members[max(start - REACH, 0) : start + REACH]
            edges, mirrored = (edges_of([sketches[i] for i in near], m) for m in (False, True))
            # A background that other classes share gives no answer away.
            threshold = np.full((len(near), 1), SAME_SCENE)
            if len(strangers) >= FEWEST_SHARING:
                background = np.sort(likeness(edges, strangers))[:, -FEWEST_SHARING, None]
                threshold = np.maximum(threshold, (1 + background) / 2)
            alike = (
                np.maximum(likeness(edges, edges, MOST_SHIFT), likeness(mirrored, edges))
                > threshold
            )
            for row in alike[alike.sum(axis=1) > 1]:
                scenes = firsts[near[row]]
                firsts[members[np.isin(firsts[members], scenes)]] = scenes.min()
    return firsts.tolist()
