"""./run autotune, with an sshd of the test's own on loopback as the board."""

import getpass
import json
import os
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SSHD = os.environ.get("SBCFORMER_SSHD")
pytestmark = pytest.mark.skipif(not SSHD, reason="./run test --full provides an sshd")

AUTOTUNE = [ROOT / "run", "autotune", "--variant", "XS", "--precision", "fp32"]
# Halide refuses the first grid's second tile, and the third reads past attention's table.
ROUNDS = [
    [
        {"for": ["dense_gate"], "tile_pixels": [1, 99]},
        {"for": ["dense_add"], "tile_pixels": [3]},
        {"for": ["attend"], "tile_queries": [24]},
    ]
]


def wait_for(condition):
    deadline = time.monotonic() + 600
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def board(tmp_path, monkeypatch):
    """The folder that the board keeps its temporary files in. Its name for ssh is "board"."""
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-qN", "", "-t", "ed25519", "-f", tmp_path / key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (tmp_path / "tmp").mkdir()
    (tmp_path / ".bashrc").write_text("echo Welcome to the barn\n")
    (tmp_path / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {tmp_path}/host\nPidFile {tmp_path}/pid\n"
        f"AuthorizedKeysFile {tmp_path}/user.pub\nStrictModes no\nPasswordAuthentication no\n"
        f"SetEnv TMPDIR={tmp_path}/tmp\n"
    )
    (tmp_path / "known").write_text(f"board {(tmp_path / 'host.pub').read_text()}")
    (tmp_path / "config").write_text(
        f"HostName 127.0.0.1\nPort {port}\nIdentityFile {tmp_path}/user\nBatchMode yes\n"
        f"HostKeyAlias board\nUserKnownHostsFile {tmp_path}/known\n"
    )
    (tmp_path / "ssh").write_text(
        f'#!/bin/sh\nexec {shutil.which("ssh")} -F {tmp_path}/config "$@"'
    )
    (tmp_path / "ssh").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")

    # The unpacked sshd gets accounts of its own, and so leaves the machine's alone.
    (tmp_path / "passwd").write_text(
        f"{getpass.getuser()}:*:{os.getuid()}:{os.getgid()}::{tmp_path}:/bin/bash\n"
        "sshd:*:65534:65534::/:/bin/false\n"
    )
    if os.getuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    accounts = {
        "LD_PRELOAD": "libnss_wrapper.so",
        "NSS_WRAPPER_PASSWD": str(tmp_path / "passwd"),
        "NSS_WRAPPER_GROUP": "/etc/group",
    }
    with subprocess.Popen([SSHD, "-D", "-f", tmp_path / "sshd_config"], env=accounts) as server:
        wait_for(lambda: (tmp_path / "pid").exists() or server.poll() is not None)
        yield tmp_path / "tmp"
        server.terminate()


def arguments(folder, rounds):
    (folder / "rounds.json").write_text(json.dumps(rounds))
    return [*AUTOTUNE, "--rounds", folder / "rounds.json", "--output", folder]


def test_an_interrupted_search_over_ssh_goes_on(board, tmp_path):
    command = [*arguments(tmp_path, ROUNDS), "--target", "sse41", "--trial-seconds", "0.2"]
    command += ["--on", f"{getpass.getuser()}@board"]
    journal = ROOT / "build/release/autotune/sse41.journal"
    journal.unlink(missing_ok=True)
    with subprocess.Popen(command, start_new_session=True) as first:
        wait_for(
            lambda: (
                first.poll() is not None
                or (journal.exists() and journal.read_text().count("\n") >= 4)
            )
        )
        assert len(list(board.iterdir())) == 1
        os.killpg(first.pid, signal.SIGTERM)
    steps = journal.read_text().count("\n")
    with journal.open("a") as cut_short:
        cut_short.write('[[{"compare":')

    second = subprocess.run(command, capture_output=True, text=True)
    assert second.returncode == 0, second.stderr
    assert f"resuming after {steps} recorded steps" in second.stderr
    assert "rejected attend" in second.stderr
    assert "all of XS" in second.stdout
    assert not journal.exists()
    written = (tmp_path / "sse41.json").read_text().splitlines()
    assert "kernels" in json.loads("".join(line for line in written if not line.startswith("//")))
    wait_for(lambda: not list(board.iterdir()))


def test_a_board_that_cannot_be_reached_is_named(board, tmp_path):
    (tmp_path / "user.pub").write_text("")
    result = subprocess.run(
        [*arguments(tmp_path, []), "--on", "board"], capture_output=True, text=True
    )
    assert result.returncode == 1
    assert "ssh cannot reach board" in result.stderr


def test_the_gpu_schedule_is_searched_too(tmp_path):
    rounds = [[{"for": ["pool2"], "threads": [64]}, {"for": ["dense_gate"], "slices": [7]}]]
    command = [*arguments(tmp_path, rounds), "--preset", "gpu", "--target", "opencl"]
    result = subprocess.run([*command, "--trial-seconds", "0"], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "rejected" not in result.stderr
    assert "all of XS" in result.stdout
    assert len(json.loads((ROOT / "build/gpu/autotune/trials.json").read_text())["kernels"]) == 4
