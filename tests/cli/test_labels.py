"""Label files as editors save them."""

import json
from pathlib import Path

import pytest
from command import SAMPLE, classify_sample, run

NAMES = ["雏菊", "tench, Tinca tinca", "گل\u200cبرگ", *(f"name {index}" for index in range(14))]
LINES = "\n".join(NAMES)
NUMBERED = dict(enumerate(NAMES))


def table(layout: str, first: int = 0) -> str:
    """In the order in which `sort` puts the numbers."""
    return "".join(
        layout.format(first + index, NAMES[index]) + "\n" for index in sorted(NUMBERED, key=str)
    )


@pytest.mark.parametrize(
    "text",
    [
        LINES,
        LINES + "\n\n \n",
        "\ufeff" + LINES.replace("\n", " \r\n") + "\r\n",
        LINES.replace("\n", "\r") + "\r",
        LINES.replace("\n", "\r", 5),
        LINES.replace("\n", "\r\r\n"),
        *map(
            table,
            [
                "{} {}",
                "{}: {}",
                "{} - {}",
                "{} => {}",
                "{}\t{}",
                '{},"{}"',
                '"{}";"{}";',
                '"{1}",{0}',
            ],
        ),
        table("{}.0\t{}").replace("\n", "\n\n"),
        "id,name\r\n" + table('{},"{}"', first=1),
        "".join(f'"{name}"\n' for name in NAMES),
        "label,,\n" + "".join(f'"{name}",,\n' for name in NAMES) + ",,\n",
        LINES.replace("\n", ",\n"),
        json.dumps(NAMES, indent=2),
        json.dumps({str(index): name for index, name in NUMBERED.items()}, sort_keys=True),
        json.dumps({"architectures": ["SBCFormer"], "id2label": NUMBERED}),
        json.dumps({name: index for index, name in NUMBERED.items()}, sort_keys=True),
    ],
)
def test_labels_replace_the_models_own(tmp_path: Path, text: str) -> None:
    (tmp_path / "labels").write_bytes(text.encode())
    top = classify_sample("--labels", tmp_path / "labels", "--top", 17)["top"]
    assert {guess["index"]: guess["label"] for guess in top} == dict(enumerate(NAMES))


@pytest.mark.parametrize(
    "layout", ["{} euro", "barn {}", '{}" nail', "[{}]", "{}", "'t Hof {}", "a,{}", "{}:1"]
)
@pytest.mark.parametrize("first", [0, 1])
def test_numbers_and_quotes_in_names_stay(tmp_path: Path, layout: str, first: int) -> None:
    names = [layout.format(first + index) for index in range(17)]
    (tmp_path / "labels").write_text("\n".join(names))
    top = classify_sample("--labels", tmp_path / "labels", "--top", 17)["top"]
    assert {guess["index"]: guess["label"] for guess in top} == dict(enumerate(names))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (table("{} {}", first=1).encode(), "numbers that are out of order"),
        (table("{}: {}").replace("7:", "6:").encode(), "each one once"),
        (table("{};{};checked").encode(), "more than two columns"),
        (table("[{}] {}").encode(), "numbers that are out of order"),
        (b"id,name\n0,a\n1,b\n", "the file names 2"),
        (repr(NUMBERED).encode(), "not valid JSON"),
        (b'{"hidden_size": "wide"}', 'no "id2label"'),
        (b'["a", "b"]', "17 classes, but the file names 2"),
        pytest.param(b"[" * 100_000 + b"]" * 100_000, "a JSON array where", id="deep"),
        (b"a\n" * 16, "17 classes, one a line, but the file names 16"),
        (b"a\n" * 18, "17 classes, one a line, but the file names 18"),
        (b"a\n\n" + b"a\n" * 16, "line 2 is blank"),
        (b"a\r\r" + b"a\r" * 16, "line 2 is blank"),
        (b"a\n" * 16 + "é".encode("latin-1"), "line 17 is not UTF-8"),
        (("a\n" * 17).encode("utf-16-le"), "line 1 is not UTF-8"),
        pytest.param(b"a" * 5000, "line 1 is over 4096 bytes", id="long line"),
        pytest.param((b"a" * 4095 + b"\n") * 4097, "over 16 MiB", id="long file"),
    ],
)
def test_bad_labels_are_refused(tmp_path: Path, content: bytes, cause: str) -> None:
    (tmp_path / "labels").write_bytes(content)
    assert cause in run("classify", SAMPLE, "--labels", tmp_path / "labels", status=1).stderr


@pytest.mark.parametrize(("name", "cause"), [("absent", "No such file"), (".", "Is a directory")])
def test_unreadable_labels_are_refused(tmp_path: Path, name: str, cause: str) -> None:
    assert cause in run("classify", SAMPLE, "--labels", tmp_path / name, status=1).stderr


def test_a_report_does_not_replace_the_labels(tmp_path):
    labels = tmp_path / "labels.txt"
    text = "".join(f"class{index}\n" for index in range(17))
    labels.write_text(text)
    (tmp_path / "photos/class0").mkdir(parents=True)
    (tmp_path / "photos/class0/a.jpg").write_bytes(SAMPLE.read_bytes())
    result = run("eval", tmp_path / "photos", "--labels", labels, "--report", labels, status=1)
    assert "would replace this input" in result.stderr
    assert labels.read_text() == text
