"""Photos that are of none of a model's classes."""

import base64
import csv
import io
import shutil
import struct

import numpy as np
import pytest
from command import CAT, PLANT_MODEL, SAMPLE, STARTER, records, run
from pictures import scene
from PIL import Image, ImageEnhance
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from test_fit import paint
from test_sort import dated

KEY = "sbcformer_taught"


def vary(photo, folder, count, seed):
    """Other parts of it, in other lights."""
    random = np.random.default_rng(seed)
    folder.mkdir(parents=True)
    for index in range(count):
        corners = np.r_[random.uniform(0, 0.3, 2), random.uniform(0.7, 1, 2)] * (photo.size * 2)
        part = photo.convert("RGB").crop(tuple(corners)).rotate(random.uniform(-25, 25))
        ImageEnhance.Brightness(part).enhance(random.uniform(0.6, 1.2)).save(
            folder / f"{index}.jpg"
        )


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    root = tmp_path_factory.mktemp("taught")
    for part, seed in (("photos", 0), ("later", 1)):
        for name, file in (("cat", CAT), ("flower", SAMPLE)):
            vary(Image.open(file), root / part / name, 20, seed)
    vary(scene(0), root / "later/unknown", 10, 2)
    run("fit", root / "photos", "--model", STARTER, "--output", root / "my.safetensors")
    return root / "my.safetensors"


def metadata_of(model):
    with safe_open(model, "np") as file:
        return file.metadata()


def test_eval_reports_both_rates_as_classify_finds_them(taught):
    later = taught.parent / "later"
    found = records("classify", later, "--model", taught)
    assert all(len(record["top"]) == 2 for record in found)
    unknown = np.array([record["unknown"] for record in found])
    (report,) = records("eval", later, "--model", taught)
    assert (report["images"], report["unknown_images"], report["classes"]) == (40, 10, 2)
    assert report["kept"] == pytest.approx(1 - unknown[:40].mean())
    assert report["set_aside"] == pytest.approx(unknown[40:].mean())
    assert min(report["kept"], report["set_aside"]) >= 0.85
    assert "of unknown/ set aside" in run("eval", later, "--model", taught).stdout
    rows = csv.DictReader(
        io.StringIO(run("classify", later, "--model", taught, "--top=1", "--format=csv").stdout)
    )
    assert [row["unknown"] == "true" for row in rows] == unknown.tolist()


def test_other_models_go_by_probability(tmp_path):
    for seed in range(8):
        scene(seed).save(tmp_path / f"{seed}.png")
    found = []
    for model, least in ((STARTER, 0.2), (PLANT_MODEL, (1 + 1 / 17) / 2)):
        for record in records("classify", tmp_path, CAT, SAMPLE, "--model", model):
            found.append(record["unknown"])
            assert record["unknown"] == (record["top"][0]["probability"] < least)
    assert set(found) == {True, False}


def test_what_was_taught_adds_no_tensor_and_survives_convert_and_fit(tmp_path, taught):
    assert load_file(taught).keys() == load_file(STARTER).keys()
    assert metadata_of(taught)["sbcformer_format"] == "1"
    run("convert", taught, "--output", tmp_path / "converted")
    run("fit", taught.parent / "photos", "--model", taught, "--output", tmp_path / "again")
    assert metadata_of(tmp_path / "converted") == metadata_of(taught)
    assert len(metadata_of(tmp_path / "again")[KEY]) == len(metadata_of(taught)[KEY])


def test_a_damaged_description_is_refused(tmp_path, taught):
    metadata, tensors = metadata_of(taught), load_file(taught)
    whole = base64.b64decode(metadata[KEY])
    assert struct.unpack("<3I", whole[:12]) == (1000, 2, 288)
    nan = struct.pack("<f", np.nan)
    damaged = [whole[:-1], whole + b"x", b"\xff" * 8 + whole[8:], whole[:16] + nan + whole[20:]]
    for text in ("?", *(base64.b64encode(each).decode() for each in damaged)):
        save_file(tensors, tmp_path / "bad", metadata | {KEY: text})
        assert KEY in run("classify", CAT, "--model", tmp_path / "bad", status=1).stderr


def test_a_folder_named_unknown_is_a_class_only_as_one_of_two(tmp_path):
    photos, model = paint(tmp_path / "photos", {"a": 3, "b": 3, "unknown": 3}), tmp_path / "my"
    assert "unknown: left out" in run("fit", photos, "--output", model).stderr
    assert metadata_of(model)["labels"] == '["a","b"]'
    shutil.rmtree(photos / "b")
    run("fit", photos, "--output", model)
    (report,) = records("eval", photos, "--model", model)
    assert (report["images"], report["set_aside"]) == (6, None)


def test_a_burst_stays_together_and_a_poor_score_gets_advice(tmp_path):
    for label in range(3):
        (folder := tmp_path / f"photos/kind{label}").mkdir(parents=True)
        for index in range(20):
            date = f"2026:06:01 {index // 4:02}:00:{index % 4:02}"
            (folder / f"{index:02}.jpg").write_bytes(dated(scene(100 * label + index), date))
    arguments = "fit", tmp_path / "photos", "--output", tmp_path / "my"
    (report,) = records(*arguments)
    assert (report["scenes"], report["held_out"]) == (15, 12)
    assert report["top1"] < 0.8
    assert report["advice"][0] == "Add photos, to 30 a class or more: 'kind0' has 20."
    assert report["advice"][0] in run(*arguments).stdout
