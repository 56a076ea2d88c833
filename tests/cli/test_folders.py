"""Each folder is read once, and nothing in one is passed over in silence."""

import itertools
import shutil
import subprocess
from pathlib import Path

import pytest
from command import SAMPLE, records, run
from pictures import encoded, scene
from test_classify import make_images
from test_eval import evaluate, fill


def test_videos_and_raw_photos_are_named_and_counted(tmp_path):
    unread = {
        "IMAG0002.AVI": b"RIFF\0\0\0\0AVI LIST",
        "clip.mjpeg": encoded(scene(0)) * 2,
        "DCIM_7": b"\0\0\0\x18ftypmp42",
        "a.NEF": encoded(scene(0), "TIFF"),
        "b.raf": b"FUJIFILMCCD-RAW \0",
    }
    folder = fill(tmp_path / "photos", "daisy", "rose")
    for name, content in unread.items():
        (folder / "rose" / name).write_bytes(content)
    (folder / "loose.mp4").touch()
    for command in ["classify"], ["eval"], ["fit", "--output", tmp_path / "my"]:
        result = run(*command, folder)
        assert all(f"{name}: skipped: it is a" in result.stderr for name in [*unread, "loose.mp4"])
        assert {"6 skipped", "Skipped: 6"} & {
            line.rpartition("; ")[2] for line in (result.stdout + result.stderr).splitlines()
        }
    assert len(records("classify", folder)) == 2


@pytest.mark.parametrize("link", ["tulip", "rose/more", "rose/more.2026", "rose/a.jpg"])
def test_a_link_to_an_unmounted_drive_is_reported(tmp_path, link):
    folder = fill(tmp_path / "photos", "daisy", "rose")
    (folder / link).symlink_to("/media/absent/photos")
    for command in ["classify"], ["eval"], ["fit", "--output", tmp_path / "my"]:
        messages = run(*command, folder, status=1).stderr
        assert f"{link}: it is a link to /media/absent/photos" in messages


def test_folders_that_link_to_each_other_are_read_once(tmp_path):
    names = ["daisy", "dandelion", "lantana", "rose", "sunflower", "tulip"]
    expected = make_images(tmp_path / "photos", *(f"{name}/1.png" for name in names))
    for name, other in itertools.permutations(names, 2):
        (tmp_path / "photos" / name / f"0 {other}").symlink_to(f"../{other}")
    assert [record["input"] for record in records("classify", tmp_path / "photos")] == expected
    assert evaluate(tmp_path / "photos")["images"] == 6

    # From outside, none has a name of its own.
    (tmp_path / "view").mkdir()
    (tmp_path / "view/start").symlink_to("../photos/rose")
    found = [Path(record["input"]).resolve() for record in records("classify", tmp_path / "view")]
    assert sorted(found) == [Path(file).resolve() for file in expected]


def test_a_link_is_the_only_way_into_a_hidden_folder(tmp_path):
    make_images(tmp_path, ".store/a/1.png")
    (tmp_path / "first").symlink_to(".store/a")
    (tmp_path / "second").symlink_to(".store/a")
    (record,) = records("classify", tmp_path)
    assert record["input"].endswith("first/1.png")
    assert "second: skipped" in run("classify", tmp_path).stderr


def test_nesting_has_a_limit(tmp_path):
    subprocess.run(["mkdir", "-p", tmp_path / ("a/" * 150)], check=True)
    shutil.copy(SAMPLE, tmp_path / ("a/" * 100))
    too_deep, photo = records("classify", tmp_path, status=1)
    assert "limit of 100 folders" in too_deep["error"]
    assert "top" in photo


def test_an_empty_mount_point_and_a_class_with_two_names_are_reported(tmp_path):
    folder = fill(tmp_path / "photos", "daisy")
    (tmp_path / "drive").mkdir()
    (folder / "rose").symlink_to(tmp_path / "drive")
    assert "is its drive mounted?" in run("classify", folder).stderr
    assert "rose: there are no images" in run("eval", folder, status=1).stderr
    (folder / "tulip").symlink_to("daisy")
    assert "same folder as 'daisy'" in run("eval", folder, status=1).stderr
