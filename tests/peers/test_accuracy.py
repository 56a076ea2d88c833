"""Scoring a peer on labelled photos."""

import os
import shutil
from pathlib import Path

import pytest

pytest.importorskip("torch", reason="PyTorch is not installed; see requirements/peers.txt")

from PIL import Image

from peers.accuracy import LabelledPhotos
from peers.paths import ROOT, SAMPLE
from peers.worker import Setting

BINARY = Path(os.environ.get("SBCFORMER_BIN", ROOT / "build/release/bin"), "sbcformer")
pytestmark = pytest.mark.skipif(not BINARY.exists(), reason="sbcformer is not built")


def test_a_peer_is_scored_on_each_photo_or_says_why_not(tmp_path):
    for name in "n01443537", "great_white_shark":
        (tmp_path / name).mkdir()
        shutil.copy(SAMPLE, tmp_path / name)
    Image.new("RGB", (8, 8), "white").save(tmp_path / "n01443537/white.png")
    photos = LabelledPhotos(BINARY, tmp_path)
    assert list(photos.classes) == [2, 1, 1]
    photos.classes[0] = photos.fp32_answers[0]
    present, absent = photos.score_peers([Setting("pytorch", "fp32"), Setting("absent", "fp32")])
    assert present == {"top1": 0.333, "agreement": 1}
    assert "No module named" in absent["failure"]
    fp32, *int8 = photos.score_ours()
    assert fp32.items() > present.items()
    assert {row["mode"][:4] for row in int8} == {"int8"}


def test_the_subfolders_must_name_classes(tmp_path):
    (tmp_path / "unicorn").mkdir()
    shutil.copy(SAMPLE, tmp_path / "unicorn")
    with pytest.raises(SystemExit, match="unicorn"):
        LabelledPhotos(BINARY, tmp_path)
