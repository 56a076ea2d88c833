"""Installs each package outside the checkout, as a user would. `./run test --full` makes them."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy
import pytest
from command import ROOT, SAMPLE, TOLERANCE, classify_sample, run

pytestmark = pytest.mark.skipif(
    "SBCFORMER_PACKAGES" not in os.environ, reason="./run test --full makes the packages"
)

BUILD = ROOT / "build"
EXAMPLES = ROOT / "apps/examples"
TRIPLETS = {
    "release": "x86_64-linux-gnu",
    "aarch64": "aarch64-linux-gnu",
    "armhf": "arm-linux-gnueabihf",
}
EMULATORS = {
    "release": ("qemu-x86_64",),
    "aarch64": ("qemu-aarch64", "-cpu", "cortex-a72"),
    "armhf": ("qemu-arm", "-cpu", "cortex-a9"),
}
# Python's version, and the minor version of glibc 2.
SUITES = {"bookworm": ("3.11", 36), "trixie": ("3.13", 41)}


@pytest.fixture(autouse=True)
def _outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("SBCFORMER_MODEL", "PYTHONPATH", "LD_LIBRARY_PATH"):
        monkeypatch.delenv(name, raising=False)


def output(*command, **variables):
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    result = subprocess.run(
        [str(word) for word in command], capture_output=True, text=True, env=environment
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def check_command(*launcher):
    logits = classify_sample(launcher=launcher)["logits"]
    assert logits == pytest.approx(classify_sample()["logits"], abs=TOLERANCE)


def check_example(*launcher, **variables):
    best = classify_sample()["top"][0]
    percent, label = output(*launcher, SAMPLE, **variables).splitlines()[0].split(maxsplit=1)
    assert label == best["label"]
    assert float(percent.rstrip("%")) == pytest.approx(100 * best["probability"], abs=0.1)


def compile_with_pkg_config(prefix, preset="release"):
    flags = output(
        "pkg-config", "--cflags", "--libs", "sbcformer", PKG_CONFIG_LIBDIR=prefix / "lib/pkgconfig"
    )
    output(f"{TRIPLETS[preset]}-gcc", EXAMPLES / "classify.c", *flags.split(), "-o", "example")
    return "./example"


@pytest.fixture(scope="module")
def moved_prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    output("cmake", "--install", BUILD / "release", "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def test_the_installed_command_works_through_a_link(moved_prefix):
    Path("link").symlink_to(moved_prefix / "bin/sbcformer")
    check_command("./link")


def test_a_separate_cmake_project_finds_the_library(moved_prefix):
    Path("lib").symlink_to(moved_prefix / "lib")  # As Debian's /lib is.
    output("cmake", "-S", EXAMPLES, "-B", ".", "-GNinja", f"-DCMAKE_PREFIX_PATH={Path.cwd()}")
    output("cmake", "--build", ".")
    check_example("./classify_c")
    check_example("./classify_cpp")


def test_pkg_config_finds_the_library(moved_prefix):
    check_example(compile_with_pkg_config(moved_prefix), LD_LIBRARY_PATH=moved_prefix / "lib")


def test_the_man_page_describes_every_option(moved_prefix):
    page = moved_prefix / "share/man/man1/sbcformer.1.gz"
    shown = run(page, launcher=["man", "--warnings"], env={**os.environ, "MANWIDTH": "300"})
    assert shown.stderr == ""
    sections = dict(re.findall(r"^   sbcformer (\w+)(.*?)(?=^ {0,3}\S)", shown.stdout, re.M | re.S))
    assert list(sections) == re.findall(r"^  (\w+)", run("--help").stdout, re.M)
    for name, section in sections.items():
        _, entries = run(name, "--help").stdout.split("Print this help message and exit")
        assert section.split()[-len(entries.split()) :] == entries.split()


@pytest.mark.parametrize(
    ("preset", "library", "runtime"),
    [("release", "sse41", "x86_64"), ("aarch64", "neon", "aarch64"), ("armhf", "neon32", "armhf")],
)
def test_a_program_calls_a_kernel_installed_alone(preset, library, runtime):
    output("cmake", "--install", BUILD / preset, "--component", "kernels", "--prefix", Path.cwd())
    assert {path.suffix for path in Path().rglob("*") if path.is_file()} == {".a", ".h"}
    header = f"sbcformer/kernels/{library}.h"
    kernel = re.findall(r"(\w+_pool2_\d+)\(", Path("include", header).read_text())[0]
    output(
        *(f"{TRIPLETS[preset]}-gcc", "-static", Path(__file__).with_name("call_kernel.c")),
        *(f"-DKERNEL_HEADER=<{header}>", f"-DPOOL={kernel}", "-Iinclude", "-Llib/sbcformer"),
        *(f"-l{library}", f"-lhalide_{runtime}", "-lm"),
    )
    means = output(*EMULATORS[preset], "a.out").split()
    corners = [2 * x + 28 * y for y in range(7) for x in range(7)]
    assert [float(mean) for mean in means] == [corner + 7.5 for corner in corners]


@pytest.mark.parametrize("suite", SUITES)
@pytest.mark.parametrize("preset", TRIPLETS)
def test_the_debian_package_needs_only_what_it_declares(preset, suite):
    system = BUILD / f"systems/deb-{suite}-{preset}"
    command, library = system / "usr/bin/sbcformer", system / "usr/lib/libsbcformer.so"
    # On x86-64, the emulator would take a missing library from the host.
    needed = re.findall(r"NEEDED.*\[(.*)\]", output("readelf", "--dynamic", command, library))
    assert set(needed) <= {path.name for path in system.glob("**/lib*/**/*.so*")}
    emulator = (*EMULATORS[preset], "-L", system)
    check_command(*emulator, command)
    check_example(*emulator, compile_with_pkg_config(system / "usr", preset))
    assert "LESSER GENERAL" in (system / "usr/share/doc/sbcformer/copyright").read_text()
    assert (system / "usr/lib/systemd/system/sbcformer-watch@.service").exists()
    assert preset != "release" or list(system.glob("usr/lib/*/libmosquitto.so.1"))


@pytest.mark.parametrize("suite", SUITES)
@pytest.mark.parametrize("preset", ["release", "aarch64"])
def test_pip_picks_a_wheel_that_runs_on_a_bare_system(preset, suite):
    python = BUILD / f"systems/python-{suite}-{preset}/usr/bin/python"
    version, glibc = SUITES[suite]
    processor = TRIPLETS[preset].split("-")[0]
    install = [
        *(sys.executable, "-m", "pip", "install", "--target=site", "--no-compile", "--no-deps"),
        *("--only-binary=:all:", f"--python-version={version}"),
        *(f"--platform=manylinux_2_{minor}_{processor}" for minor in range(17, glibc + 1)),
    ]
    output(*install, "--no-index", "--find-links", os.environ["SBCFORMER_PACKAGES"], "sbcformer")
    output(*install, f"numpy=={numpy.__version__}")
    check_example(python, EXAMPLES / "classify.py", PYTHONPATH="site")
    check_command(*EMULATORS[preset], "-L", python.parents[2], "site/sbcformer/sbcformer")


def check_new_environment(*requirement):
    output(sys.executable, "-m", "venv", "venv")
    output("venv/bin/pip", "install", *requirement)
    assert re.findall(r"^\w+", output("venv/bin/pip", "freeze"), re.M) == ["numpy", "sbcformer"]
    check_example("venv/bin/python", EXAMPLES / "classify.py")
    check_command("venv/bin/sbcformer")


def test_the_wheel_works_in_a_new_environment():
    (wheel,) = Path(os.environ["SBCFORMER_PACKAGES"]).glob("*-cp311-*_x86_64.whl")
    check_new_environment(wheel)
    maps = output(
        "venv/bin/python", "-c", "import sbcformer; print(open('/proc/self/maps').read())"
    )
    codecs = re.findall(r"/\S*lib(?:jpeg|webp|exif)\S*", maps)
    assert codecs
    assert all(Path(codec).is_relative_to(Path.cwd()) for codec in codecs)
    names = {Path(name).name for name in zipfile.ZipFile(wheel).namelist()}
    assert {"py.typed", "_native.pyi", "LICENSE", "third-party-notices.txt"} <= names


def test_pip_builds_the_last_commit():
    check_new_environment(f"git+{ROOT.as_uri()}")
