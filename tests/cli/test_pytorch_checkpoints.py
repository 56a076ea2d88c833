"""Whole models as PyTorch saves them, against the golden outputs and the PyTorch module."""

import argparse
import copy
import json
import re
from pathlib import Path

import pytest

pytest.importorskip("torch", reason="PyTorch is not installed; ./run test --full installs it")

import torch
from command import PLANT_MODEL, ROOT, SAMPLE, TOLERANCE, classify_sample, records, run
from safetensors.torch import load_file, save_model

from sbcformer_torch.network import SBCFormer
from sbcformer_torch.variants import VARIANTS
from sbcformer_torch.weights import formula_model, load_tensors, model_tensors

KEYS = ROOT.parent / "shared/golden/checkpoint-keys-B.txt"
EARLIER_NAMES = {
    "sbcformer_blocks.": "slendervit_blocks.",
    "sbcformer_blk.": "slendervit_block.",
    "invres_blocks.InvRes_": "mv2_blocks.mv2_",
    "mixer.Mixer_": "mixer.proj_",
    "MAttn_": "mobile_trans_",
}


def as_the_authors(model: SBCFormer) -> SBCFormer:
    """They register two modules twice, and keep each attention's table of distances."""
    model.patch_embed = model.merging_blocks[0]
    model.sbcformer_blk = model.sbcformer_blocks[2]
    for name, module in model.named_modules():
        if name.endswith(".attn"):
            module.register_buffer("attention_bias_idxs", torch.zeros(49, 49, dtype=torch.int64))
    return model


def earlier_name(name: str) -> str:
    return re.sub("|".join(map(re.escape, EARLIER_NAMES)), lambda it: EARLIER_NAMES[it[0]], name)


def save_training_checkpoint(model: SBCFormer, file: Path, rename=str) -> None:
    trained = copy.deepcopy(model)
    optimizer = torch.optim.AdamW(trained.parameters())
    scheduler = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 300)
    for weight in trained.parameters():
        weight.grad = torch.ones_like(weight)
    optimizer.step()
    checkpoint = {
        "model": {rename(name): tensor for name, tensor in model.state_dict().items()},
        "optimizer": optimizer.state_dict(),
        "lr_scheduler": scheduler.state_dict(),
        "epoch": 299,
        "acc": 80.0,
        "args": argparse.Namespace(model="SBCFormer_B", output_dir=Path("out")),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(torch.serialization, "location_tag", lambda _: "cuda:0")
        torch.save(checkpoint, file)


def plant_model() -> SBCFormer:
    return load_tensors(SBCFormer(VARIANTS["XS"], 17), load_file(PLANT_MODEL))


@pytest.mark.skipif(not KEYS.exists(), reason="the list of keys is not in ../shared")
def test_the_stand_in_has_the_authors_keys() -> None:
    keys = {line.split()[0] for line in KEYS.read_text().splitlines()}
    assert set(as_the_authors(SBCFormer(VARIANTS["B"])).state_dict()) == keys


@pytest.mark.parametrize("rename", [str, earlier_name])
def test_the_authors_checkpoint(tmp_path: Path, rename) -> None:
    checkpoint, converted = tmp_path / "checkpoint.pth", tmp_path / "converted"
    save_training_checkpoint(as_the_authors(formula_model("B")), checkpoint, rename)
    (report,) = records("bench", "--model", checkpoint, "--runs", 1, "--logits")
    golden = json.loads((ROOT / "tests/golden/B.json").read_text())
    assert report["logits"] == pytest.approx(golden["logits"], abs=TOLERANCE)

    assert "'tench' to 'toilet tissue'" in run("convert", checkpoint, "--output", converted).stdout
    assert classify_sample("--model", converted) == classify_sample("--model", checkpoint)
    module = load_tensors(SBCFormer(VARIANTS["B"]), load_file(converted))
    expected = model_tensors(formula_model("B"))
    torch.testing.assert_close(model_tensors(module), expected, rtol=0, atol=0)


SAVERS = {
    "bare": lambda model, file: torch.save(model.state_dict(), file),
    "half": lambda model, file: torch.save({"state_dict": model.half().state_dict()}, file),
    "channels last": lambda model, file: torch.save(
        model.to(memory_format=torch.channels_last).state_dict(), file, pickle_protocol=4
    ),
    "wrapped": lambda model, file: torch.save(
        torch.compile(torch.nn.DataParallel(model)).state_dict(), file
    ),
    "module": lambda model, file: torch.save({"model": as_the_authors(model)}, file),
    "compiled module": lambda model, file: torch.save(torch.compile(model), file),
    "beside other tensors": lambda model, file: torch.save(
        {"net": model.state_dict(), "score_mean": torch.ones(3), "curve": [torch.ones(2, 2)]}, file
    ),
    "without repeats": lambda model, file: save_model(as_the_authors(model), file),
}


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize("way", SAVERS)
def test_each_way_of_saving_gives_the_same_logits(tmp_path: Path, way: str) -> None:
    SAVERS[way](plant_model(), str(tmp_path / "model"))
    assert classify_sample("--model", tmp_path / "model")["logits"] == classify_sample()["logits"]


@pytest.mark.parametrize("whole", [False, True], ids=["state dict", "module"])
def test_a_wrappers_own_parameter_is_named(tmp_path: Path, whole: bool) -> None:
    wrapper = torch.nn.ModuleDict({"model": plant_model()})
    wrapper.prototypes = torch.nn.Parameter(torch.ones(3, 17))
    torch.save({"saved": wrapper if whole else wrapper.state_dict()}, tmp_path / "model")
    assert "prototypes" in run("classify", SAMPLE, "--model", tmp_path / "model", status=1).stderr


def test_bfloat16_is_widened_as_pytorch_does(tmp_path: Path) -> None:
    model = plant_model().bfloat16()
    torch.save(model.state_dict(), tmp_path / "model")
    run("convert", tmp_path / "model", "--output", tmp_path / "out")
    expected = model_tensors(model.float())
    torch.testing.assert_close(load_file(tmp_path / "out"), expected, rtol=0, atol=0)


def test_convert_says_that_it_left_the_moving_average(tmp_path: Path) -> None:
    average = formula_model("XS").state_dict()
    torch.save({"model_ema": average, "model": plant_model().state_dict()}, tmp_path / "model")
    result = run("convert", tmp_path / "model", "--output", tmp_path / "out")
    assert "under 'model', not those under 'model_ema'" in result.stderr
    assert "17 classes" in result.stdout


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_quantised_model_is_refused(tmp_path: Path) -> None:
    tensors = plant_model().state_dict()
    tensors["head.weight"] = torch.quantize_per_tensor(tensors["head.weight"], 0.1, 0, torch.qint8)
    torch.save(tensors, tmp_path / "model")
    assert "unquantised" in run("classify", SAMPLE, "--model", tmp_path / "model", status=1).stderr
