"""./run train --teacher. The teachers are made here, so that nothing is downloaded."""

import json
from copy import deepcopy
from pathlib import Path
from types import MethodType

import pytest

pytest.importorskip("timm", reason="only ./run test --full installs requirements/train.txt")

import timm
import torch
import transformers
from pictures import scene
from safetensors.torch import save_file
from test_training import PLANT_MODEL, QUICK, SAMPLE, engine, run

from sbcformer_torch.network import SBCFormer, table_offsets
from sbcformer_torch.preprocessing import load_crop
from sbcformer_torch.training import TrainingError, session
from sbcformer_torch.training.model_files import read_model
from sbcformer_torch.training.options import parse_options
from sbcformer_torch.training.speed import spread_by_product
from sbcformer_torch.training.teachers import OwnTeacher, folded, load_teacher
from sbcformer_torch.variants import VARIANTS

SMALL = ["--stages=64:0.99", "--teacher-size=64"]
HALVES = [0.5] * 3


@pytest.fixture
def frames(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("frames/monday").mkdir(parents=True)
    for seed in range(12):
        scene(seed, (64, 48)).save(f"frames/{'monday/' * (seed % 2)}{seed}.png")
    return "frames"


def distil(*arguments):
    return session.train(parse_options([*QUICK, *SMALL, *map(str, arguments)]))


def save_timm_teacher(name):
    model = timm.create_model(name, num_classes=3).eval()
    card = model.pretrained_cfg | {"mean": HALVES, "std": HALVES}
    config = {"architecture": name, "num_classes": 3, "label_names": ["a", "b", "c"]}
    Path(name).mkdir()
    Path(name, "config.json").write_text(json.dumps({**config, "pretrained_cfg": card}))
    save_file(model.state_dict(), f"{name}/model.safetensors")
    return f"local-dir:{name}", model


def save_transformers_teacher(name):
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    if name == "vit":
        config = transformers.ViTConfig(**sizes, id2label=dict(enumerate("abc")))
        model = transformers.ViTForImageClassification(config).eval()
    else:
        model = transformers.Dinov2Model(transformers.Dinov2Config(**sizes)).eval()
    model.save_pretrained(name)
    transformers.ViTImageProcessor(image_mean=HALVES, image_std=HALVES).save_pretrained(name)
    return name, lambda pixels: model(pixel_values=pixels).logits


@pytest.mark.parametrize("name", ["resnet10t", "vit_tiny_patch16_224", "vit"])
def test_a_teacher_sees_its_own_statistics_and_gives_its_labels(frames, name):
    teacher, model = (save_transformers_teacher if name == "vit" else save_timm_teacher)(name)
    crop = torch.from_numpy(load_crop(SAMPLE))
    mean, deviation = (
        torch.tensor(each).view(3, 1, 1)
        for each in (timm.data.IMAGENET_DEFAULT_MEAN, timm.data.IMAGENET_DEFAULT_STD)
    )
    logits, last_map = load_teacher(teacher)(crop, 224)
    torch.testing.assert_close(logits, model((crop * deviation + mean) * 2 - 1), atol=1e-4, rtol=0)
    assert last_map.shape[2:] == ((7, 7) if name == "resnet10t" else (14, 14))

    assert distil(frames, "--teacher", teacher, "--epochs=1") == 0
    assert engine("info", "--model", "trained.safetensors")["model"]["labels"] == ["a", "b", "c"]


def test_a_teacher_without_classes_comes_second(frames):
    dino, _ = save_transformers_teacher("dino")
    with pytest.raises(TrainingError, match="first --teacher must have classes"):
        distil(frames, "--teacher", dino)
    distil(frames, "--teacher", PLANT_MODEL, "--teacher", dino, "--epochs=1")
    assert read_model(Path("trained.safetensors"))[1] == read_model(PLANT_MODEL)[1]


def test_the_student_comes_nearer_to_its_teacher(frames, capsys):
    distil(frames, "--teacher", PLANT_MODEL, "--epochs=12", "--batch=12", "--smallest-crop=0.9")
    losses = [float(word.split(",")[0]) for word in capsys.readouterr().err.split("loss ")[1:]]
    assert losses[-1] < 0.7 * losses[0]


def test_a_run_resumes_within_an_epoch_to_the_same_weights(frames, monkeypatch, capsys):
    arguments = [
        frames,
        "--teacher",
        PLANT_MODEL,
        "--epochs=2",
        "--stages=64:0.5,96:0.4",
        "--mixup=1",
    ]
    save = session.save_checkpoint

    def save_and_stop(trainer, *others):
        save(trainer, *others)
        if trainer.step == 2:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(session, "save_checkpoint", save_and_stop)
        with pytest.raises(KeyboardInterrupt):
            distil(*arguments, "--checkpoint-minutes=0")
    distil(*arguments, "--workers=1")
    assert "resuming after epoch 0.6667" in capsys.readouterr().err
    distil(*arguments, "--output=whole.safetensors")
    resumed, whole = (read_model(Path(f"{name}.safetensors"))[0] for name in ("trained", "whole"))
    if not torch.cuda.is_available():
        torch.testing.assert_close(resumed.state_dict(), whole.state_dict(), rtol=0, atol=0)


def test_two_processes_stop_together_when_the_time_is_up(frames):
    Path("frames/cut.jpg").write_bytes(SAMPLE.read_bytes()[:9000])
    Path("later").mkdir()
    Path("later/a.jpg").symlink_to(SAMPLE)
    arguments = (
        "--teacher",
        PLANT_MODEL,
        *SMALL,
        "--hours=0.002",
        "--validation=later",
        "--batch=16",  # One step meets every photo, however slow the machine is.
    )
    log = run(frames, *arguments, "--processes=2", status=1)
    assert log.count("skipping frames/cut.jpg") == 1
    assert "of 0.002 hours" in log
    assert "wrote trained.safetensors: same top-1 as the teacher on" in log


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--teacher", "resnet19"], "no file, no model of timm's"),
        (["--teacher", "absent.safetensors"], "No such file"),
        (["--teacher", PLANT_MODEL, "--output", PLANT_MODEL], "would replace --teacher"),
        (["--teacher", PLANT_MODEL, "--validation", "frames/monday"], "that is trained on"),
    ],
)
def test_refusals_name_the_cause(frames, arguments, message):
    with pytest.raises(TrainingError, match=message):
        distil(frames, *arguments, "--epochs=1")


@pytest.mark.parametrize("arguments", ["--stages=100:0.5", "--stages=96:1", "--hold-out=0.2"])
def test_wrong_usage_is_refused(arguments):
    with pytest.raises(SystemExit):
        parse_options(["frames", "--teacher=resnet18", arguments])


def test_the_module_takes_any_multiple_of_32():
    model = SBCFormer(VARIANTS["XS"], 5).eval()
    assert model.last_map(torch.zeros(1, 3, 96, 320)).shape == (1, 288, 3, 10)
    offsets = table_offsets((3, 10))
    assert (offsets[0, 2 * 10 + 4], offsets[29, 0], offsets[0, 9]) == (7 * 2 + 4, 7 * 2 + 6, 6)
    with pytest.raises(ValueError, match="multiples of 32"):
        model(torch.zeros(1, 3, 100, 224))


def test_spreading_by_product_changes_neither_maps_nor_gradients():
    torch.manual_seed(0)
    plain = read_model(PLANT_MODEL)[0]
    spread_by_product(quick := deepcopy(plain))
    crops = torch.randn(2, 3, 64, 96)
    for model in plain, quick:
        model(crops).square().mean().backward()
    torch.testing.assert_close(quick(crops), plain(crops), rtol=0, atol=1e-4)
    for ours, theirs in zip(quick.parameters(), plain.parameters(), strict=True):
        assert torch.dist(ours.grad, theirs.grad) <= 1e-3 * theirs.grad.norm() + 1e-6


def test_a_teacher_is_folded_only_if_that_changes_nothing():
    def has_norms(teacher):
        return any(isinstance(module, torch.nn.BatchNorm2d) for module in teacher.modules())

    teacher = OwnTeacher(PLANT_MODEL).eval()
    assert not has_norms(folded(teacher).model.merging_blocks)
    layer = teacher.model.merging_blocks[1]
    layer.forward = MethodType(lambda self, x: self.norm(self.conv(x).relu()), layer)
    assert folded(teacher) is teacher
