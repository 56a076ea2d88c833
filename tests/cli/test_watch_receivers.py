"""sbcformer watch: --exec, and --mqtt against a real Mosquitto on loopback."""

import getpass
import json
import os
import shlex
import signal
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from command import ROOT, STARTER, binary, run
from test_arm import PI_4, emulated
from watching import film, free_port, next_event, pair_frames, running, wait_until, watch, watching


@pytest.fixture
def pair(tmp_path):
    return film(tmp_path, pair_frames())


def script(folder, text):
    (folder / "alert me").write_text(f"#!/bin/sh\n{text}\n")
    (folder / "alert me").chmod(0o755)
    return folder / "alert me"


def test_a_program_gets_each_event_and_no_password(tmp_path, pair):
    program = script(tmp_path, 'cat >>got; echo "not JSON"; env >environment')
    secret = os.environ | {"SBCFORMER_MQTT_PASSWORD": "s3cret"}
    events = watch(pair, "--exec", program, cwd=tmp_path, env=secret)
    assert len(events) == 4
    assert [json.loads(line) for line in (tmp_path / "got").read_text().splitlines()] == events
    assert "s3cret" not in (tmp_path / "environment").read_text()


def test_a_program_that_fails_is_named(tmp_path, pair):
    result = run("watch", pair, "--exec", script(tmp_path, "exit 3"), status=1)
    assert "it ended with status 3" in result.stderr
    assert "4 events were not delivered" in result.stderr


def test_stuck_receivers_do_not_hold_the_camera_up(tmp_path, pair):
    program = script(tmp_path, "sleep 1000")
    with socket.create_server(("127.0.0.1", 0)) as mute:
        broker = f"127.0.0.1:{mute.getsockname()[1]}"
        with watching(pair, "--exec", program, "--mqtt", broker) as process:
            assert [next_event(process)["id"] for _ in range(4)] == [1, 1, 2, 2]
            process.terminate()
            assert process.wait(60) == 1


@contextmanager
def broker(folder, port):
    passwords = folder / "passwords"
    subprocess.run(["mosquitto_passwd", "-b", "-c", passwords, "me", "s3@cret"], check=True)
    settings = f"listener {port} 127.0.0.1\npassword_file {passwords}\nuser {getpass.getuser()}\n"
    (folder / "mosquitto.conf").write_text(settings)
    with running("/usr/sbin/mosquitto", "-c", folder / "mosquitto.conf") as process:
        wait_until(lambda: any("running" in line for line in [*process.errors.queue]))
        login = "-h", "127.0.0.1", "-p", port, "-u", "me", "-P", "s3@cret"
        with running(
            "mosquitto_sub", *login, "-v", "-t", "#", "-t", "$SYS/broker/version"
        ) as client:
            client.lines.get(timeout=60)
            yield lambda topic: [
                line.rstrip("\n").split(" ", 1)[1]
                for line in [*client.lines.queue]
                if line.startswith(f"{topic} ")
            ]


def check_published(heard, events):
    wait_until(lambda: heard("sbcformer/barn/status")[-1:] == ["offline"])
    assert heard("sbcformer/barn/status") == ["online", "offline"]
    assert [json.loads(text) for text in heard("sbcformer/barn/event")] == events
    assert [json.loads(text)["visitors"] for text in heard("sbcformer/barn/state")] == [
        0,
        1,
        0,
        1,
        0,
    ]
    for entity in ("binary_sensor/sbcformer_barn/visitor", "sensor/sbcformer_barn/label"):
        (config,) = map(json.loads, heard(f"homeassistant/{entity}/config"))
        assert heard(config["state_topic"])
        assert heard(config["availability_topic"])
        assert config["device"]["identifiers"] == ["sbcformer_barn"]


@pytest.mark.parametrize("machine", ["here", pytest.param("pi", marks=pytest.mark.slow)])
def test_events_and_discovery_reach_the_broker(tmp_path, pair, machine):
    port = free_port()
    launcher = emulated(*PI_4) if machine == "pi" else ()
    with broker(tmp_path, port) as heard:
        options = "--mqtt", f"mqtt://me:s3@cret@127.0.0.1:{port}", "--name=barn", "--precision=int8"
        check_published(heard, watch(pair, *options, "--fps=3", launcher=launcher))


def test_events_wait_for_a_broker_that_comes_late(tmp_path):
    port = free_port()
    options = "-", "--source-fps=10", "--timeout=0", "--mqtt", f"me@127.0.0.1:{port}", "--name=barn"
    secret = os.environ | {"SBCFORMER_MQTT_PASSWORD": "s3@cret"}
    with watching(*options, stdin=subprocess.PIPE, env=secret) as process:
        process.stdin.write(b"".join(pair_frames()))
        process.stdin.flush()
        events = [next_event(process) for _ in range(4)]
        wait_until(lambda: any("events wait" in line for line in [*process.errors.queue]))
        process.send_signal(signal.SIGSTOP)  # Until the test listens too.
        with broker(tmp_path, port) as heard:
            process.send_signal(signal.SIGCONT)
            process.stdin.close()
            assert process.wait(60) == 0
            check_published(heard, events)


def test_a_wrong_password_is_reported_and_not_shown(tmp_path, pair):
    port = free_port()
    with broker(tmp_path, port):
        result = run("watch", pair, "--mqtt", f"me:wrong-one@127.0.0.1:{port}", status=1)
    assert "not authorised" in result.stderr
    assert "wrong-one" not in result.stderr


@pytest.mark.parametrize("kind", ["SBCFORMER_SOURCE", "CAMERA"])
def test_the_services_command_runs(tmp_path, pair, kind):
    unit = (ROOT / "cmake/package/sbcformer-watch@.service").read_text()
    (line,) = (line for line in unit.splitlines() if line.startswith("ExecStart="))
    command = shlex.split(
        line.removeprefix("ExecStart=").replace("$$", "$").replace("$OPTIONS", "--for cat")
    )
    settings = {
        kind: f"cat {pair}" if kind == "CAMERA" else str(pair),
        "SBCFORMER_MODEL": str(STARTER),
        "STATE_DIRECTORY": str(tmp_path / "state"),
        "PATH": f"{binary().parent}:{os.environ['PATH']}",
    }
    lines = run(launcher=command, env=os.environ | settings).stdout.splitlines()
    assert [Path(json.loads(line)["crop"]).parent for line in lines] == [tmp_path / "state/cat"] * 2
