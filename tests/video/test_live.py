"""Answers for a camera's frames as they come."""

import json
import os
import signal
import subprocess
import threading
import tracemalloc
from collections import deque
from itertools import count, islice

import numpy as np
import pytest
from filming import sightings, spans, write_video
from photo_sets import refused, run, started, wait_until

from eigenlens import Recognizer
from eigenlens.errors import DataWarning, ParameterError
from eigenlens.tracking.live import steadied
from eigenlens.tracking.newest import newest
from eigenlens.tracking.sightings import Sighting


def live(text, rate=2):
    return "".join(now.label or "." for now in steadied(sightings(text, rate), 0.5))


def in_step(town, frames, **filters):
    """Each frame waits for the last one's answer, so none is skipped however slow the machine."""
    answered = threading.Semaphore()

    def camera():
        for frame in frames:
            assert answered.acquire(timeout=60)
            yield frame

    for now in town.track(camera(), **filters):
        yield now
        answered.release()


@pytest.mark.parametrize(
    ("frames", "expected"),
    [("aaaabaaa.aaaa", "aaaaaaaaaaaaa"), ("..aaaabbbb....", "..aaaaabbbb..."), ("baaaa", "b.aaa")],
)
def test_one_odd_frame_takes_no_name_away(frames, expected):
    assert live(frames) == expected


@pytest.mark.parametrize("rate", [1, 2, 10, 30])
def test_a_change_shows_within_two_seconds_however_long_it_was_parked(rate):
    shots = "a.bab."
    found = live("".join(letter * 60 * rate for letter in shots), rate)
    for number, letter in enumerate(shots):
        assert set(found[(60 * number + 2) * rate - 1 : (60 * number + 60) * rate]) == {letter}


def test_long_doubt_does_not_delay_a_name_and_is_not_named_itself():
    frames = [(n / 2, Sighting("a", 0.48 if n < 400 else 0.95)) for n in range(404)]
    labels = [now.label for now in steadied(frames, 0.5)]
    assert (set(labels[:400]), labels[-1]) == ({None}, "a")


def test_a_name_is_dropped_when_doubtful_frames_guess_another():
    frames = [*sightings("a" * 20), *((10 + n / 2, Sighting("b", 0.45)) for n in range(9))]
    assert {now.label for now in steadied(frames, 0.5) if now.time >= 11.5} == {None}


@pytest.mark.parametrize("then", [600, -5])
def test_nothing_is_remembered_across_a_gap_or_a_clock_set_back(then):
    frames = [*sightings("aaaaaaaa"), (then, Sighting("a", 0.01))]
    assert list(steadied(frames, 0.5))[-1].label is None


def test_memory_stays_flat():
    answers = steadied(((n / 10, Sighting(n // 7, n % 100 / 100)) for n in count()), 0.5)
    tracemalloc.start()
    sizes = []
    for _ in range(2):
        deque(islice(answers, 3000), 0)
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[1] - sizes[0] < 30_000


def test_frames_that_came_meanwhile_are_skipped_and_a_recordings_wait():
    busy, all_sent = threading.Event(), threading.Event()

    def camera():
        yield 0, "first"
        busy.wait()
        yield from ((n / 1000, n) for n in range(1, 50))
        all_sent.set()

    frames = newest(camera())
    assert next(frames) == (0, "first")
    busy.set()
    assert all_sent.wait(60)
    assert list(frames) == [(0.049, 49)]
    recording = [(100 * n, n) for n in range(500)]
    assert list(newest(recording)) == recording


def test_the_cameras_own_failure_reaches_the_caller_and_leaving_ends_the_reading():
    def camera():
        yield 0, "only"
        raise ConnectionError

    frames = newest(camera())
    assert next(frames) == (0, "only")
    with pytest.raises(ConnectionError):
        next(frames)
    before, frames = set(threading.enumerate()), newest(enumerate(count()))
    next(frames)
    frames.close()
    wait_until(lambda: set(threading.enumerate()) <= before)


def test_a_camera_with_one_buffer(trained, tour):
    buffer = np.empty_like(tour[0])

    def camera():
        for number, frame in enumerate(tour[::10]):
            buffer[:] = frame
            yield 9 * number, buffer

    found = [now.label for now in Recognizer.load(trained).track(camera())]
    assert found == ["Library"] * 5 + [None] * 3 + ["Station"] * 4


def test_a_bad_frame_never_ends_the_stream(trained, tour):
    bad = [
        None,
        b"",
        b"\xff\xd8\xff\xe0",
        "missing.jpg",
        np.zeros((0, 0, 3), np.uint8),
        np.zeros(5),
        7,
    ]
    frames = [
        (0, tour[0]),
        None,
        (np.nan, tour[0]),
        *((5 * n, each) for n, each in enumerate(bad, 1)),
        (99, tour[-1]),
    ]
    with pytest.warns(DataWarning, match="passed over") as caught:
        found = [(now.time, now.label) for now in Recognizer.load(trained).track(frames)]
    assert (found, len(caught)) == ([(0, "Library"), (99, "Station")], 1)


def test_only_some_buildings(trained, tour):
    places = {"Library": {"lat": 1, "lon": 1}, "Station": {"lat": 1.01, "lon": 1}}
    town, frames = Recognizer.load(trained).add(details=places), [*enumerate(tour[::10])]
    for filters, expected in [
        ({"only": "Station"}, {None, "Station"}),
        ({"only": list(places), "within": 50, "at": (1, 1)}, {None, "Library"}),
        ({"only": list(places), "within": 50, "at": (2, 2)}, {None}),
    ]:
        assert {now.label for now in in_step(town, frames, **filters)} == expected
        assert {label for *_, label in spans(town.identify_video(frames, **filters))} == expected
    with pytest.raises(ParameterError, match="needs at"):
        town.track(frames, within=50)


@pytest.mark.parametrize(
    "words",
    [
        "-f nut -c:v rawvideo",
        "-f nut -c:v libx264 -tune zerolatency",
        "-f mpegts",
        "-f matroska -c:v mjpeg",
        "-f yuv4mpegpipe",
        "-f mjpeg",
        "-f h264 -tune zerolatency",
    ],
)
def test_each_line_comes_while_the_pipe_is_still_open(words, trained, tour, ffmpeg, tmp_path):
    stream = ffmpeg("-i", write_video(tmp_path / "a.mp4", tour[:10]), *words.split(), "-")
    with started(
        "video", trained, "-", "--live", "--json", stdin=subprocess.PIPE, text=False
    ) as process:
        watchdog = threading.Timer(20, process.kill)
        watchdog.start()
        process.stdin.write(stream)
        process.stdin.flush()
        first = json.loads(process.stdout.readline())
        watchdog.cancel()
        assert list(first) == ["time", "label", "confidence", "position"]
        assert (first["label"], first["position"]) == ("Library", None)
        assert process.communicate(timeout=60)[1] == b""
        assert process.returncode == 0


def test_a_named_pipe_with_damage_in_it_and_ctrl_c(trained, tour, tmp_path):
    stream = bytearray(write_video(tmp_path / "a.ts", tour[::2], 5, "mpeg2video").read_bytes())
    stream[len(stream) // 2 : len(stream) // 2 + 3000] = bytes(3000)
    os.mkfifo(pipe := tmp_path / "camera")
    log = tmp_path / "log.csv"
    with (
        started("video", trained, pipe, "--live", "-o", log) as process,
        open(pipe, "wb", 0) as camera,
    ):
        camera.write(stream)
        wait_until(lambda: log.exists() and "Station" in log.read_text())
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert log.read_text().startswith("time,label,confidence,position_lat,position_lon\n")


def test_segments_from_a_pipe_and_what_is_refused(trained, tour, tmp_path):
    film = write_video(tmp_path / "a.mkv", tour)
    with subprocess.Popen(["cat", film], stdout=subprocess.PIPE) as feed:
        assert (
            run("video", trained, "-", stdin=feed.stdout).stdout
            == run("video", trained, film).stdout
        )
    (log := tmp_path / "log.txt").write_text("yesterday")
    assert "-f yuv4mpegpipe" in refused("video", trained, "-", "--live", "-o", log, input="no film")
    assert log.read_text() == "yesterday"
    assert "no such file" in refused("video", trained, "rtsp://127.0.0.1/camera", "--live")
    assert "leave out --live" in run("video", trained, film, "--live", "--srt", status=2).stderr
