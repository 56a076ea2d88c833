"""int8 keeps fp32's answers, even when a few channels dwarf the others."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pytest
from command import (
    PLANT_MODEL,
    PLANTS,
    SAMPLE,
    TOLERANCE,
    classify_sample,
    needs_plants,
    records,
    run,
)
from PIL import Image
from plant_model import plant_tensors, save_plant_model

LEAST_AGREEMENT = 0.985
LARGEST_FACTOR = 30
# This changes the odds of two classes by at most half. The sample's first class leads by far more.
LOGIT_TOLERANCE = 0.2

# A batch norm and the convolutions that read it. Only a ReLU or nothing lies between, so a positive
# factor passes through, and folding cannot cancel it.
Link = tuple[str, Sequence[str]]
STEM: list[Link] = [
    (f"merging_blocks.0.stem.{layer}.bn", [f"merging_blocks.0.stem.{layer + 2}.conv"])
    for layer in (0, 2)
]
STAGE_NORMS: list[Link] = [
    (f"{stage}.norm", [f"{stage}.proj.conv", f"{stage}.proj_fuse.conv"])
    for stage in ("sbcformer_blocks.0", "sbcformer_blocks.1")
]
Factors = Callable[[int], np.ndarray]


def three_outliers(channels: int) -> np.ndarray:
    return np.where(np.arange(channels) < 3, LARGEST_FACTOR, 1)


def spread(channels: int) -> np.ndarray:
    return np.geomspace(1, LARGEST_FACTOR, channels)


RESCALINGS: dict[str, tuple[list[Link], Factors]] = {
    "starter": ([], spread),
    "stem outliers": (STEM, three_outliers),
    "norm outliers": (STAGE_NORMS, three_outliers),
    "both spread": (STEM + STAGE_NORMS, spread),
}


@pytest.fixture(scope="module", params=RESCALINGS)
def model(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Path:
    links, make_factors = RESCALINGS[request.param]
    tensors, random = plant_tensors(), np.random.default_rng(0)
    for norm, readers in links:
        factors = random.permutation(make_factors(len(tensors[f"{norm}.bias"])))
        tensors[f"{norm}.weight"] *= factors
        tensors[f"{norm}.bias"] *= factors
        for reader in readers:  # proj_fuse reads the norm's channels first, and then others.
            tensors[f"{reader}.weight"][:, : len(factors)] /= factors[:, None, None]
    return save_plant_model(tmp_path_factory.mktemp("rescaled"), tensors)


@pytest.fixture(params=["auto", "avx2"])
def int8(request: pytest.FixtureRequest) -> list[str]:
    """The options that choose int8 on one target."""
    (report,) = records("info")
    if request.param not in [
        "auto",
        *(each["name"] for each in report["targets"] if each["usable"]),
    ]:
        pytest.skip(f"{request.param} cannot run here")
    return ["--precision", "int8", "--target", request.param]


def plant_answers(model: Path, *options: str) -> np.ndarray:
    found = records("classify", PLANTS, "--model", model, *options)
    return np.array([record["top"][0]["index"] for record in found])


@pytest.fixture(scope="module")
def fp32_answers() -> np.ndarray:
    return plant_answers(PLANT_MODEL)


def test_rescaling_keeps_the_samples_fp32_logits(model: Path) -> None:
    expected = classify_sample()["logits"]
    assert classify_sample("--model", model)["logits"] == pytest.approx(expected, abs=TOLERANCE)


@needs_plants
@pytest.mark.slow
def test_rescaling_keeps_every_fp32_answer(model: Path, fp32_answers: np.ndarray) -> None:
    np.testing.assert_array_equal(plant_answers(model), fp32_answers)


def test_the_samples_logits_stay_near_fp32(model: Path, int8: list[str]) -> None:
    expected, found = classify_sample(), classify_sample("--model", model, *int8)
    assert found["top"][0]["index"] == expected["top"][0]["index"]
    error = np.abs(np.subtract(found["logits"], expected["logits"])).max()
    assert TOLERANCE < error < LOGIT_TOLERANCE, "no error at all means that fp32 ran"


@needs_plants
@pytest.mark.slow
def test_the_answers_agree_with_fp32(
    model: Path, int8: list[str], fp32_answers: np.ndarray
) -> None:
    agreed = plant_answers(model, *int8) == fp32_answers
    print(f"{agreed.sum()} of {agreed.size} agree")
    assert agreed.mean() >= LEAST_AGREEMENT


# The bias that makes a channel's constant, and the layers that read it, by the ends of their names.
CONSTANTS = {
    "MLP": ("mlp.fc1.bias", ["mlp.fc2"]),
    "InvRes": ("dwconv_bn.bn.bias", ["pwconv2_bn"]),
    "values": ("attn.dwconv.bn.bias", ["attn.proj_out"]),
    "upsampling": ("0.norm.bias", ["0.proj", "0.proj_fuse"]),
}


@pytest.mark.parametrize("place", CONSTANTS)
@pytest.mark.parametrize("varies", [False, True])
def test_a_constant_that_the_next_bias_takes_back_costs_no_bits(
    tmp_path: Path, int8: list[str], place: str, varies: bool
) -> None:
    ending, readers = CONSTANTS[place]
    tensors = plant_tensors()
    for name in [name for name in tensors if name.endswith(ending)]:
        tensors[name][3] = 1000
        tensors[name.replace("bias", "weight")][3] *= varies
        for reader in (name.removesuffix(ending) + each for each in readers):
            if f"{reader}.bias" in tensors:
                tensors[f"{reader}.bias"] -= 1000 * tensors[f"{reader}.weight"][:, 3]
            else:
                column = tensors[f"{reader}.conv.weight"][:, 3, 0, 0]
                tensors[f"{reader}.bn.running_mean"] += 1000 * column
    model = save_plant_model(tmp_path, tensors)
    expected, found = classify_sample("--model", model), classify_sample("--model", model, *int8)
    assert found["logits"] == pytest.approx(expected["logits"], abs=LOGIT_TOLERANCE)


def test_a_constant_between_two_blocks_costs_no_bits(tmp_path: Path, int8: list[str]) -> None:
    tensors, block = plant_tensors(), "sbcformer_blocks.0.invres_blocks.InvRes_"
    tensors[f"{block}0.pwconv2_bn.bn.bias"][3] += 1000
    tensors[f"{block}1.pwconv2_bn.bn.bias"][3] -= 1000
    column = tensors[f"{block}1.pwconv1_bn.conv.weight"][:, 3, 0, 0]
    tensors[f"{block}1.pwconv1_bn.bn.running_mean"] += 1000 * column
    found = classify_sample("--model", save_plant_model(tmp_path, tensors), *int8)
    assert found["logits"] == pytest.approx(classify_sample()["logits"], abs=LOGIT_TOLERANCE)


def test_eval_counts_the_photos_on_which_the_precisions_agree(tmp_path: Path) -> None:
    # Leave two classes, and put the line between them where it parts the precisions on the sample.
    logits = np.array([classify_sample("--precision", each)["logits"] for each in ("fp32", "int8")])
    margins = logits[:, 0] - logits[:, 1]
    bias = plant_tensors()["head.bias"]
    bias[1] += margins.mean()
    bias[2:] = -100
    model = save_plant_model(tmp_path, {"head.bias": bias})

    # The class is int8's answer for the sample. There are more photos than in one burst of fp32.
    folder = tmp_path / "val" / str(int(margins[1] < margins[0]))
    folder.mkdir(parents=True)
    for number in range(70):
        shutil.copy(SAMPLE, folder / f"{number}.jpg")
    arguments = "eval", folder.parent, "--model", model, "--precision", "int8"
    (report,) = records(*arguments)
    assert (report["top1"], report["agreement"], report["precision"]) == (1, 0, "int8")

    for number in range(0, 70, 2):
        Image.new("RGB", (8, 8), "green").save(folder / f"{number}.jpg")
    assert records(*arguments)[0]["agreement"] == 0.5
    assert "same top-1 as fp32 (35)" in run(*arguments).stdout


@pytest.mark.parametrize("layer", ["0.proj_fuse", "1.invres_blocks.InvRes_0.pwconv2_bn"])
def test_an_overflow_is_not_rounded_into_an_answer(
    tmp_path: Path, int8: list[str], layer: str
) -> None:
    tensors, norm = plant_tensors(), f"sbcformer_blocks.{layer}.bn"
    spread = np.sqrt(tensors[f"{norm}.running_var"][:8])
    tensors[f"{norm}.weight"][:8] = 3e38 * np.minimum(1, spread)
    model = save_plant_model(tmp_path, tensors)
    assert (
        "logits are not finite" in run("classify", SAMPLE, "--model", model, *int8, status=1).stderr
    )
