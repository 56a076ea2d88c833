"""What the tests of `watch` share."""

import json
import queue
import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from functools import cache

from command import CAT, SAMPLE, STARTER, binary, records
from footage import Visit, frames, garden
from PIL import Image

SIZE = (640, 360)


def cat(side, *route):
    return Visit(Image.open(CAT), side, list(route))


def flower(side, *route):
    return Visit(Image.open(SAMPLE), side, list(route))


# A cat at the left edge, and then a flower at the right one.
PAIR = [
    cat(130, (2, -65, 280), (3, 70, 280), (4.5, 70, 270), (5, -65, 270)),
    flower(110, (8, 580, 120), (10, 570, 140)),
]


@cache
def pair_frames():
    return list(frames(garden(SIZE), 13, PAIR))


def film(folder, jpegs):
    (folder / "film.mjpg").write_bytes(b"".join(jpegs))
    return folder / "film.mjpg"


def watch(source, *arguments, model=STARTER, **options):
    return records("watch", source, "--model", model, *arguments, **options)


def starts(events):
    return [event for event in events if event["event"] == "start"]


def check_visits(events, visits):
    """Each visit is one start and one end, and there is nothing else."""
    ids = [[e["id"] for e in starts(events) if visit.is_shown_by(e)] for visit in visits]
    assert sorted(ids) == [[number + 1] for number in range(len(visits))], events
    assert len(events) == 2 * len(visits), events
    for (number,), visit in zip(ids, visits, strict=True):
        start, end = (event for event in events if event["id"] == number)
        assert (start["event"], end["event"]) == ("start", "end")
        assert abs(end["duration"] - (visit.ends - visit.begins)) < 1.3, events


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def running(*command, **options):
    """With `lines` and `errors`, which are queues of what it prints."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    process = subprocess.Popen([str(word) for word in command], **pipes, **options)
    process.lines, process.errors = queue.Queue(), queue.Queue()

    def pump(pipe, into):
        for line in pipe:
            into.put(line.decode())

    pumps = [
        threading.Thread(target=pump, args=pair)
        for pair in ((process.stdout, process.lines), (process.stderr, process.errors))
    ]
    for thread in pumps:
        thread.start()
    with process:
        try:
            yield process
        finally:
            process.kill()
            for thread in pumps:
                thread.join()


def watching(*arguments, **options):
    return running(binary(), "watch", *arguments, "--model", STARTER, "--format=json", **options)


def next_event(process):
    return json.loads(process.lines.get(timeout=60))
