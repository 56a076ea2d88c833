"""Which model is loaded, and what a faulty one is told."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from command import SAMPLE, STARTER, TOLERANCE, binary, classify_sample, records, run
from safetensors.numpy import load_file, save_file
from starter import save_starter

TENSOR = "sbcformer_blocks.1.trans_blocks.MAttn_2.mlp.fc1.weight"


def test_fp32_and_unused_tensors_change_nothing(tmp_path: Path) -> None:
    model = save_starter(tmp_path, {"norm.num_batches_tracked": np.array([3])})
    assert classify_sample("--model", model)["logits"] == classify_sample()["logits"]


def test_the_class_count_follows_from_the_head(tmp_path: Path) -> None:
    starter = load_file(STARTER)
    model = save_starter(
        tmp_path, {name: starter[name][3:6] for name in ("head.weight", "head.bias")}
    )
    record = classify_sample("--model", model)
    assert record["logits"] == pytest.approx(classify_sample()["logits"][3:6], abs=TOLERANCE)
    assert record["top"][0]["label"] == "2"


@pytest.mark.parametrize(
    "replacement",
    [None, np.zeros((160, 640), np.float32), np.full((640, 160), np.nan, np.float32)],
    ids=["missing", "misshapen", "not finite"],
)
def test_a_faulty_tensor_is_named(tmp_path: Path, replacement: np.ndarray | None) -> None:
    model = save_starter(tmp_path, {TENSOR: replacement})
    message = run("classify", SAMPLE, "--model", model, status=1).stderr
    assert TENSOR in message
    assert message.count(model.name) == 1


def test_the_models_labels_must_match_its_classes(tmp_path: Path) -> None:
    model = save_starter(tmp_path, {}, labels='["one", "two"]')
    assert "labels" in run("classify", SAMPLE, "--model", model, status=1).stderr


def test_the_option_beats_the_variable_beats_the_starter(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("SBCFORMER_MODEL", str(save_starter(tmp_path, {})))
    output = run("classify", SAMPLE).stdout
    assert output.startswith("changed ")
    assert "plant classes" not in output
    assert "plant classes" in run("classify", SAMPLE, "--model", STARTER).stdout


def test_a_copied_binary_finds_the_starter_beside_it(tmp_path: Path) -> None:
    launcher = [shutil.copy(binary(), tmp_path)]
    (report,) = records("info", launcher=launcher, status=1)
    assert "--model" in report["model"]["error"]
    shutil.copy(STARTER, tmp_path)
    assert classify_sample(launcher=launcher) == classify_sample()


def save_two_networks(folder: Path, *keys: str) -> Path:
    tensors = {f"{key}.{name}": v for name, v in load_file(STARTER).items() for key in keys}
    save_file(tensors, folder / "two.safetensors")
    return folder / "two.safetensors"


@pytest.mark.parametrize("key", ["cinema_net", "emax", "Emanuel", "SCHEMA", "EMAIL"])
def test_ema_inside_a_word_breaks_no_tie(tmp_path: Path, key: str) -> None:
    model = save_two_networks(tmp_path, key, "teacher")
    assert "several networks" in run("classify", SAMPLE, "--model", model, status=1).stderr


@pytest.mark.parametrize("key", ["ema", "net_ema2", "netEma", "netEMA", "EMANet", "emaNet"])
def test_the_choice_among_networks_is_told(tmp_path: Path, key: str) -> None:
    model = save_two_networks(tmp_path, key, "teacher")
    messages = run("classify", SAMPLE, "--model", model).stderr
    assert f"under 'teacher', not those under '{key}'" in messages


def test_other_commands_tell_the_choice_once(tmp_path: Path) -> None:
    model = save_two_networks(tmp_path, "model", "model_ema")
    (tmp_path / "photos/0").mkdir(parents=True)
    shutil.copy(SAMPLE, tmp_path / "photos/0")
    for command in (["info"], ["eval", tmp_path / "photos", "--precision=int8"]):
        assert run(*command, "--model", model).stderr.count("not those under") == 1
