"""`unknown`, `watch` and `sort` from Python, beside the command, and the recipe for Dask."""

import csv
import os
import shutil
import sys

import pytest
from built import ROOT, run, sbcformer
from command import CAT, SAMPLE, STARTER, records
from pictures import scene
from test_sort import BURSTS, fill, sort
from watching import film, pair_frames, watch


@pytest.fixture(scope="module")
def classifier():
    return sbcformer.Classifier(STARTER)


def test_results_say_what_is_unknown(tmp_path, classifier):
    files = [shutil.copy(CAT, tmp_path), tmp_path / "noise.png"]
    scene(3).effect_spread(200).resize((20, 15)).save(files[1])
    expected = [record["unknown"] for record in records("classify", *files, "--model", STARTER)]
    assert expected == [False, True]
    assert [guesses.unknown for guesses in classifier.classify(files)] == expected
    assert [result["unknown"] for result in classifier.classify_folder(tmp_path)] == expected


def test_watch_yields_the_commands_events(tmp_path, classifier):
    source = film(tmp_path, pair_frames())
    with pytest.warns(RuntimeWarning, match="no date"):
        events = list(classifier.watch(source, source_fps=10, only="cat", zones=[(0, 0, 0.5, 1)]))
    assert len(events) == 2
    assert events == watch(source, "--source-fps=10", "--for=cat", "--zone=0,0,0.5,1")


@pytest.mark.filterwarnings("ignore:the recording has no date")
def test_leaving_the_loop_ends_the_visit_for_the_receivers(tmp_path, classifier):
    (program := tmp_path / "alert").write_text(f"#!/bin/sh\ncat >>{tmp_path}/got\n")
    program.chmod(0o755)
    for _ in classifier.watch(film(tmp_path, pair_frames()), source_fps=10, program=program):
        break
    assert '"event":"end"' in (tmp_path / "got").read_text()
    with pytest.raises(sbcformer.Error, match="no label 'unicorn'"):
        classifier.watch(CAT, only=["unicorn"])
    with pytest.raises(sbcformer.Error, match="single picture"):
        list(classifier.watch(CAT, source_fps=10))
    with pytest.raises(ValueError, match="fps must be"):
        classifier.watch(CAT, fps=float("nan"))


def test_sort_gives_the_commands_rows(tmp_path, classifier):
    card = fill(tmp_path / "card", BURSTS[:3])
    rows = classifier.sort(card, tmp_path / "into", link=True, report=tmp_path / "page.html")
    shutil.rmtree(tmp_path / "into")
    assert rows == [row | {"error": None} for row in sort(card, tmp_path / "into")]
    assert (tmp_path / "page.html").exists()


@pytest.mark.slow
def test_the_dask_recipe_loads_once_a_worker_and_goes_on_where_it_stopped(tmp_path, classifier):
    paths = [shutil.copy([CAT, SAMPLE][index % 2], tmp_path / f"{index}.jpg") for index in range(9)]
    paths += [tmp_path / os.fsdecode(b"absent\xff.jpg")]
    (tmp_path / "list").write_bytes(b"".join(os.fsencode(path) + b"\0" for path in paths))
    recipe = sys.executable, ROOT / "apps/examples/dask_archive.py", tmp_path / "list"
    arguments = *recipe, tmp_path / "out", "--model", STARTER, "--workers=2", "--part=2"
    assert 1 <= run(*arguments).stderr.count("loading the model") <= 2
    parts = sorted(tmp_path.glob("out/*.csv"))
    parts[1].unlink()
    assert run(*arguments).stdout == "1 of 5 parts were left to do\n"
    rows = [row for part in parts for row in csv.DictReader(part.open(errors="surrogateescape"))]
    assert [row["input"] for row in rows] == list(map(str, paths))
    assert [row["label"] for row in rows[:-1]] == [
        each[0].label for each in classifier.classify(paths[:-1])
    ]
    assert "No such file" in rows[-1]["error"]
    assert "another list" in run(*arguments, "--part=3", status=2).stderr
