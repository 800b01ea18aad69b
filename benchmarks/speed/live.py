"""What a live frame costs on one core, and whether answers fall behind a ten-minute stream."""

import json
import os
import subprocess
import tempfile
import threading
import time
from itertools import cycle
from pathlib import Path

import av
import numpy as np
from PIL import Image

from benchmarks.common import machine, manifest, run_parts, table
from benchmarks.speed.measuring import EIGENLENS
from eigenlens import Recognizer

RATE, SIZE = 30, (640, 360)
SECONDS = 600


def feed(pipe, photos, sent):
    """A camera that waits for nobody: a frame's delay counts from when it was due."""
    pictures = [np.asarray(Image.open(path).convert("RGB").resize(SIZE)) for path in photos]
    frames = cycle(av.VideoFrame.from_ndarray(each).reformat(format="yuv420p") for each in pictures)
    with pipe, av.open(pipe, "w", "yuv4mpegpipe", options={"flush_packets": "1"}) as stream:
        video = stream.add_stream("wrapped_avframe", RATE, width=SIZE[0], height=SIZE[1])
        sent.append(time.monotonic())
        for number in range(RATE * SECONDS):
            time.sleep(max(0, sent[0] + number / RATE - time.monotonic()))
            if number % (RATE // 2) == 0:
                frame = next(frames)
            frame.pts = number
            stream.mux(video.encode(frame))


def followed(model, photos):
    """For each answer: its time, its delay, and the process's megabytes."""
    words = *EIGENLENS, "video", model, "-", "--live", "--json", "--threads", "1"
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        os.sched_setaffinity(process.pid, {min(os.sched_getaffinity(0))})  # decoding shares it
        threading.Thread(target=feed, args=[process.stdin, photos, sent := []]).start()
        for line in process.stdout:
            at, pages = json.loads(line)["time"], Path(f"/proc/{process.pid}/statm").read_text()
            yield at, time.monotonic() - sent[0] - at, int(pages.split()[1]) * 4096 / 1e6


def live(data):
    route, rows = data / "buildings/route", []
    photos = [
        path for walk in ("other-side", "night") for path in manifest(route / f"{walk}.csv")[0]
    ]
    with tempfile.TemporaryDirectory() as folder:
        Recognizer().fit(route / "day.csv", positions=True).save(model := Path(folder, "route"))
        times, delays, megabytes = np.array(list(followed(model, photos))).T
    for start in range(0, SECONDS, 100):  # one round of both walks
        part = (times >= start) & (times < start + 100)
        late = (f"{1000 * each:.0f}" for each in np.quantile(delays[part], [0.5, 0.99]))
        rows.append(
            [
                f"{start} to {start + 100}",
                f"{part.sum() / 100:.1f}",
                *late,
                f"{megabytes[part].max():.0f}",
            ]
        )
    header = ["Seconds", "Answers a second", "Median delay, ms", "99th percentile", "MB"]
    return f"{table(header, rows)}\n\n{machine('onnxruntime', 'av')}"


def frame_cost(data):
    route, rows = data / "buildings/route", []
    walks = {"By day": "other-side.csv", "At night": "night.csv"}
    photos = {title: manifest(route / name)[0] for title, name in walks.items()}
    photos["Elsewhere"] = sorted(data.glob("buildings/strangers/*.jpg"))
    models = [Recognizer().fit(route / "day.csv", positions=kept) for kept in (False, True)]
    for title, paths in photos.items():
        frames = [np.asarray(Image.open(path).convert("RGB").resize(SIZE)) for path in paths]
        cells = []
        for model in models:
            model.identify(frames[0])
            started = time.perf_counter()
            for frame in frames:
                model.identify(frame, 1)
            cells.append(f"{1000 * (time.perf_counter() - started) / len(frames):.0f}")
        rows.append([title, *cells])
    return table(["Frames", "A name, ms", "With the position, ms"], rows)


if __name__ == "__main__":
    run_parts("robots.md", [frame_cost, live], __doc__)
