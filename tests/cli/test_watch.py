"""sbcformer watch: which visits it finds, what counts, and the pictures that it keeps."""

import csv
import io
import re
import subprocess
from itertools import islice
from pathlib import Path

import pytest
from command import CAT, STARTER, records, run
from footage import Visit, clouds, dusk, exposure_steps, frames, garden, infrared, pebbles
from PIL import Image
from test_memory import ALLOWED_GROWTH_KIB, IMAGES
from watching import PAIR, SIZE, cat, check_visits, film, flower, pair_frames, starts, watch
from watching import watching as start_watching


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    return film(tmp_path_factory.mktemp("pair"), pair_frames())


def test_visitors_at_the_edges_are_found_and_named(pair):
    events = watch(pair, "--source-fps=10")
    check_visits(events, PAIR)
    assert "cat" in events[0]["label"] or "tabby" in events[0]["label"]
    assert all(event["seconds"] == event["frame"] / 10 for event in events)
    assert all(event["picture"] is None for event in events)
    assert watch(pair, "--source-fps=10", "--threads=1") == events
    rows = list(
        csv.DictReader(io.StringIO(run("watch", pair, "--model", STARTER, "--format=csv").stdout))
    )
    assert [[int(row[key]) for key in ("x", "y", "width", "height")] for row in rows] == [
        event["box"] for event in events
    ]
    assert [bool(row["duration"]) for row in rows] == [False, True] * 2
    assert re.search(r"#2 .* left after 2\.\d s", run("watch", pair).stdout)


@pytest.mark.parametrize(
    "trouble",
    [
        {"lights": [(3, 16, clouds)]},
        {"lights": [(2, 16, dusk)], "noise": 6},
        {"lights": [(3, 16, exposure_steps)]},
        {"lights": [(3, 9, infrared)]},
        {"noise": 20},
        {"windy_from": 0},
        {"windy_from": 4},
    ],
    ids=["clouds", "dusk", "exposure", "infrared", "noise", "wind", "rising wind"],
)
@pytest.mark.slow
def test_only_the_visitor_raises_an_alarm(tmp_path, trouble):
    visits = [cat(110, (11, -55, 290), (14, 200, 280))]
    check_visits(watch(film(tmp_path, frames(garden(SIZE, 1), 16, visits, **trouble))), visits)


@pytest.mark.parametrize(
    ("seconds", "visits", "lights"),
    [
        (9, [cat(100, (2, -50, 250), (8, 690, 250)), flower(90, (2, 690, 230), (8, -50, 240))], []),
        (8, [cat(80, (2, 100, 200), (6, 120, 200)), cat(80, (2, 500, 250), (7, 480, 250))], []),
        (
            32,
            [
                cat(100, (2, -50, 280), (4, 200, 260), (28, 200, 260), (30, -50, 260)),
                flower(80, (9, 690, 200), (15, -50, 250)),
            ],
            [(16, 25, exposure_steps)],
        ),
        (
            12,
            [flower(110, (2, 300, 250), (4, 305, 250)), cat(110, (5.5, 300, 250), (9, 300, 250))],
            [],
        ),
        (11, [cat(140, (2, 320, 270), (6, 315, 250))], [(4, 11, infrared)]),
        (
            8,
            [Visit(Image.new("RGB", (9, 9), (40, 30, 25)), 90, [(2, 200, 250), (6, 200, 250)])],
            [],
        ),
    ],
    ids=[
        "crossing",
        "two at once",
        "standing still",
        "in turn",
        "through the switch",
        "of one colour",
    ],
)
@pytest.mark.slow
def test_each_visitor_is_one_event(tmp_path, seconds, visits, lights):
    check_visits(watch(film(tmp_path, frames(garden(SIZE, 2), seconds, visits, lights))), visits)


def test_one_rare_frame_is_enough_for_a_bright_visitor_to_a_grey_yard(tmp_path):
    visits = [flower(200, (5, 200, 250), (5.1, 200, 250))]
    jpegs = frames(garden(SIZE).convert("L").convert("RGB"), 10, visits, fps=1, noise=1)
    check_visits(watch(film(tmp_path, jpegs), "--source-fps=1"), visits)


def test_a_smooth_animal_on_rough_ground_is_no_vacated_place(tmp_path):
    visits = [Visit(Image.open(CAT).resize((12, 12)), 120, [(2, 200, 250), (6, 200, 250)])]
    check_visits(watch(film(tmp_path, frames(pebbles(SIZE), 9, visits))), visits)


@pytest.mark.parametrize("ground", [garden, pebbles])
def test_the_place_that_a_sleeper_leaves_is_no_visitor(tmp_path, ground):
    sleeper = cat(100, (0, 300, 250), (3, 300, 250), (6, 690, 250))
    start, end = watch(film(tmp_path, frames(ground(SIZE), 11, [sleeper])))
    assert 3 < start["seconds"] < end["seconds"] < 6.5


@pytest.mark.parametrize(
    ("options", "chosen"),
    [
        (["--for", "dog", "CAT"], [0]),
        (["--for", "dog"], []),
        (["--ignore", "cat"], [1]),
        (["--zone", "400,0,240,360"], [1]),
        (["--zone", "0,0.5,0.5,0.5", "--zone", "0.8,0,0.2,1"], [0, 1]),
        (["--ignore", "0,180,200,180"], [1]),
        (["--threshold", "1"], []),
    ],
)
def test_options_choose_what_counts(pair, options, chosen):
    events = watch(pair, *options)
    check_visits(events, [PAIR[index] for index in chosen])
    if "--for" in options:
        assert {event["label"] for event in events} <= {"cat"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--for", "retriever"], "no label 'retriever'; it has flat-coated retriever, "),
        (["--ignore", "1,2,3"], "not X,Y,WIDTH,HEIGHT"),
        (["--zone", "1,2,3"], "not X,Y,WIDTH,HEIGHT"),
        (["--zone", "700,0,10,10"], "covers nothing of the 640x360 frame"),
        (["--exec", "echo hello"], "No shell reads it"),
        (["--mqtt", "127.0.0.1:70000"], "--mqtt takes HOST"),
        (["--mqtt", "127.0.0.1", "--name", "a/#"], "--name takes"),
    ],
)
def test_a_bad_option_is_named(pair, options, message):
    assert message in run("watch", pair, "--model", STARTER, *options, status=1).stderr


def test_crops_teach_a_model_that_tells_strangers_apart(tmp_path, pair):
    saved = tmp_path / "saved"
    visits = [
        kind(side, (2 + 4 * turn, 90 * turn + 100, 240), (3.5 + 4 * turn, 90 * turn + 130, 250))
        for turn, (kind, side) in enumerate([(cat, 150), (flower, 120), (cat, 90), (flower, 80)])
    ]
    events = watch(film(tmp_path, frames(garden(SIZE, 3), 17, visits)), "--save", saved)
    check_visits(events, visits)
    for end, name in zip(events[1::2], ["cat", "flower"] * 2, strict=True):
        assert Image.open(end["picture"]).size == SIZE
        crop = Path(end["crop"])
        assert crop.parent == saved / end["label"]
        (again,) = records("classify", crop, "--model", STARTER)
        assert end["guess"] in [guess["label"] for guess in again["top"]]
        (saved / name).mkdir(exist_ok=True)
        crop.rename(saved / name / crop.name)

    model = tmp_path / "my.safetensors"
    (report,) = records("fit", saved, "--model", STARTER, "--output", model)
    assert [score["label"] for score in report["by_class"]] == ["cat", "flower"]
    stranger = Visit(
        Image.effect_mandelbrot((200, 200), (-2, -1.5, 1, 1.5), 40), 120, PAIR[1].route
    )
    source = film(tmp_path, frames(garden(SIZE), 12, [PAIR[0], stranger]))
    found = [(event["label"], event["unknown"]) for event in starts(watch(source, model=model))]
    assert found == [("cat", False), ("unknown", True)]
    assert [event["label"] for event in watch(source, "--for=cat", model=model)] == ["cat"] * 2


def test_the_limit_removes_only_its_own_oldest_pictures(tmp_path, pair):
    first = watch(pair, "--save", tmp_path)
    crop = Path(first[1]["crop"])
    (tmp_path / "mine").mkdir()
    kept = [crop.rename(tmp_path / "mine" / crop.name), crop.with_name("2020-01-01-1-0000aaaa.jpg")]
    kept[1].write_bytes(bytes(500_000))
    run_size = sum(file.stat().st_size for file in {*tmp_path.glob("*/*.jpg")} - {kept[1]})

    second = watch(pair, "--save", tmp_path, "--save-limit", (run_size + 100) / 1e6)
    own = {Path(end[key]) for end in second[1::2] for key in ("picture", "crop")}
    assert {*tmp_path.glob("*/*.jpg")} == {*own, *kept}


def test_a_folder_of_other_frames_is_left_alone(tmp_path, pair):
    (tmp_path / "frames").mkdir()
    (tmp_path / "frames/mine.jpg").touch()
    assert "holds other files" in run("watch", pair, "--save", tmp_path, status=1).stderr


@pytest.mark.slow
def test_memory_stays_flat(tmp_path):
    """Over 100,000 frames in ./run test --full, with a visit in every 200."""
    size = (320, 180)
    loop = list(islice(frames(garden(size), 20, [cat(60, (5, -30, 120), (9, 350, 120))]), 200))
    rounds = max(IMAGES // 40, 20)
    options = "-", "--source-fps=10", "--precision=int8", "--save", tmp_path, "--save-limit=0.2"
    peaks = []
    with start_watching(*options, "--exec=true", stdin=subprocess.PIPE) as process:
        for done in range(1, rounds + 1):
            process.stdin.write(b"".join(loop))
            process.stdin.flush()
            for _ in ("start", "end"):
                process.lines.get(timeout=60)
            if done in (10, rounds):
                status = Path(f"/proc/{process.pid}/status").read_text()
                peaks.append(int(re.search(r"VmHWM:\s*(\d+)", status)[1]))
    print(f"watch: peaks of {peaks} KiB after 2000 and {200 * rounds} frames")
    assert peaks[1] - peaks[0] <= ALLOWED_GROWTH_KIB
