"""./run train, as a user runs it. Starting PyTorch is slow, so refusals are called in place."""

import argparse
import json
import os
import shutil
import subprocess
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path
from unicodedata import normalize

import pytest

pytest.importorskip("timm", reason="only ./run test --full installs requirements/train.txt")

import numpy as np
import torch
from pictures import paint_bursts
from PIL import Image, ImageOps
from safetensors import safe_open

from sbcformer_torch.network import SBCFormer
from sbcformer_torch.preprocessing import DEVIATION, MEAN, load_crop, load_photo
from sbcformer_torch.training import TrainingError
from sbcformer_torch.training.batches import Batches, finished, reseed
from sbcformer_torch.training.lessons import Labels
from sbcformer_torch.training.model_files import read_model, replacing
from sbcformer_torch.training.options import parse_options
from sbcformer_torch.training.photos import Photo, find_photos, split
from sbcformer_torch.training.session import choose_photos, fit_head, train
from sbcformer_torch.training.trainer import Trainer
from sbcformer_torch.variants import VARIANTS

ROOT = Path(__file__).resolve().parents[2]
PLANT_MODEL = ROOT / "models/plants-xs.safetensors"
SAMPLE = ROOT / "docs/samples/dandelion.jpg"
COLOURS = {"Red": (200, 30, 30), 'blå "sky"': (30, 30, 200)}
QUICK = ["--batch", "4", "--workers", "0"]
PLAIN = ["--augment=none", "--mixup=0", "--cutmix=0", "--erasing=0", "--smallest-crop=0.5"]


def fill(folder, count, seed=0):
    random = np.random.default_rng(seed)
    for label, colour in COLOURS.items():
        (folder / label).mkdir(parents=True)
        for number in range(count):
            pixels = colour + random.integers(-30, 30, (24, 32, 3))
            Image.fromarray(pixels.astype(np.uint8)).save(folder / label / f"{number}.png")
    return folder


@pytest.fixture
def photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return fill(Path("photos"), 3)


def command(*arguments):
    return [ROOT / "run", "train", *QUICK, *map(str, arguments)]


def run(*arguments, status=0):
    result = subprocess.run(command(*arguments), capture_output=True, text=True, timeout=600)
    assert result.returncode == status, result.stderr
    assert "Traceback" not in result.stderr
    return result.stderr


def train_here(*arguments):
    train(parse_options([*QUICK, "--epochs=1", *map(str, arguments)]))


def engine(*arguments):
    binary = Path(ROOT, os.environ["SBCFORMER_BIN"], "sbcformer")
    return json.loads(subprocess.check_output([binary, *arguments, "--format", "json"]))


def assert_engine_agrees(file, photo=SAMPLE):
    model, labels = read_model(Path(file))
    with torch.inference_mode():
        expected = model(torch.from_numpy(load_crop(photo)))[0]
    answer = engine("classify", "--model", file, "--logits", photo)
    assert answer["logits"] == pytest.approx(expected.tolist(), abs=1e-4)
    assert answer["top"][0]["label"] == labels[expected.argmax()]


def test_two_processes_learn_new_classes_and_count_as_the_engine_does(photos):
    photos, validation = fill(Path("eight"), 8), fill(Path("validation"), 2, seed=1)
    shutil.copy(photos / "Red/0.png", validation / 'blå "sky"/misfiled.png')
    (photos / "Red/cut\x1b.jpg").write_bytes(SAMPLE.read_bytes()[:9000])
    recipe = [
        "--epochs=8",
        "--batch=16",
        "--learning-rate=1e-3",
        *PLAIN,
        "--processes",
        2,
        "--fp16",
    ]
    log = run(photos, "--model", PLANT_MODEL, "--validation", validation, *recipe, status=1)
    assert log.count(r"skipping eight/Red/cut\x1b.jpg: image file is truncated") == 1
    assert "16 photos in 2 classes, 2 x 8 a step" in log
    assert "wrote trained.safetensors: held-out top-1 4 of 5" in log
    assert engine("eval", validation, "--model", "trained.safetensors")["top1"] == 4 / 5
    assert_engine_agrees("trained.safetensors")
    with safe_open("trained.safetensors", "pt") as file:
        assert file.metadata() == {"labels": json.dumps(list(COLOURS)), "sbcformer_format": "1"}
        assert file.get_tensor("head.weight").dtype == torch.float16


def test_a_mistake_gets_one_line(photos):
    assert (
        run("nowhere", status=1)
        == "train: nowhere: cannot read the folder: No such file or directory\n"
    )


def test_a_killed_run_resumes_to_the_same_weights(photos):
    checkpoint, output = Path("trained.safetensors.checkpoint"), Path("trained.safetensors")
    with subprocess.Popen(command(photos, "--epochs", 4)) as process:
        while not checkpoint.exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert not output.exists()
    with pytest.raises(TrainingError, match="differs in --epochs; delete it"):
        train_here(photos)
    with pytest.raises(TrainingError, match="differs in the photos"):
        train_here(fill(Path("more"), 4), "--epochs=4")
    assert "resuming after epoch" in run(photos, "--epochs", 4)
    assert not checkpoint.exists()

    train_here(photos, "--epochs=4", "--output=whole.safetensors")
    resumed, whole = (read_model(file)[0] for file in (output, Path("whole.safetensors")))
    # A GPU's sums have no fixed order.
    if not torch.cuda.is_available():
        torch.testing.assert_close(resumed.state_dict(), whole.state_dict(), rtol=0, atol=0)
    assert_engine_agrees(output)


def running_in(folder):
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        with suppress(OSError):
            found += [link.parent.name] if link.readlink() == folder else []
    return found


def test_a_kill_ends_the_workers_too(photos, tmp_path):
    before = running_in(tmp_path)
    with subprocess.Popen(command(photos, "--epochs", 200, "--processes", 2)) as process:
        while not Path("trained.safetensors.checkpoint").exists() and process.poll() is None:
            time.sleep(0.01)
        during = running_in(tmp_path)
        process.kill()
    assert len(during) >= len(before) + 3
    deadline = time.monotonic() + 20
    while running_in(tmp_path) != before and time.monotonic() < deadline:
        time.sleep(0.1)
    assert running_in(tmp_path) == before
    assert not Path("trained.safetensors").exists()


def test_no_copy_of_a_photo_that_is_trained_on_is_measured(photos):
    validation = fill(Path("validation"), 1, seed=1)
    for file in list(photos.glob("*/*")):
        Image.open(file).save(file.with_suffix(".bmp"))
    training, held_out, _ = choose_photos(parse_options([*QUICK, str(photos)]))
    assert (len(training), len(held_out)) == (8, 2)
    assert not {p.path.with_suffix("") for p in training} & {
        p.path.with_suffix("") for p in held_out
    }

    expected = find_photos(validation, True, [])
    shutil.copy(photos / "Red/1.png", validation / "Red/copy.png")
    options = parse_options([*QUICK, str(photos), "--validation=validation"])
    assert choose_photos(options) == (find_photos(photos, True, []), expected, [])


@pytest.mark.parametrize("variant", ["S", "B", "L"])
def test_the_engine_runs_each_variant(photos, variant):
    train_here(photos, "--variant", variant, "--hold-out=0.9")
    assert engine("info", "--model", "trained.safetensors")["model"]["variant"] == variant
    assert_engine_agrees("trained.safetensors")


def test_the_defaults_are_the_papers_recipe():
    options = parse_options(["photos"])
    model = SBCFormer(VARIANTS["XS"], 2)
    trainer = Trainer(Labels(model, options), ["a", "b"], [Photo(SAMPLE, "a")] * 2000, options)
    assert (options.epochs, trainer.batches.size, options.clip) == (300, 200, 5)
    assert isinstance(trainer.optimizer, torch.optim.AdamW)
    assert [group["weight_decay"] for group in trainer.optimizer.param_groups] == [0, 0.05]
    for epoch, rate in (0, 1e-6), (5, 2.5e-4), (152.5, 1.3e-4), (300, 1e-5):
        trainer.schedule.step_update(int(10 * epoch))
        assert trainer.optimizer.param_groups[1]["lr"] == pytest.approx(rate)
    mixup = trainer.lesson.mixup
    assert (mixup.mixup_alpha, mixup.cutmix_alpha, mixup.label_smoothing) == (0.8, 1, 0.1)
    depths = [module.drop_prob for module in model.modules() if hasattr(module, "drop_prob")]
    assert depths == pytest.approx(np.linspace(0, 0.1, 7))
    steps = str(trainer.batches.augmentation(224))
    assert all(step in steps for step in ("RandAugment", "m=9, mstd=0.5"))
    assert (options.erasing, options.grey) == (0.25, 0)


def test_crops_are_normalised_and_some_are_greyed_or_erased():
    crop = torch.from_numpy(load_crop(SAMPLE))
    mean, deviation = (torch.tensor(each).view(3, 1, 1) for each in (MEAN, DEVIATION))
    crops = ((crop * deviation + mean) * 255).round().byte().repeat(100, 1, 1, 1)

    def changed(*arguments):
        reseed(0)
        found = finished(crops, parse_options(["photos", "--erasing=0", *arguments]))
        return found[(found - crop).abs().amax((1, 2, 3)) > 1e-5]

    assert len(changed()) == 0
    assert 15 <= len(changed("--erasing=0.25")) <= 35
    grey = changed("--grey=0.5") * deviation + mean
    assert 35 <= len(grey) <= 65
    wanted = Image.fromarray(crops[0].permute(1, 2, 0).numpy()).convert("L")
    assert (grey * 255 - torch.tensor(np.array(wanted))).abs().max() < 0.51


@pytest.mark.parametrize(
    ("known", "classes", "kept"),
    [("ba", "ab", True), ("", "ab", True), ("ac", "ab", False), ("", "abc", False)],
)
def test_the_head_is_kept_only_for_the_same_classes(known, classes, kept):
    model = SBCFormer(VARIANTS["XS"], 2)
    head = model.head
    labels = fit_head(model, list(known), list(classes))
    assert (model.head is head) == kept
    assert labels == list(known if kept and known else classes)
    assert model.head.out_features == len(classes)


def test_a_kept_head_has_the_labels_that_eval_gives_its_rows():
    numbers = [str(index) for index in range(12)]
    assert fit_head(SBCFormer(VARIANTS["XS"], 12), [], sorted(numbers)) == numbers
    known = [normalize("NFD", "é"), "a"]
    assert fit_head(SBCFormer(VARIANTS["XS"], 2), known, ["a", "é"]) == ["é", "a"]


def test_a_new_head_is_in_the_byte_order_of_its_folders(photos):
    (photos / "Red").rename(photos / normalize("NFD", "Épi"))
    train_here(photos)
    assert read_model(Path("trained.safetensors"))[1] == ["Épi", 'blå "sky"']


def test_an_authors_checkpoint_loads_under_its_earlier_names(tmp_path):
    expected = read_model(PLANT_MODEL)[0].state_dict()
    stored = {"patch_embed.stem.0.conv.weight": torch.zeros(1)}
    for name, tensor in expected.items():
        name = name.replace("sbcformer_", "slendervit_").replace("MAttn", "mobile_trans")
        name = name.replace("invres_blocks.InvRes", "mv2_blocks.mv2").replace("Mixer", "proj")
        stored[name] = tensor
    torch.save({"model": stored, "args": argparse.Namespace(lr=1)}, tmp_path / "a.pth")
    torch.testing.assert_close(read_model(tmp_path / "a.pth")[0].state_dict(), expected)


@pytest.mark.parametrize("prefix", ["_orig_mod.", "module._orig_mod.", "_orig_mod.net.module."])
def test_a_wrapped_checkpoint_loads_as_in_the_engine(tmp_path, prefix):
    expected = read_model(PLANT_MODEL)[0].state_dict()
    stored = {prefix + name.replace("head.", "head.1."): t for name, t in expected.items()}
    average = {name: torch.zeros_like(t) for name, t in stored.items()}
    torch.save({"model_ema": average, "model_state_dict": stored}, tmp_path / "a.pth")
    torch.testing.assert_close(read_model(tmp_path / "a.pth")[0].state_dict(), expected)

    torch.save(stored | {f"{prefix}head.lora_A.weight": torch.ones(2, 288)}, tmp_path / "a.pth")
    with pytest.raises(TrainingError, match="head"):
        read_model(tmp_path / "a.pth")
    torch.save(stored | {"classifier.weight": torch.ones(2, 17)}, tmp_path / "a.pth")
    with pytest.raises(TrainingError, match=r"unused.*classifier\.weight"):
        read_model(tmp_path / "a.pth")


def test_near_copies_fall_on_one_side(tmp_path):
    folder = paint_bursts(tmp_path / "photos", classes=2, scenes=10, frames=3)
    training, held_out, _ = choose_photos(parse_options([*QUICK, str(folder), "--hold-out=0.3"]))
    trained, measured = (
        {(p.label, p.path.name[2:]) for p in side} for side in (training, held_out)
    )
    assert (len(trained), len(measured), trained & measured) == (14, 6, set())


def test_linked_folders_come_once_and_videos_are_named(photos, capsys):
    expected = find_photos(photos, True, [])
    (photos / "Red/link").symlink_to('../blå "sky"')
    (photos / "Red/clip.AVI").touch()
    assert find_photos(photos, True, []) == expected
    assert "clip.AVI: skipped: it is a video" in capsys.readouterr().err


def test_what_gives_no_image_is_named_and_counted(photos, capsys):
    (photos / "Red" / "/".join("a" * 101)).mkdir(parents=True)
    (photos / "Red/gone.jpg").symlink_to("/no/drive")
    found = find_photos(photos, True, lacking := [])
    assert {photo.path for photo in found} == set(photos.glob("*/*.png"))
    assert [photo.path.name for photo in lacking] == ["a", "gone.jpg"]
    assert "limit of 100 folders" in capsys.readouterr().err


def test_ten_bits_in_sixteen_are_refused(tmp_path):
    Image.fromarray(np.arange(1024, dtype=np.uint16).reshape(32, 32)).save(tmp_path / "a.png")
    with pytest.raises(ValueError, match="only the range"):
        load_photo(tmp_path / "a.png")


def test_a_checkpoint_cannot_run_code(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"model": MakesAFolder()}, tmp_path / "a.pth")
    with pytest.raises(TrainingError, match="holds no SBCFormer"):
        read_model(tmp_path / "a.pth")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("change", "arguments", "message"),
    [
        ("mkdir photos/new", "", "new: there are no images"),
        ("mkdir photos/new; touch photos/new/a.heic", "", "none of this class's photos"),
        ("mkdir photos/$'\\xe5'", "", "must be UTF-8"),
        ("ln -s . photos/all", "", "all: this link holds all the classes"),
        ("touch photos/a.JPG", "", "a.JPG: this photo has no class"),
        ("rm -r photos/Red", "", "at least two classes"),
        ("rm -r photos/*", "", "one subfolder a class"),
        ("cp -r photos v; mv v/Red v/red", "--validation v", "red: not a class"),
        (":", "--validation photos", "that is trained on"),
        ("mkdir -p v/Red; ln -s $PWD/photos/bl*/0.png v/Red", "--validation v", "must not hold"),
        ("cp -r photos v", "--validation v", "that is trained on"),
        (":", "--output missing/a", "cannot write there"),
        (":", "--output photos", "not a regular file"),
        ("mkfifo pipe; ln -s pipe a", "--output a", "not a regular file"),
        ("mkfifo trained.safetensors.checkpoint", "", "not a regular file"),
        ("touch a; ln -s a b", "--model a --output b", "would replace --model"),
        ("touch a", "--model a", "a: cannot read the model"),
        (f"head -c 99999 '{PLANT_MODEL}' >a", "--model a", "a: cannot read the model"),
        ("echo x >trained.safetensors.checkpoint", "", "cannot read this checkpoint"),
        ("ln -s /no/drive photos/Green", "", "Green: it is a link to /no/drive"),
        (":", "--output photos/Red/0.png", "not an SBCFormer in safetensors"),
        (":", "--augment rnad", "no policy 'rnad'"),
        (":", "--learning-rate 1e30 --epochs 3", "diverged"),
    ],
)
def test_refusals_name_the_cause(photos, change, arguments, message):
    subprocess.run(["bash", "-c", change], check=True)
    with pytest.raises(TrainingError, match=message):
        train_here(photos, *arguments.split())
    assert not Path("trained.safetensors").exists()


def test_a_link_stays_a_link_and_its_target_keeps_its_mode(tmp_path):
    link, target = tmp_path / "link", tmp_path / "target"
    target.touch(0o600)
    link.symlink_to("target")
    with replacing(link) as file:
        file.write(b"new")
    assert link.is_symlink()
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (b"new", 0o600)


@pytest.mark.parametrize(("count", "batch"), [(3, 4), (201, 102), (399, 200), (100_001, 200)])
def test_an_epoch_shows_every_photo(count, batch):
    photos, options = [Photo(SAMPLE, "a")] * count, parse_options(["photos"])
    source = Batches(photos, ["a", "b"], options)
    batches = list(islice(source.indices_from(source.steps_in_epoch), source.steps_in_epoch))
    assert {len(each) for each in batches} == {batch}
    assert {index for each in batches for index in each} == set(range(count))


def test_a_failed_write_keeps_the_old_file_and_no_draft(tmp_path):
    (tmp_path / ".model.123.part").write_text("from a run that was killed")
    file = tmp_path / "model"
    file.write_text("old")
    with pytest.raises(TypeError), replacing(file) as new:
        new.write("not bytes")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_the_photos_are_those_that_eval_finds(tmp_path):
    wanted = ["daisy/a.JPEG", "daisy/deep/er/b.png", "rose/IMG_1", "rose/c.jfif", "rose/d.cgi"]
    unwanted = ["daisy/._a.jpg", ".trash/d.jpg", "rose/notes.txt", "rose/e.jpg.part"]
    unwanted += ["__MACOSX/f.jpg", "$RECYCLE.BIN/f.jpg"]
    for name in *wanted, *unwanted, "rose/@eaDir/g.jpg":
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(SAMPLE, tmp_path / name)
    (tmp_path / "list.csv").write_text("BMI,P5")
    (tmp_path / "daisy/deep/loop").symlink_to("..")
    (tmp_path / "rose/all").symlink_to("..")
    assert find_photos(tmp_path, True, []) == [Photo(tmp_path / n, n.split("/")[0]) for n in wanted]
    assert engine("eval", tmp_path, "--model", PLANT_MODEL)["images"] == len(wanted)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", ["jpg", "png", "webp"])
def test_photos_are_turned_upright(tmp_path, orientation, suffix):
    exif, file = Image.Exif(), tmp_path / f"a.{suffix}"
    exif[0x112] = orientation
    Image.open(SAMPLE).reduce(20).save(file, exif=exif)
    assert load_photo(file).tobytes() == ImageOps.exif_transpose(Image.open(file)).tobytes()


@pytest.mark.filterwarnings("ignore:.*EXIF")
def test_odd_photos_are_read_as_the_engine_reads_them(tmp_path):
    photo, exif = Image.open(SAMPLE), Image.Exif()
    exif[0x112] = 6
    photo.save(tmp_path / "turned.jpg", exif=exif)
    photo.save(tmp_path / "xmp.jpg", xmp=b'<x tiff:Orientation="6"/>')
    photo.save(tmp_path / "broken.jpg", exif=b"Exif\0\0nonsense")
    photo.save(tmp_path / "short.jpg", exif=b"Exif\0\0II*\0")
    Image.fromarray(np.asarray(photo.convert("L"), np.uint16) * 257).save(tmp_path / "deep.png")
    for file in tmp_path.iterdir():
        assert_engine_agrees(PLANT_MODEL, file)


@pytest.mark.parametrize("seed", range(20))
def test_every_class_is_trained_on_and_measured_if_it_can_be(seed):
    random = np.random.default_rng(seed)
    sizes, share = {"one": 1, "two": 2, "many": random.integers(3, 200)}, random.uniform()
    photos = [Photo(Path(c, f"{i}.jpg"), c) for c, size in sizes.items() for i in range(size)]
    training, held_out = split(photos, share)
    assert sorted(training + held_out) == sorted(photos)
    assert {photo.label for photo in training} == set(sizes)
    assert {photo.label for photo in held_out} == {"two", "many"}
    assert abs(len(held_out) - 1 - share * sizes["many"]) <= 1
    assert set(split(photos[::-1], share)[1]) == set(held_out)
    assert split(photos, 0)[1] == []
