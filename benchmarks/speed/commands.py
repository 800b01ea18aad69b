"""Time every command on an input and on one ten times as large, and its Python form beside it."""

import csv
import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from contextlib import chdir
from unittest.mock import patch

import numpy as np

from benchmarks.common import machine, manifest, run_parts, table
from benchmarks.speed.measuring import EIGENLENS, command, duration, once
from eigenlens import Recognizer, compare, find_photos, sort_photos
from eigenlens.features.describe import Runner
from eigenlens.sources.matrices import read_matrix

SIZES = 200, 2000


def building_photos(data):
    """(path, label) for every labelled building photo, in an order that mixes the sets."""
    folder = data.resolve() / "buildings"
    names = "campus/train", "campus/test", "monuments/train", "monuments/test", "route/day"
    listed = [
        manifest(folder / f"{name}.csv") for name in (*names, "route/other-side", "route/night")
    ]
    rows = [pair for each in listed for pair in zip(*each, strict=True)]
    rows += [(photo, photo.parent.name) for photo in sorted(folder.glob("poznan/photos/*/*"))]
    return [rows[row] for row in np.random.default_rng(0).permutation(len(rows))]


def write_inputs(data, size):
    """Into the current folder. Returns a photo, and two labels that the model will have."""
    rows = building_photos(data)
    for name, some in ("taught", rows[:size]), ("new", rows[-size // 10 :]):
        with open(f"{name}.csv", "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("path", "label"), *some])
    X, y, _ = read_matrix(data / "matrices/YaleB_32x32.mat")
    faces = np.linspace(0, len(y) - 1, size).astype(int)
    np.savez("faces.npz", X=X[faces], y=y[faces])
    loops, clip = str(size // SIZES[0] - 1), data / "buildings/drives/dc/b.mp4"
    ffmpeg = "ffmpeg", "-v", "error", "-stream_loop", loops, "-i", clip, "-c", "copy", "film.mp4"
    subprocess.run(ffmpeg, check=True)
    return rows[-1][0], *list(dict.fromkeys(label for _, label in rows))[:2]


def jobs(photo, first, second):
    """A title, the command's words, and the same in Python."""

    def edit(change):
        with Recognizer.editing("copy") as model:
            change(model)

    def opened():
        return Recognizer.load("model")

    fresh = "--no-cache"
    return [
        (
            "`train`, N photos",
            ["train", "taught.csv", "-o", "model", fresh],
            lambda: Recognizer().fit("taught.csv"),
        ),
        (
            "The same by gist",
            ["train", "taught.csv", "-o", "gist", "--features", "gist", fresh],
            lambda: Recognizer("gist").fit("taught.csv"),
        ),
        ("`info`", ["info", "model"], opened),
        (
            "`identify`, one photo",
            ["identify", "model", photo, fresh],
            lambda: opened().identify(photo),
        ),
        (
            "`identify`, N / 10 photos",
            ["identify", "model", "new.csv", fresh],
            lambda: opened().identify("new.csv"),
        ),
        (
            "The same with `--all`",
            ["identify", "model", "new.csv", "--all", fresh],
            lambda: opened().detect("new.csv"),
        ),
        ("`evaluate`, N / 10 photos", ["evaluate", "model", "new.csv", fresh], None),
        (
            "`video`, 15 s for each 200",
            ["video", "model", "film.mp4"],
            lambda: [*opened().identify_video("film.mp4")],
        ),
        (
            "`add`, N / 10 photos",
            ["add", "copy", "new.csv", fresh],
            lambda: edit(lambda model: model.add("new.csv")),
        ),
        ("`remove`", ["remove", "copy", first], lambda: edit(lambda model: model.remove(first))),
        (
            "`rename`",
            ["rename", "copy", second, "X"],
            lambda: edit(lambda model: model.rename(second, "X")),
        ),
        (
            "`find`, the first time",
            ["find", "taught.csv", "--like", photo],
            lambda: find_photos("taught.csv", photo, runner=Runner()),
        ),
        ("`find` again", ["find", "taught.csv", "--like", photo], None),
        ("`sort`", ["sort", "taught.csv"], lambda: sort_photos("taught.csv", runner=Runner())),
        (
            "`compare`, N faces, all methods, 2 splits",
            ["compare", "faces.npz", "--n-splits", 2, "--report", "report.html"],
            lambda: compare("faces.npz", n_splits=2).write_report("report.html"),
        ),
    ]


def measured(data, size):
    with (
        tempfile.TemporaryDirectory() as scratch,
        chdir(scratch),
        patch.dict(os.environ, EIGENLENS_CACHE=scratch),
    ):
        command(*EIGENLENS, "download", repeat=False)
        found = {}
        for title, words, in_python in jobs(*write_inputs(data, size)):
            times = []
            for work in lambda w=words: command(*EIGENLENS, *w, repeat=False), in_python:
                if "copy" in words:
                    shutil.copy("model", "copy")
                times.append(work and once(work))
            (seconds, process), python = times
            found[title] = seconds, process.megabytes, python and python[0]
            print(size, title, *found[title], file=sys.stderr, flush=True)
        return found


def commands(data):
    warnings.simplefilter("ignore")
    small, large = (measured(data.resolve(), size) for size in SIZES)
    rows = []
    for title, (before, _, python_before) in small.items():
        after, megabytes, python_after = large[title]
        python = f"{duration(python_before)} / {duration(python_after)}" if python_after else ""
        rows.append(
            [
                title,
                duration(before),
                duration(after),
                f"{after / before:.1f}x",
                f"{megabytes:.0f}",
                python,
            ]
        )
    header = ["Command", *(f"N = {size:,}" for size in SIZES), "Growth", "Peak MB", "In Python"]
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        fixed = [
            f"`{word}` takes {duration(command(*EIGENLENS, word).seconds)}"
            for word in ("--help", "demo")
        ]
    return f"{table(header, rows)}\n\n{', and '.join(fixed)}. {machine('numpy', 'onnxruntime')}"


if __name__ == "__main__":
    run_parts("speed.md", [commands], __doc__)
