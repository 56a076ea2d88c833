"""Scoring a peer on labelled photos."""

import os
import shutil
from pathlib import Path

import pytest

pytest.importorskip("torch", reason="PyTorch is not installed; see requirements/peers.txt")

from PIL import Image

from peers.accuracy import Accuracy, LabelledPhotos
from peers.paths import ROOT, SAMPLE
from peers.worker import Setting

BINARY = Path(os.environ.get("SBCFORMER_BIN", ROOT / "build/release/bin"), "sbcformer")
pytestmark = pytest.mark.skipif(not BINARY.exists(), reason="sbcformer is not built")


def test_a_peer_is_scored_on_each_photo_or_says_why_not(tmp_path):
    for label in "dandelion", "rose":
        (tmp_path / label).mkdir()
        shutil.copy(SAMPLE, tmp_path / label)
    for colour in "black", "white":
        Image.new("RGB", (8, 8), colour).save(tmp_path / f"dandelion/{colour}.png")
    photos = LabelledPhotos(BINARY, tmp_path)
    present, absent = photos.score_peers([Setting("pytorch", "fp32"), Setting("absent", "fp32")])
    assert present == photos.score_ours("fp32", "auto") == Accuracy(top1=0.25, agreement=1)
    assert "No module named" in absent


def test_the_subfolders_must_be_the_starters_labels(tmp_path):
    (tmp_path / "cat").mkdir()
    shutil.copy(SAMPLE, tmp_path / "cat")
    with pytest.raises(SystemExit, match="'cat' is not one of"):
        LabelledPhotos(BINARY, tmp_path)
