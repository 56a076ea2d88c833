"""sbcformer watch: files, pipes and cameras on the network, and how they fail."""

import base64
import os
import signal
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from command import CAT, STARTER, run
from watching import PAIR, check_visits, film, free_port, next_event, pair_frames, watch, watching

PASSWORD = "s3cret's"


def encode(folder, name, *options):
    source = film(folder, pair_frames())
    command = ["ffmpeg", "-v", "error", "-r", "10", "-i", source, *options, f"file:{folder / name}"]
    subprocess.run(command, check=True)
    return folder / name


def test_a_video_has_its_own_clock_and_date(tmp_path):
    date = "-metadata", "creation_time=2026-06-01T12:00:00Z"
    video = encode(tmp_path, "-a: $(touch x) 'b'.mp4", "-r", "30", "-preset", "ultrafast", *date)
    events = watch(f"./{video.name}", cwd=tmp_path)
    check_visits(events, PAIR)
    for event in events:
        assert event["seconds"] == pytest.approx(event["frame"] / 30, abs=1e-3)
        assert event["time"].startswith(f"2026-06-01T12:00:{int(event['seconds']):02}.")


def test_a_gap_in_a_video_keeps_its_length(tmp_path):
    gap = "-vf", "setpts='PTS+gte(N,60)*30/TB'", "-fps_mode", "passthrough", "-preset", "ultrafast"
    events = watch(encode(tmp_path, "gap.mkv", *gap))
    assert [round(event["seconds"] - event["frame"] / 10) for event in events] == [0, 0, 30, 30]


def test_source_fps_is_the_clock_of_bare_motion_jpeg(tmp_path):
    source = film(tmp_path, [frame for frame in pair_frames() for _ in range(3)])
    events = watch(source, "--source-fps=30")
    check_visits(events, PAIR)
    with source.open("rb") as file:
        assert watch("-", "--source-fps=30", stdin=file) == events


def test_a_recording_in_a_pipe_loses_no_frames(tmp_path):
    with subprocess.Popen(["cat", film(tmp_path, pair_frames())], stdout=subprocess.PIPE) as cat:
        result = run("watch", "-", "--model", STARTER, stdin=cat.stdout)
    assert "taking 10 frames a second" in result.stderr
    assert "2 visits in 130 frames" in result.stderr


def test_damage_is_named_and_the_rest_is_watched(tmp_path):
    jpegs = [frame[:-3000] if index == 35 else frame for index, frame in enumerate(pair_frames())]
    result = run("watch", film(tmp_path, jpegs), "--model", STARTER, status=1)
    assert "frame 35: " in result.stderr
    assert "2 visits in 130 frames, some of them damaged" in result.stderr
    video = encode(tmp_path, "cut.mkv", "-preset", "ultrafast")
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    result = run("watch", video, "--model", STARTER, status=1)
    assert "ffmpeg says: " in result.stderr
    assert "#1 " in result.stdout


def test_what_is_no_source_is_refused(tmp_path):
    (tmp_path / "text.mp4").write_text("no video")
    (tmp_path / "empty.mjpg").touch()
    for source, message in {
        tmp_path / "absent": "No such file",
        tmp_path: "'sbcformer sort' takes those",
        tmp_path / "text.mp4": "ffmpeg says: ",
        tmp_path / "empty.mjpg": "without a frame",
        CAT: "single picture",
        "/dev/null": "ffmpeg says: ",
    }.items():
        assert message in run("watch", source, status=1).stderr
    without = os.environ | {"PATH": str(tmp_path)}
    assert "install it" in run("watch", tmp_path / "text.mp4", status=1, env=without).stderr


@pytest.mark.parametrize("ending", ["silence", "SIGTERM", "SIGHUP"])
def test_a_visit_ends_when_the_watch_does(ending):
    start = b"".join(pair_frames()[:45])
    timeout = f"--timeout={2 if ending == 'silence' else 0}"
    heed = partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)  # The tests may run under nohup.
    with watching(
        "-", "--source-fps=10", timeout, stdin=subprocess.PIPE, preexec_fn=heed
    ) as process:
        process.stdin.write(start)
        process.stdin.flush()
        assert next_event(process)["event"] == "start"
        if ending != "silence":
            process.send_signal(signal.Signals[ending])
        assert next_event(process)["event"] == "end"
        assert process.wait(60) == (1 if ending == "silence" else 0)


class Camera(BaseHTTPRequestHandler):
    """Its first stream stalls after two seconds."""

    def do_GET(self):
        if (
            self.headers["Authorization"]
            != "Basic " + base64.b64encode(b"me:" + PASSWORD.encode()).decode()
        ):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="camera"')
            self.end_headers()
            return
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace;boundary=next")
        self.end_headers()
        self.server.streams += 1
        with suppress(OSError):
            for frame in pair_frames()[: 20 if self.server.streams == 1 else None]:
                self.wfile.write(b"--next\r\nContent-Type: image/jpeg\r\n\r\n" + frame + b"\r\n")
                time.sleep(0.1)
            self.rfile.read(1)

    def log_message(self, *_):
        pass


@contextmanager
def camera():
    pair_frames()
    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        server.streams = 0
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.slow
def test_a_camera_that_stalls_is_opened_again_and_its_password_stays_hidden():
    with camera() as host, watching(f"http://me:{PASSWORD}@{host}/live", "--timeout=6") as process:
        assert next_event(process)["box"][0] < 100
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        listed = [Path(f"/proc/{pid}/cmdline").read_text() for pid in (process.pid, *children)]
        process.terminate()
        assert process.wait(60) == 0
    assert host in listed[0]
    assert listed[1].startswith("ffmpeg")
    assert not Path(f"/proc/{children[0]}").exists()
    messages = "".join(process.errors.queue)
    assert "trying again" in messages
    assert "is sending again" in messages
    assert "s3cret" not in "".join(listed) + messages


def test_a_camera_that_never_answers_is_an_error_without_its_password():
    with camera() as host:
        wrong = run(
            "watch", status=1, env=os.environ | {"SBCFORMER_SOURCE": f"http://me:s3cret@{host}/"}
        )
    assert "401" in wrong.stderr
    closed = f"rtsp://me:s3cret@127.0.0.1:{free_port()}/live?password=s3cret"
    refused, misused = run("watch", closed, status=1), run("watch", "-", closed, status=2)
    assert "Connection refused" in refused.stderr
    assert "s3cret" not in wrong.stderr + refused.stderr + misused.stderr
    for typo in ("me:a s3cret@host", "rtsp:/host/x?password=s3cret"):
        assert (
            "s3cret"
            not in run("watch", typo, status=1).stderr + run("watch", "-", typo, status=2).stderr
        )
