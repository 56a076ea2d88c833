"""What libsbcformer.so shows to a process, and how it finds the starter."""

import re
import shutil

import pytest
from built import BIN, PACKAGES, PHOTO, PLANT_MODEL, ROOT, STARTER, python, run

LIBRARY = BIN / "libsbcformer.so.0"


def exported(file):
    table = run("nm", "--dynamic", "--defined-only", "--demangle", file).stdout
    return {line.split(maxsplit=2)[2] for line in table.splitlines()}


def test_only_the_public_names_are_exported():
    header = (ROOT / "runtime/include/sbcformer/sbcformer.h").read_text()
    functions = {f"{name}@@SBCFORMER_0" for name in re.findall(r"(sbcformer_\w+)\(", header)}
    cpp = r"(typeinfo for )?sbcformer::"
    cpp += r"((Model|Context)::[~\w=]+[\[(]|Exception@|(top_classes|version|default_model_file)\b"
    cpp += r"|tasks::(exported::[\w:~]+|convert_model|read_labels)[\[(])"
    others = {name for name in exported(LIBRARY) if not re.match(cpp, name)}
    assert others == functions | {"SBCFORMER_0"}
    (module,) = PACKAGES.glob("sbcformer/_native*.so")
    assert exported(module) == {"PyInit__native"}


def test_a_client_with_another_lock_policy_works(tmp_path):
    """Raspberry Pi OS compiles for ARMv6, where a shared_ptr holds a mutex."""
    assert not [name for name in exported(LIBRARY) if "shared_ptr" in name]
    (tmp_path / "armv6.h").write_text(
        "#include <bits/c++config.h>\n#undef _GLIBCXX_HAVE_ATOMIC_LOCK_POLICY\n"
    )
    options = ["-std=c++20", "-include", tmp_path / "armv6.h", f"-I{ROOT}/runtime/include"]
    program, example = tmp_path / "client", ROOT / "apps/examples/classify.cpp"
    run("g++", *options, example, LIBRARY, "-rdynamic", f"-Wl,-rpath,{BIN}", "-o", program)
    assert "_Lock_policy)1" in run("nm", "--demangle", program).stdout
    assert run(program, PHOTO).stdout == run(BIN / "classify_cpp", PHOTO).stdout


def test_nothing_of_halide_is_imported():
    assert "halide" not in run("nm", "--dynamic", "--undefined-only", LIBRARY).stdout.lower()


@pytest.mark.parametrize("modules", ["halide as hl, sbcformer", "sbcformer, halide as hl"])
def test_it_shares_a_process_with_halide(modules):
    """Each side allocates or fails through hooks that the other defines too."""
    script = f"""
import os, sys, numpy as np
sys.setdlopenflags(os.RTLD_NOW | os.RTLD_GLOBAL)
import {modules}
classifier = sbcformer.Classifier()
before = classifier.classify(sys.argv[1])
x, source, inner, outer = hl.Var(), hl.ImageParam(hl.Int(32), 1), hl.Func(), hl.Func()
inner[x] = source[x] * 2
outer[x] = inner[x] + inner[x + 1]
inner.compute_root()
outer.parallel(x, 1000)
values = np.arange(100_001, dtype=np.int32)
source.set(hl.Buffer(values))
assert (np.asarray(outer.realize([100_000])) == 4 * values[:-1] + 2).all()
try:
    outer.realize([200_000])
except hl.HalideError as error:
    print("beyond" in str(error))
print(classifier.classify(sys.argv[1]) == before, before[0].label)
"""
    assert python(script, PHOTO).stdout == "True\nTrue dandelion\n"


@pytest.mark.parametrize("folder", ["share/sbcformer", "lib", "lib/x86_64-linux-gnu"])
def test_the_starter_is_found_from_where_the_library_lies(tmp_path, folder):
    prefix = tmp_path / "a prefix"
    for name in (folder, "share/sbcformer"):
        (prefix / name).mkdir(parents=True, exist_ok=True)
    shutil.copy(LIBRARY, prefix / folder)
    (tmp_path / "link").symlink_to(prefix / folder)
    variables = {"LD_LIBRARY_PATH": tmp_path / "link", "SBCFORMER_MODEL": ""}
    assert "no model" in run(BIN / "classify_c", PHOTO, status=1, **variables).stderr
    (prefix / "share/sbcformer" / STARTER.name).symlink_to(PLANT_MODEL)
    assert "dandelion" in run(BIN / "classify_c", PHOTO, **variables).stdout
