"""sbcformer sort: what goes where, and that nothing is ever lost."""

import csv
import io
import os
import resource
import signal
import subprocess
from pathlib import Path

import pytest
from command import CAT, ROOT, SAMPLE, STARTER, binary, records, run
from footage import Visit, frames, garden
from pictures import encoded, scene
from PIL import ExifTags, Image
from test_eval_report import Page
from watching import SIZE, cat, film, flower, pair_frames

RECONYX = ROOT.parent / "shared/images/jpeg/Reconyx_HC500_Hyperfire.jpg"


def dated(picture, date, zone=None, orientation=1, file_format="JPEG"):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    inner = exif.get_ifd(ExifTags.IFD.Exif)
    inner[ExifTags.Base.DateTimeOriginal] = date
    if zone:
        inner[ExifTags.Base.OffsetTimeOriginal] = zone
    return encoded(picture, file_format, exif=exif.tobytes(), quality=90)


def fill(folder, bursts, upright=None):
    """A burst of three frames each hour, of the visitor that `bursts` gives for it, or of none."""
    folder.mkdir(parents=True)
    for hour, visit in enumerate(bursts):
        jpegs = frames(garden(SIZE), 3, [visit] if visit else [], fps=1)
        for second, jpeg in enumerate(jpegs):
            picture = Image.open(io.BytesIO(jpeg))
            picture = picture.transpose(upright[1]) if upright else picture
            date = f"2026:06:01 {hour:02}:00:{second:02}"
            file = folder / f"IMG_{3 * hour + second:04}.JPG"
            file.write_bytes(dated(picture, date, orientation=upright[0] if upright else 1))
    return folder


def walker(kind, x, side=120):
    return kind(side, (0, x, 280), (2, x + 50, 260))


BURSTS = [None, walker(cat, 65), None, walker(flower, 520), walker(cat, 300), None]


@pytest.fixture(scope="module")
def card(tmp_path_factory):
    return fill(tmp_path_factory.mktemp("card") / "100CAM", BURSTS).parent


def sort(folder, into, *arguments, model=STARTER, **options):
    return records("sort", folder, "--into", into, "--model", model, *arguments, **options)


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in files}


def check_found(rows, bursts):
    assert len(rows) == 3 * len(bursts)
    for index, row in enumerate(rows):
        visit = bursts[index // 3]
        assert (row["label"] == "empty") == (visit is None), row
        assert visit is None or visit.is_shown_by(row | {"seconds": index % 3}), row


def test_animals_are_found_anywhere_and_empty_frames_set_apart(tmp_path, card):
    before = contents(card)
    rows = sort(card, tmp_path)
    check_found(rows, BURSTS)
    assert all("cat" in row["label"] or "tabby" in row["label"] for row in rows[3:6])
    assert contents(card) == before
    for index, row in enumerate(rows):
        copy = Path(row["destination"])
        assert copy == tmp_path / row["label"] / f"100CAM_IMG_{index:04}.JPG"
        assert (copy.read_bytes(), copy.stat().st_mtime_ns) == before[Path(row["input"])]
        assert (row["taken"], row["taken_from"]) == (
            f"2026-06-01T{index // 3:02}:00:{index % 3:02}",
            "exif",
        )
    output = run(
        "sort", card, "--into", tmp_path, "--model", STARTER, "--format=csv", "--threads=1"
    )
    again = list(csv.DictReader(io.StringIO(output.stdout)))
    for key in ("input", "label", "taken", "destination"):
        assert [row[key] for row in again] == [row[key] for row in rows]


@pytest.mark.parametrize(
    "upright",
    [
        (3, Image.Transpose.ROTATE_180),
        (6, Image.Transpose.ROTATE_90),
        (7, Image.Transpose.TRANSVERSE),
    ],
)
def test_boxes_are_in_the_upright_photo(tmp_path, upright):
    bursts = BURSTS[:3]
    check_found(sort(fill(tmp_path / "card", bursts, upright), tmp_path / "into"), bursts)


def test_a_lone_photo_is_seen_whole_and_a_motionless_animal_is_not_empty(tmp_path):
    (tmp_path / "card/lone").mkdir(parents=True)
    wide = garden((900, 300))
    wide.paste(Image.open(CAT).resize((290, 290)), (610, 5))
    wide.save(tmp_path / "card/lone/wide.png")
    fill(tmp_path / "card/still", [cat(340, (0, 320, 180), (2, 320, 180))])
    rows = sort(tmp_path / "card", tmp_path / "into")
    assert [("cat" in row["label"] or "tabby" in row["label"]) for row in rows] == [True] * 4


def test_an_animal_that_rests_for_bursts_or_has_a_copy_is_not_empty(tmp_path):
    resting = flower(110, (0, 200, 250), (2, 200, 250))
    bursts = [None] * 4 + [resting] * 3 + [None] * 4
    check_found(sort(fill(tmp_path / "card", bursts), tmp_path / "into"), bursts)
    (tmp_path / "copies").mkdir()
    for name in ("a.jpg", "a copy.jpg"):
        scene(3).save(tmp_path / "copies" / name)
    assert "empty" not in [row["label"] for row in sort(tmp_path / "copies", tmp_path / "into")]


def test_a_link_to_another_cards_photo_is_named(tmp_path):
    (card := tmp_path / "card").mkdir()
    for day, (photo, status) in enumerate([(CAT, 0), (SAMPLE, 1)]):
        (card / "IMG.JPG").write_bytes(photo.read_bytes())
        os.utime(card / "IMG.JPG", (0, 86400 * day))
        (row,) = sort(card, tmp_path / "into", "--link", status=status)
    assert "perhaps on another card" in row["error"]


def test_videos_are_sampled(tmp_path):
    (card := tmp_path / "card").mkdir()
    source = film(tmp_path, pair_frames()[:70])
    for name, seconds in {"cat.MP4": "7", "nothing.avi": "1.9"}.items():
        date = "-metadata", "creation_time=2026-06-01T12:00:00Z"
        command = [
            "ffmpeg",
            "-v",
            "error",
            "-r",
            "10",
            "-i",
            source,
            "-t",
            seconds,
            "-q:v",
            "2",
            *date,
        ]
        subprocess.run([*command, card / name], check=True)
    (card / "ruined.mp4").write_bytes(b"no video")
    found, nothing, ruined = sort(card, tmp_path / "into", status=1)
    assert "cat" in found["label"] or "tabby" in found["label"]
    assert (found["taken"], found["taken_from"]) == ("2026-06-01T12:00:00Z", "video")
    assert Path(found["destination"]).read_bytes() == (card / "cat.MP4").read_bytes()
    assert nothing["label"] == "empty"
    assert "no frames" in ruined["error"]
    assert ruined["destination"] is None


def test_taken_says_where_it_comes_from(tmp_path):
    (card := tmp_path / "card").mkdir()
    (card / "a.png").write_bytes(
        dated(scene(0), "2026:02:03 04:05:06", "+02:00", file_format="PNG")
    )
    (card / "b.webp").write_bytes(dated(scene(1), "2026:02:03 04:05:06", file_format="WEBP"))
    (card / "c.jpg").write_bytes(dated(scene(2), "0000:00:00 00:00:00"))
    os.utime(card / "c.jpg", (0, 86400))
    assert [(row["taken"], row["taken_from"]) for row in sort(card, tmp_path / "into")] == [
        ("2026-02-03T04:05:06+02:00", "exif"),
        ("2026-02-03T04:05:06", "exif"),
        ("1970-01-02T00:00:00Z", "file"),
    ]


@pytest.mark.skipif(not RECONYX.exists(), reason="the photo is not in ../shared")
def test_a_reconyx_keeps_its_time_in_its_maker_note(tmp_path):
    (tmp_path / "card").mkdir()
    (tmp_path / "card/a.jpg").symlink_to(RECONYX)
    assert sort(tmp_path / "card", tmp_path / "into")[0]["taken"] == "2020-03-16T10:00:00"


def test_it_goes_on_after_a_kill_and_leaves_moved_photos_where_they_are(tmp_path):
    card, into = tmp_path / "card", tmp_path / "into"
    card.mkdir()
    for index in range(60):
        scene(index, (64, 48)).save(card / f"{index:02}.jpg")
    command = [binary(), "sort", card, "--into", into, "--threads=1", "--format=json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.kill()
    (into / "mine").mkdir()
    moved = next(into.glob("*/00.jpg")).rename(into / "mine/00.jpg")
    next(into.glob("*/01.jpg")).unlink()
    rows = sort(card, into)
    assert [(row["new"], row["destination"]) for row in rows[:1]] == [(False, str(moved))]
    assert rows[1]["new"]
    assert sorted(file.name for file in into.glob("*/*")) == [f"{n:02}.jpg" for n in range(60)]


def test_another_cards_photos_replace_nothing(tmp_path):
    for number in range(3):
        (card := tmp_path / f"card{number}").mkdir()
        (card / "IMG.JPG").write_bytes(CAT.read_bytes() + bytes(number))
        for is_new in (True, False):
            (row,) = sort(card, tmp_path / "into")
            assert row["new"] == is_new
            assert Path(row["destination"]).read_bytes() == (card / "IMG.JPG").read_bytes()
    assert sorted(file.name for file in tmp_path.glob("into/*/*")) == [
        "IMG-2.JPG",
        "IMG-3.JPG",
        "IMG.JPG",
    ]


def test_a_link_is_not_taken_for_a_copy(tmp_path, card):
    links = sort(card.name, tmp_path, "--link", cwd=card.parent)
    assert all(Path(row["destination"]).readlink() == card.parent / row["input"] for row in links)
    assert not any(row["new"] for row in sort(card, tmp_path, "--link"))
    assert not any(Path(row["destination"]).is_symlink() for row in sort(card, tmp_path))


def test_a_full_disk_ends_it_and_leaves_no_part_of_a_photo(tmp_path, card):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

    assert (
        "cannot write" in run("sort", card, "--into", tmp_path, preexec_fn=limit, status=1).stderr
    )
    assert not list(tmp_path.glob("*/*"))


def test_the_folders_must_lie_apart(tmp_path, card):
    (tmp_path / "link").symlink_to(card)
    before = sorted(card.rglob("*"))
    for into in (card, card / "new/er", card.parent, tmp_path / "link/new"):
        assert "must lie apart" in run("sort", card, "--into", into, status=1).stderr
    assert sorted(card.rglob("*")) == before


def test_names_stay_text_and_lead_nowhere_else(tmp_path):
    (card := tmp_path / "card").mkdir()
    for name in (b"<img src=x>.jpg", b"\xff" * 250 + b".jpg"):
        (card / os.fsdecode(name)).write_bytes(SAMPLE.read_bytes())
    (card / "cut.jpg").write_bytes(SAMPLE.read_bytes()[:2000])
    (tmp_path / "labels").write_text("".join(f"../<b>{index}\n" for index in range(17)))
    options = "--labels", tmp_path / "labels", "--report", tmp_path / "page.html"
    first, cut, second = records("sort", card, "--into", tmp_path / "into", *options, status=1)
    assert first["label"] == "../<b>5"
    assert Path(first["destination"]).parent == tmp_path / "into/_..__b_5"
    assert Path(os.fsdecode(bytes.fromhex(second["destination_hex"]))).exists()
    assert "ends early" in cut["error"]
    page = Page(tmp_path / "page.html")
    assert "../<b>5" in page.text
    assert len(page.thumbnails()) == 2


def test_the_report_shows_the_least_certain_first(tmp_path, card):
    page = tmp_path / "into/page.html"
    rows = sort(card, tmp_path / "into", "--report", page)
    text = Page(page).text
    assert len(Page(page).thumbnails()) == len(rows)
    for label in {row["label"] for row in rows} - {"empty", "unknown"}:
        own = [row for row in rows if row["label"] == label]
        own.sort(key=lambda row: text.index(Path(row["destination"]).name))
        assert [row["probability"] for row in own] == sorted(row["probability"] for row in own)
    sort(card, tmp_path / "into", "--report", page)
    page.write_text("my notes")
    run("sort", card, "--into", tmp_path / "into", "--report", page, status=1)
    assert page.read_text() == "my notes"


def test_fit_learns_from_the_corrected_folders_what_sort_saw(tmp_path, card):
    into, model = tmp_path / "into", tmp_path / "my.safetensors"
    rows = sort(card, into, "--threshold=1")
    assert {row["label"] for row in rows} == {"empty", "unknown"}
    for name, hours in {"cat": (1, 4), "flower": (3,)}.items():
        (into / name).mkdir()
        for index, row in enumerate(rows):
            if index // 3 in hours:
                Path(row["destination"]).rename(into / name / f"{index}.jpg")
    (report,) = records("fit", into, "--model", STARTER, "--output", model)
    assert [score["label"] for score in report["by_class"]] == ["cat", "empty", "flower"]
    assert records("eval", into, "--model", model)[0]["top1"] == 1
    stranger = Visit(scene(5), 70, [(0, 500, 200), (2, 560, 210)])
    bursts = [walker(flower, 90, 130), None, walker(cat, 500, 110), stranger]
    later = fill(tmp_path / "later", bursts)
    labels = [row["label"] for row in sort(later, tmp_path / "again", model=model)]
    assert labels == ["flower"] * 3 + ["empty"] * 3 + ["cat"] * 3 + ["unknown"] * 3
