"""Configures the kernels' build, and compiles nothing of it."""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from command import ROOT

pytestmark = pytest.mark.slow

PROJECT = f"""\
cmake_minimum_required(VERSION 4.4)
project(kernels_alone LANGUAGES CXX)
set(PROJECT_SOURCE_DIR "{ROOT}")
if(KERNEL) # As on a board with Debian 13, whose compiler is not a cross compiler.
  set(CMAKE_SYSTEM_PROCESSOR ${{KERNEL}})
  set(CMAKE_CXX_COMPILER_VERSION 14.2)
endif()
include("{ROOT}/cmake/settings.cmake")
include("{ROOT}/cmake/kernels.cmake")
get_directory_property(options COMPILE_OPTIONS)
message(STATUS "libraries: ${{libraries}} options: ${{options}}")
"""


def configure(folder, *options, **variables):
    (folder / "CMakeLists.txt").write_text(PROJECT)
    command = ["cmake", "-S", folder, "-B", folder / "build", "-GNinja", *options]
    environment = {name: value for name, value in os.environ.items() if name != "Halide_DIR"}
    return subprocess.run(command, capture_output=True, text=True, env=environment | variables)


@pytest.fixture
def release(tmp_path):
    """The Halide at hand, in a folder that nothing searches."""
    wheel = Path(sysconfig.get_path("platlib"), "halide/lib64/cmake/Halide")
    found = Path(os.environ.get("Halide_DIR", wheel))  # noqa: SIM112
    shutil.copytree(found.parents[2], tmp_path / "release", copy_function=os.symlink)
    return tmp_path / "release" / found.relative_to(found.parents[2])


def halide_in_use(folder):
    cache = (folder / "build/kernels/CMakeCache.txt").read_text()
    return [Path(path) for path in re.findall(r"^Halide(?:Helpers)?_DIR:\w+=(.*)", cache, re.M)]


def test_halide_dir_reaches_the_generator_and_a_wrong_one_is_an_error(tmp_path, release):
    assert configure(tmp_path).returncode == 0
    assert release not in halide_in_use(tmp_path)
    assert configure(tmp_path, Halide_DIR=str(tmp_path)).returncode == 1
    assert configure(tmp_path, f"-DHalide_DIR={release}").returncode == 0
    assert set(halide_in_use(tmp_path)) == {release, release.with_name("HalideHelpers")}


@pytest.mark.parametrize(
    ("compiler", "kernel", "libraries"),
    [
        ("aarch64-linux-gnu-g++", "aarch64", "halide_aarch64;neon;"),
        ("arm-linux-gnueabihf-g++", "aarch64", "halide_armhf;neon32;"),
        ("arm-linux-gnueabihf-g++", "armv7l", "halide_armhf;neon32;"),
    ],
)
def test_a_board_gets_the_kernels_of_its_compiler(tmp_path, compiler, kernel, libraries):
    for name in re.findall(r"library\((neon\w*)", (ROOT / "schedules/targets.cmake").read_text()):
        (tmp_path / f"{name}.cpp").touch()
    prebuilt = ["-DSBCFORMER_PREBUILT_KERNELS=ON", f"-DSBCFORMER_KERNEL_DIR={tmp_path}"]
    result = configure(tmp_path, f"-DKERNEL={kernel}", *prebuilt, CXX=compiler)
    assert result.returncode == 0, result.stderr
    assert f"libraries: {libraries}" in result.stdout
    for option in ("-march=armv7-a", "-mfp16-format=ieee"):
        assert (option in result.stdout) == ("armhf" in libraries)
