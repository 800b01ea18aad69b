"""32 clients on loopback for 30 seconds: are the answers right, and does memory stay flat?"""

import json
import re
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

import numpy as np

from benchmarks.common import arguments, manifest, publish
from benchmarks.speed.measuring import EIGENLENS, peak_megabytes
from eigenlens import Recognizer

CLIENTS, SECONDS = 32, 30


def client(port, cases, deadline):
    connection, results = HTTPConnection("127.0.0.1", port, timeout=30), []
    while time.monotonic() < deadline:
        content, label = cases[len(results) % len(cases)]
        started = time.monotonic()
        connection.request("POST", "/api/identify", content)
        results.append(
            (json.load(connection.getresponse())["label"] == label, time.monotonic() - started)
        )
    return results


def measure(campus, path):
    model, photos = Recognizer().fit(campus / "train.csv"), manifest(campus / "test.csv")[0]
    model.save(path)
    answers = zip(photos, model.identify(photos), strict=True)
    cases = [(photo.read_bytes(), answer.label) for photo, answer in answers]
    words = [*EIGENLENS, "serve", path, "--port", "0"]
    with (
        subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server,
        ThreadPoolExecutor(CLIENTS) as pool,
    ):
        try:
            port = int(re.search(r":(\d+)/", server.stdout.readline())[1])
            deadline = time.monotonic() + SECONDS
            jobs = [pool.submit(client, port, cases[4 * n :], deadline) for n in range(CLIENTS)]
            time.sleep(5)
            early = peak_megabytes(server.pid)
            same, waits = np.array([result for job in jobs for result in job.result()]).T
            late = peak_megabytes(server.pid)
        finally:
            server.kill()
    return (
        f"{CLIENTS} clients for {SECONDS} s got {len(same):,} answers; {int(same.sum()):,} matched "
        f"`identify`. The median wait was {np.median(waits):.2f} s. The server's peak memory was "
        f"{early:.0f} MB after 5 s and {late:.0f} MB at the end."
    )


if __name__ == "__main__":
    options = arguments(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        text = measure(options.data / "buildings/campus", Path(scratch, "model"))
    publish("speed.md", "load", text, options.write)
