"""What the guide sends and receives for a photo, and 32 clients that send the same for 30 s."""

import json
import re
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.common import arguments, machine, manifest, publish, table
from benchmarks.speed.measuring import EIGENLENS, peak_megabytes
from eigenlens import Recognizer

CLIENTS, SECONDS = 32, 30
NOTE_UPLOADS = """
const send = XMLHttpRequest.prototype.send;
XMLHttpRequest.prototype.send = function (body) { send.call(this, (window.sent = body)); };
"""


def through_the_page(port, photos):
    """For each photo: what Chromium sent, and how many bytes came back, none from its cache."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for photo in photos:
            with browser.new_page() as page:
                page.add_init_script(NOTE_UPLOADS)
                page.goto(f"http://127.0.0.1:{port}/")
                page.locator("summary").first.wait_for()
                page.evaluate("performance.clearResourceTimings()")
                page.locator("#camera-input").set_input_files(
                    {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": photo}
                )
                page.locator(".card:not(.waiting)").wait_for()
                page.evaluate("async () => document.querySelector('.card .stop img')?.decode()")
                down = page.evaluate(
                    "performance.getEntriesByType('resource').map((each) => each.transferSize)"
                )
                yield (
                    bytes.fromhex(page.evaluate("async () => (await sent.bytes()).toHex()")),
                    sum(down),
                )


def client(port, cases, deadline):
    connection, results = HTTPConnection("127.0.0.1", port, timeout=30), []
    while time.monotonic() < deadline:
        content, label = cases[len(results) % len(cases)]
        started = time.monotonic()
        connection.request("POST", "/api/identify?pictures=true&preview=false", content)
        answer = json.load(connection.getresponse())
        if stop := answer.get("stop"):
            connection.request("GET", f"/{stop['thumbnail']}")
            connection.getresponse().read()
        results.append((answer["label"] == label, time.monotonic() - started))
    return results


def under_load(server, port, cases):
    with ThreadPoolExecutor(CLIENTS) as pool:
        deadline = time.monotonic() + SECONDS
        jobs = [pool.submit(client, port, cases[n:] + cases[:n], deadline) for n in range(CLIENTS)]
        time.sleep(5)
        early = peak_megabytes(server.pid)
        same, waits = np.array([result for job in jobs for result in job.result()]).T
    return [
        f"{len(same) / SECONDS:.0f}",
        f"{np.median(waits):.2f}",
        f"{int(same.sum()):,} of {len(same):,}",
        f"{early:.0f} / {peak_megabytes(server.pid):.0f}",
    ]


def kilobytes(sizes):
    return f"{np.median(sizes) / 1000:,.0f} / {max(sizes) / 1000:,.0f}"


def measure(folder, path):
    Recognizer().fit(folder / "five-shot-1.csv").save(path)
    model, asked = Recognizer.load(path), manifest(folder / "five-shot-1-test.csv")[0]
    photos = [each.read_bytes() for each in asked if each.stat().st_size > 200_000]
    labels, rows = [answer.label for answer in model.identify(photos)], []
    words = [*EIGENLENS, "serve", path, "--port", "0", "--title", "Tour", "--photos", folder]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.search(r":(\d+)/", server.stdout.readline())[1])
            uploads, down = zip(*through_the_page(port, photos), strict=True)
            for title, sent in (("The page's", uploads), ("The originals", photos)):
                figures = under_load(server, port, list(zip(sent, labels, strict=True)))
                rows.append([title, kilobytes(list(map(len, sent))), *figures])
        finally:
            server.kill()
    header = ["Uploads", "KB, median / most", "Answers a second", "Median wait, s"]
    header += ["As `identify` names the original", "Peak MB, after 5 s / at the end"]
    return (
        f"{table(header, rows)}\n\nFor each of the {len(photos)} photos the page downloaded "
        f"{kilobytes(down)} KB. {machine('onnxruntime', 'fastapi')}"
    )


if __name__ == "__main__":
    options = arguments(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        text = measure(options.data / "buildings/poznan", Path(scratch, "model"))
    publish("speed.md", "load", text, options.write)
