"""Batches, labels and whole jobs from Python, beside the command."""

import csv
import dataclasses
import io
import json
import pickle
import shutil
import tarfile

import numpy as np
import pytest
from built import BIN, PHOTO, PLANT_MODEL, STARTER, python, run, sbcformer
from numpy.testing import assert_array_equal
from PIL import Image

FRAMES = np.random.default_rng(0).integers(0, 256, (5, 40, 50, 3), np.uint8)
TIMES = {"images_per_second", "decode_ms", "network_ms", "embed_ms", "learn_ms", "write_ms"}


@pytest.fixture(scope="module")
def classifier():
    return sbcformer.Classifier(PLANT_MODEL, threads=2)


@pytest.fixture
def photos(tmp_path):
    for label in "dandelion", "rose":
        (tmp_path / "photos" / label).mkdir(parents=True)
    for index, frame in enumerate(FRAMES):
        Image.fromarray(frame).save(tmp_path / f"photos/rose/{index}.png")
        Image.open(PHOTO).rotate(50 * index).save(tmp_path / f"photos/dandelion/{index}.jpg")
    return tmp_path / "photos"


def command(*words, status=0):
    options = "--model", PLANT_MODEL, "--threads", 2, "--format", "json"
    lines = run(BIN / "sbcformer", *words, *options, status=status).stdout.splitlines()
    return [json.loads(line) for line in lines]


def untimed(report):
    return {key: value for key, value in report.items() if key not in TIMES}


@pytest.mark.parametrize("count", [0, 1, 2, 5])
def test_a_batch_gives_what_its_images_do(classifier, count):
    frames = FRAMES[:count]
    for batch in frames, list(frames), tuple(frames):
        assert classifier.classify(batch, 2) == [classifier.classify(each, 2) for each in frames]
    for method, width in (classifier.logits, 17), (classifier.embedding, 288):
        rows = np.array([method(each, order="bgr") for each in frames]).reshape(count, width)
        assert_array_equal(method(frames, order="bgr"), rows.astype("f"), strict=True)
    assert [len(each.stage_maps) for each in classifier.features(frames)] == [3] * count


def test_a_batch_may_mix_kinds_and_names_the_bad_one(classifier):
    with PHOTO.open("rb") as file:
        kinds = [PHOTO, file, io.BytesIO(PHOTO.read_bytes()), Image.open(PHOTO)]
        assert classifier.classify(kinds) == [classifier.classify(PHOTO)] * 4
        with pytest.raises(ValueError, match="at its end"):
            classifier.classify(file)
    with PHOTO.open() as file, pytest.raises(TypeError, match="'rb'"):
        classifier.classify(file)
    with pytest.raises(sbcformer.Error, match="image 1 of the batch"):
        classifier.classify([PHOTO, b"text", PHOTO])


def test_the_members_of_an_archive_are_read_in_turn(tmp_path):
    with tarfile.open(tmp_path / "photos.tar", "w") as archive:
        for index in range(60):
            archive.add(PHOTO, f"{index}.jpg")
    with tarfile.open(tmp_path / "photos.tar") as archive:
        files = list(map(archive.extractfile, archive.getmembers()))
        for file in files[30:]:
            file.raw.fileno = io.BytesIO().fileno  # Pillow 13.1 cannot load a member without one.
        batch = files[:30] + list(map(Image.open, files[30:]))
        rows = sbcformer.Classifier(PLANT_MODEL, 4, "int8").logits(batch)
    assert (rows == rows[0]).all()


def test_a_batch_runs_in_a_thread_that_outlives_the_main_one():
    script = """
import sys, threading
def work():
    threading.main_thread().join()
    import sbcformer
    print(len(sbcformer.Classifier(threads=2).classify(sys.argv[1:] * 4)))
threading.Thread(target=work).start()
"""
    assert python(script, PHOTO).stdout == "4\n"


def test_a_folder_that_gives_nothing_is_an_error(classifier, tmp_path):
    for folder, message in (tmp_path, "no images"), (tmp_path / "typo", "No such file"):
        with pytest.raises(sbcformer.Error, match=message):
            classifier.classify_folder(folder)


def test_fit_says_that_it_uses_the_starter(tmp_path, photos, monkeypatch):
    monkeypatch.delenv("SBCFORMER_MODEL")
    with pytest.warns(RuntimeWarning, match="using the starter"):
        pickle.loads(pickle.dumps(sbcformer.Classifier())).fit(photos, tmp_path / "own")


def test_results_serialise(classifier):
    guesses = classifier.classify(PHOTO, 2)
    plain = [{"index": g.index, "label": g.label, "probability": g.probability} for g in guesses]
    assert json.loads(json.dumps(guesses)) == plain == list(map(dataclasses.asdict, guesses))
    copies = pickle.loads(pickle.dumps(guesses))
    assert (set(copies), json.dumps(copies)) == (set(guesses), json.dumps(guesses))
    csv.DictWriter(text := io.StringIO(), guesses[0]).writerows(guesses)
    assert text.getvalue().startswith("5,dandelion,0.")


def test_labels_rename_the_classes(tmp_path, photos):
    names = [f"blå {index}" for index in range(17)]
    (tmp_path / "names").write_text("\r\n".join(names), "utf-8-sig")
    for labels in names, np.array(names), tmp_path / "names", str(tmp_path / "names"):
        renamed = pickle.loads(pickle.dumps(sbcformer.Classifier(PLANT_MODEL, labels=labels)))
        assert renamed.classify(PHOTO)[0].label == "blå 5"
    shutil.rmtree(photos / "rose")
    (photos / "dandelion").rename(photos / "blå 5")
    assert renamed.evaluate(photos)["top5"] == 1
    for labels, error in (names[1:], ValueError), (set(names), TypeError), (range(17), TypeError):
        with pytest.raises(error, match="label"):
            sbcformer.Classifier(PLANT_MODEL, labels=labels)


def test_a_folder_gives_the_commands_lines(classifier, photos):
    (photos / "rose/cut.jpg").write_bytes(PHOTO.read_bytes()[:500])
    (photos / "rose/clip.mp4").touch()
    with pytest.warns(RuntimeWarning) as said:
        results = json.loads(json.dumps(classifier.classify_folder(photos, 3)))
    assert [str(each.message).split(": ")[0][-8:] for each in said] == ["clip.mp4", "/cut.jpg"]
    assert {each.filename for each in said} == {__file__}
    lines = command("classify", photos, "--top", 3, status=1)
    assert results == [{"top": [], "error": None, "unknown": None} | line for line in lines]


def test_a_name_that_is_not_utf8_can_be_opened(classifier, tmp_path):
    shutil.copy(PHOTO, tmp_path / "\udcff.jpg")
    (result,) = classifier.classify_folder(tmp_path)
    assert classifier.classify(result.input) == result.top


@pytest.mark.parametrize("precision", ["fp32", "int8"])
def test_evaluate_gives_the_commands_report(tmp_path, photos, precision):
    classifier = sbcformer.Classifier(PLANT_MODEL, 2, precision)
    report = classifier.evaluate(photos, report=tmp_path / "page.html")
    assert untimed(report) == untimed(*command("eval", photos, "--precision", precision))
    assert "rose" in (tmp_path / "page.html").read_text()


def test_fit_writes_the_commands_file(classifier, tmp_path, photos):
    output = tmp_path / "own.safetensors"
    report, content = classifier.fit(photos, output), output.read_bytes()
    assert untimed(report) == untimed(*command("fit", photos, "--output", output))
    assert content == output.read_bytes()
    with pytest.raises(sbcformer.Error, match="left as it is"):
        classifier.fit(photos, photos / "rose/0.png")
    with pytest.raises(ValueError, match="empty"):
        classifier.fit("", output)


def test_fit_refuses_a_backbone_other_than_the_one_that_embeds(tmp_path, photos):
    classifier = sbcformer.Classifier(shutil.copy(PLANT_MODEL, tmp_path / "model"))
    shutil.copy(STARTER, tmp_path / "model")
    with pytest.raises(sbcformer.Error, match="has changed since"):
        classifier.fit(photos, tmp_path / "own")


def test_convert_writes_the_commands_file(tmp_path):
    found = sbcformer.convert(PLANT_MODEL, tmp_path / "ours")
    assert (found["variant"], found["labels"][5]) == ("XS", "dandelion")
    run(BIN / "sbcformer", "convert", PLANT_MODEL, "--output", tmp_path / "theirs")
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()


def test_a_signal_ends_a_job_and_leaves_no_file(tmp_path, photos):
    for index in range(3000):
        (photos / f"rose/{index}.jpg").hardlink_to(photos / "dandelion/0.jpg")
    script = """
import signal, sys, sbcformer
classifier = sbcformer.Classifier(sys.argv[1], threads=2)
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.2)
try:
    classifier.fit(*sys.argv[2:])
except KeyboardInterrupt:
    print("stopped")
"""
    assert python(script, PLANT_MODEL, photos, tmp_path / "model").stdout == "stopped\n"
    assert list(tmp_path.iterdir()) == [photos]
