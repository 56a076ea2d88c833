"""What classify prints, and which files it takes."""

import csv
import io
import os
import pty
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from command import SAMPLE, binary, classify_sample, records, run
from PIL import Image


def make_images(folder: Path, *names: str) -> list[str]:
    """Each has its own colour, and so its own logits."""
    for index, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (40, 30), (3 * index, 200, 90)).save(folder / name, "PNG")
    return [str(folder / name) for name in names]


def csv_rows(*arguments: object, **options: Any) -> list[dict[str, str]]:
    output = run("classify", *arguments, "--format", "csv", **options).stdout
    return list(csv.DictReader(io.StringIO(output)))


def test_text_names_the_sample_and_the_model() -> None:
    heading, _, image, *guesses = run("classify", SAMPLE).stdout.splitlines()
    assert heading.startswith("plants-xs (SBCFormer-XS, 17 classes) on ")
    assert image.startswith(str(SAMPLE))
    assert image.endswith(" ms)")
    assert len(guesses) == 5
    assert guesses[0].endswith("  dandelion")
    assert guesses[0].count("█") > guesses[1].count("█")


def test_top_is_the_sorted_softmax_of_the_logits() -> None:
    record = classify_sample("--top", 100)
    weights = np.exp(record["logits"])
    order = np.argsort(-weights)
    assert [guess["index"] for guess in record["top"]] == order.tolist()
    probabilities = [guess["probability"] for guess in record["top"]]
    assert probabilities == pytest.approx(weights[order] / weights.sum())


def test_csv_agrees_with_json(tmp_path: Path) -> None:
    record = classify_sample("--top", 2)
    *rows, failed = csv_rows(SAMPLE, tmp_path / "absent.jpg", "--top", 2, "--logits", status=1)
    for rank, (row, guess) in enumerate(zip(rows, record["top"], strict=True), start=1):
        assert (row["rank"], row["label"], row["error"]) == (str(rank), guess["label"], "")
        assert float(row["probability"]) == guess["probability"]
        assert float(row["logit"]) == record["logits"][int(row["index"])]
    assert "No such file" in failed["error"]


def test_folders_are_walked_in_order(tmp_path: Path) -> None:
    photos = tmp_path / "photos"
    expected = make_images(photos, "B.JPG", "a/1.png", "a/b/2.png", "c.jpeg")
    make_images(photos, ".hidden.png", ".cache/3.png", "notes.txt", "../other/4.png")
    make_images(photos, "@eaDir/c.jpeg/thumb.jpg", "a/#recycle/5.png", "$Recycle.Bin/6.png")
    (photos / "a/loop").symlink_to(photos)
    (photos / "a/up").symlink_to(tmp_path)
    (photos / "linked").symlink_to(tmp_path / "other")
    expected += [str(photos / "linked/4.png"), str(photos / "notes.txt")]
    found = records("classify", photos, photos / "notes.txt")
    assert [record["input"] for record in found] == expected


def test_folders_above_the_working_one_need_no_permission(tmp_path: Path) -> None:
    work = tmp_path / "private/work"
    make_images(work, "photos/a/1.png", "other/2.png")
    (work / "photos/linked").symlink_to("../other")
    (work / "photos/a/loop").symlink_to("..")
    powerless = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    launcher = ["sh", "-c", 'chmod 0 .. && exec "$@"', "sh", *powerless, binary()]
    try:
        found = records("classify", "photos", launcher=launcher, cwd=work)
    finally:
        work.parent.chmod(0o700)
    assert [record["input"] for record in found] == ["photos/a/1.png", "photos/linked/2.png"]


def test_a_folders_images_need_no_extension(tmp_path: Path) -> None:
    expected = make_images(tmp_path, "IMG_0001", "a.jpg?size=large", "snapshot.cgi")
    make_images(tmp_path, "b.jpg.part")
    Image.new("RGB", (4, 4)).save(tmp_path / "raw.NEF", "TIFF")
    (tmp_path / "README").write_text("Barn 2")
    os.mkfifo(tmp_path / "pipe")
    assert [record["input"] for record in records("classify", tmp_path)] == expected


def test_text_that_begins_with_a_signature_is_skipped(tmp_path: Path) -> None:
    notes = ["P5 results", "P6,7,8", "P5\n10 20 30\n", "P6 # plot", "BMI by barn", "GIF89a is old"]
    for index, text in enumerate([*notes, "RIFF or WEBP"]):
        (tmp_path / f"notes{index}.md").write_text(text + "\nand so on" * 9)
    formats = ["BMP", "GIF", "JPEG", "PPM", "WEBP"]
    for name in formats:
        Image.new("RGB", (4, 4)).save(tmp_path / name, name)
    (tmp_path / "grey").write_bytes(b"P5\n#" + b" comment" * 30 + b"\n2 2\n255\nabcd")
    found = [Path(record["input"]).name for record in records("classify", tmp_path)]
    assert found == [*formats, "grey"]


@pytest.mark.parametrize("file_format", ["GIF", "PNG", "WEBP"])
def test_an_animation_that_is_cut_off_is_an_error(tmp_path: Path, file_format: str) -> None:
    first, second = (Image.effect_mandelbrot((64, 48), (-2, -1, 1, 1), n) for n in (20, 90))
    encoded = io.BytesIO()
    first.save(encoded, file_format, save_all=True, append_images=[second], duration=50)
    whole = encoded.getvalue()
    good, cut = [whole], [whole[: -14 if file_format == "PNG" else -2], whole[:-100]]
    if file_format == "GIF":
        good += [whole[:-1], whole + b",after the trailer"]
        control = whole.rindex(b"\x21\xf9\4")
        cut += [whole[:length] for length in range(control + 1, control + 30)]
    for index, content in enumerate(good + cut):
        (tmp_path / f"{index:02}.{file_format}").write_bytes(content)
    errors = [record.get("error", "") for record in records("classify", tmp_path, status=1)]
    assert not any(errors[: len(good)])
    assert ["ends early" in error for error in errors[len(good) :]] == [True] * len(cut)


def test_bad_inputs_are_reported_and_the_rest_go_on(tmp_path: Path) -> None:
    make_images(tmp_path, "b.png")
    (tmp_path / "a.jpg").write_bytes(SAMPLE.read_bytes()[:9000])
    (tmp_path / "empty").mkdir()
    os.mkfifo(tmp_path / "pipe.jpg")
    cut, good, pipe, empty = records("classify", tmp_path, tmp_path / "empty", status=1)
    assert cut.keys() == pipe.keys() == {"input", "error"}
    assert "a pipe" in pipe["error"]
    assert good.keys() == {"input", "top", "unknown"}
    assert "no images" in empty["error"]
    assert f"a.jpg: {cut['error']}" in run("classify", tmp_path, status=1).stderr


def test_threads_change_neither_order_nor_logits(tmp_path: Path) -> None:
    files = make_images(tmp_path, *(f"{index:02}.png" for index in range(80)))
    # The other worker runs ahead of this one until the queue is full.
    Image.new("RGB", (8000, 6000)).save(files[0], compress_level=1)
    serial = records("classify", tmp_path, "--logits", "--threads", 1)
    assert [record["input"] for record in serial] == files
    assert records("classify", tmp_path, "--logits", "--threads", 2) == serial
    assert records("classify", *files[1:3], "--logits", "--threads", 5) == serial[1:3]


def test_names_are_not_taken_for_syntax(tmp_path: Path) -> None:
    make_images(tmp_path, "[a,b]", "info", "-x.png")
    output = run("classify", "[a,b]", "info", "--top", 1, "--", "-x.png", cwd=tmp_path).stdout
    assert [line.split()[0] for line in output.splitlines()[2::3]] == ["[a,b]", "info", "-x.png"]


def test_awkward_names_stay_intact_and_inert(tmp_path: Path) -> None:
    names = ["=1+1.png", 'a,"b"\n.png', "\x1b[2J\x9b\u202e.png", "花 é.png", "\udcff\udce8.png"]
    make_images(tmp_path, *names)

    *valid, invalid = records("classify", *names, cwd=tmp_path)
    assert [record["input"] for record in valid] == names[:-1]
    assert bytes.fromhex(invalid["input_hex"]) == os.fsencode(names[-1])

    rows = csv_rows(*names, "--top", 1, cwd=tmp_path)
    assert [row["input"] for row in rows] == [
        "'=1+1.png",
        r'a,"b"\x0a.png',
        r"\x1b[2J\xc2\x9b\xe2\x80\xae.png",
        "花 é.png",
        r"\xff\xe8.png",
    ]

    text = run("classify", *names, "\x1b]absent", status=1, cwd=tmp_path)
    assert (text.stdout + text.stderr).replace("\n", "").isprintable()
    assert "花 é.png" in text.stdout
    assert r"\xff\xe8.png" in text.stdout


def test_progress_shows_only_on_a_terminal(tmp_path: Path) -> None:
    make_images(tmp_path, "a.png", "b.png", "c.png")
    assert "2/3" not in run("classify", tmp_path).stderr
    screen, terminal = pty.openpty()
    run("classify", tmp_path, stderr=terminal)
    os.close(terminal)
    with os.fdopen(screen) as shown:
        assert "2/3" in next(line for line in shown if "images/s" in line and "1/3" not in line)


def test_a_full_disk_is_an_error(tmp_path: Path) -> None:
    make_images(tmp_path, *(f"{index}.png" for index in range(80)))
    with Path("/dev/full").open("w") as full:
        result = run("classify", tmp_path, "--format=json", "--threads=2", stdout=full, status=1)
    assert "cannot write the results" in result.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "sort",
        "classify - a.jpg",
        "classify a.jpg --live",
        "classify - --fps 0",
        "classify - --timeout -1",
        "classify a.jpg --timeout 1",
        "classify",
        "classify a.jpg --top 0",
        "classify a.jpg --threads 0",
        "classify a.jpg --threads 257",
        "classify a.jpg --precision int4",
        "selftest --precision int8",
        "classify a.jpg --format xml",
        "convert a.pth",
        "convert a.pth --default --output b",
        "bench --runs 0",
        "bench --variant XL",
        "bench --variant B --model m.safetensors",
        "bench --logits",
    ],
)
def test_wrong_usage_gives_status_2(arguments: str) -> None:
    result = run(*arguments.split(), status=2)
    assert result.stdout == ""
    assert "--help" in result.stderr
