"""The labelling page in Chromium, on a model of about 2,000 real photos."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.accuracy.search import whole_sets
from benchmarks.building_tasks import fit
from benchmarks.common import machine, run_parts, table
from benchmarks.speed.measuring import EIGENLENS, duration
from eigenlens.recognition.persistence import save_model

_ROUNDS = 8
# The seconds until a frame shows the new count of photos, and until the page says that it is saved.
_TIMED = """async (id) => {
  const text = (id) => document.getElementById(id).textContent;
  const [start, before] = [performance.now(), text("progress")];
  const until = async (done) => {
    while (!done()) await new Promise((wake) => setTimeout(wake, 10));
    await new Promise(requestAnimationFrame);
    await new Promise(setTimeout);
    return (performance.now() - start) / 1000;
  };
  document.getElementById(id).click();
  const shown = await until(() => text("progress") !== before);
  return [shown, await until(() => text("last-step") !== "Saving…")];
}"""


def labelling(data):
    sets = whole_sets(data)
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        taught = [a + b for a, b in zip(sets["campus"], sets["monuments"], strict=True)]
        save_model(fit(taught), model := Path(scratch, "model"))
        words = [*EIGENLENS, "label", model, *taught[0], *sets["poznan"][0]]
        with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(re.search(r"http\S+", server.stdout.readline())[0])
            times = {"Name": [], "Strangers": [], "Undo": []}
            for number in range(_ROUNDS):
                for title, button in zip(
                    [*times, "Undo"], ["confirm", "strangers", "undo", "undo"], strict=True
                ):
                    page.locator(".group", has_text="Pile").first.click()
                    page.wait_for_timeout(1000 + 500 * number)  # later rounds meet the review
                    page.fill("#name", f"New {number}")
                    times[title].append(page.evaluate(_TIMED, button))
            server.kill()
    rows = [
        [
            title,
            *(f"{duration(np.median(t))} / {duration(max(t))}" for t in zip(*each, strict=True)),
        ]
        for title, each in times.items()
    ]
    text = table(["Median / slowest", "Until it shows", "Until it is in the model"], rows)
    return f"{text}\n\n{machine('numpy', 'scikit-learn')}"


if __name__ == "__main__":
    run_parts("speed.md", [labelling], __doc__)
