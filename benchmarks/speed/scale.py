"""Time and memory as the input grows: every method, a large model, and every command."""

import csv
import shutil
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.accuracy.detection import on_strangers, rows_of_buildings
from benchmarks.alterations import twelve_megapixels
from benchmarks.building_tasks import fit, strangers, tasks
from benchmarks.common import machine, manifest, run_parts, table
from benchmarks.speed.measuring import (
    EIGENLENS,
    command,
    duration,
    in_fresh_process,
    once,
    peak_megabytes,
    timed,
)
from benchmarks.speed.workloads import synthetic
from eigenlens.features.describe import for_each_photo
from eigenlens.sources.collection import listed_photos
from eigenlens.subspace.catalogue import METHODS
from eigenlens.subspace.spec import MethodSpec


def fit_once(name, n, d, classes):
    X, y = synthetic(n, d, classes)
    method = MethodSpec(name).build()
    try:
        seconds, _ = timed(lambda: method.fit(X, y), 0.3) if n <= 2000 else once(method.fit, X, y)
    except ValueError:
        return "refused"
    return (
        f"{duration(seconds)} + {duration(once(method.transform, X)[0])}, {peak_megabytes():.0f} MB"
    )


def methods(_):
    shapes = [(200, 768, 40), (2000, 768, 40), (20_000, 768, 200)]
    rows = [
        [name, *(in_fresh_process(fit_once, name, *shape) for shape in shapes)]
        for name in [*METHODS, "kernel-lda"]
    ]
    header = ["Method", *(f"{n:,} x {d}, {c} classes" for n, d, c in shapes)]
    largest = in_fresh_process(fit_once, "lpp", 100_000, 544, 200)
    return f"{table(header, rows)}\n\nLPP on 100,000 x 544: {largest}."


def large_model(n, buildings, path):
    """Synthetic descriptors of DINOv2's shape, through the same steps as described photos."""
    from eigenlens import BlendedLDA
    from eigenlens.features.describe import Subject
    from eigenlens.features.registry import build_extractor
    from eigenlens.recognition.persistence import save_model
    from eigenlens.recognition.training import cross_validated, train
    from eigenlens.sources.entry import Entry
    from eigenlens.sources.street import render_street
    from eigenlens.store.gallery import Gallery

    extractor, random = build_extractor("dinov2"), np.random.default_rng(0)
    like = Subject(extractor, render_street(1, 1)[0][0]).describe()
    means = random.standard_normal((buildings, 768), np.float32)
    offsets = 0.01 * random.standard_normal((64, *like.parts.shape), np.float32)

    def described():
        for row in range(n):
            whole = (means[row % buildings] + 1.5 * random.standard_normal(768, np.float32)) / 35
            parts = (whole + offsets[row % 64]).astype(np.float16)
            entry = Entry(f"{row}.jpg", f"building {row % buildings}")
            yield entry, replace(like, descriptor=whole, parts=parts, digest=f"{row:064x}")

    def work():
        model = train(extractor, Gallery.empty().with_photos(described()), BlendedLDA())
        save_model(cross_validated(model), path)

    return duration(once(work)[0]), f"{peak_megabytes():.0f}", f"{path.stat().st_size / 1e6:.0f}"


def search(path, photo):
    from eigenlens.features.describe import Subject
    from eigenlens.recognition.persistence import load_model

    opening, model = once(load_model, path)
    opening += once(lambda: model.matcher)[0]
    describing, description = timed(lambda: Subject(model.features, photo).describe(), 1)
    searching, _ = timed(lambda: model.matcher.match(description), 1)
    return [*map(duration, (opening, searching, describing)), f"{peak_megabytes():.0f}"]


def models(data):
    photo, rows = manifest(data / "buildings/campus/test.csv")[0][0], []
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "model")
        for n in (1000, 10_000, 100_000):
            trained = in_fresh_process(large_model, n, n // 20, path)
            rows.append(
                [f"{n:,}", f"{n // 20:,}", *trained, *in_fresh_process(search, path, photo)]
            )
    header = ["Descriptors", "Buildings", "Train and save", "Peak MB", "File MB", "Open", "Search"]
    return table([*header, "Describe one photo", "Peak MB to search"], rows)


def commands(data):
    campus, poznan = data / "buildings/campus", data / "buildings/poznan/photos"
    small, large, test = campus / "five-shot-1.csv", campus / "train.csv", campus / "test.csv"
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        model, fresh = Path(scratch, "model"), "--no-cache"

        def run(title, *words, changes_model=False):
            measured = command(*EIGENLENS, *words, repeat=not changes_model)
            rows.append([title, duration(measured.seconds), f"{measured.megabytes:.0f}"])

        run("`--help`", "--help")
        run("`demo`", "demo", "--report", Path(scratch, "demo.html"))
        for features in ("gist", "dinov2"):
            options = "-o", model, "--force", "--features", features, fresh
            run(f"`train`, {features}, 156 web photos", "train", poznan, *options)
            run(f"`train`, {features}, 100 small photos", "train", small, *options)
            run(f"`train`, {features}, 616 small photos", "train", large, *options)
            run(f"`evaluate`, {features}, 152 small photos", "evaluate", model, test, fresh)
        run("`identify`, 152 small photos", "identify", model, test, fresh)
        run("`info`", "info", model)
        run("`sort`, 152 small photos", "sort", test, fresh)
        run("`video`, 15 s at 600 x 400", "video", model, data / "buildings/drives/dc/b.mp4")
        run("`add`, 152 photos to 616", "add", model, test, fresh, changes_model=True)
        run("`rename`", "rename", model, "Rice Hall", "Rice", changes_model=True)
        run("`remove`", "remove", model, "Rice", changes_model=True)
        run("`compare`, all methods, 10 splits, ORL", "compare", data / "matrices/ORL_32x32.mat")
        report = "--report", Path(scratch, "report.html")
        run(
            "The same on 616 photos by gist, with a report",
            "compare",
            large,
            "--features",
            "gist",
            fresh,
            *report,
        )
    return table(["Command", "Time", "Peak MB"], rows)


def edits(data):
    """Edits of a model of every building photo in DATA, beside training it from the cache."""
    folder = data / "buildings"
    names = "campus/train", "campus/test", "monuments/train", "monuments/test", "route/day"
    listed = [
        manifest(folder / f"{name}.csv") for name in (*names, "route/other-side", "route/night")
    ]
    rows = [pair for each in listed for pair in zip(*each, strict=True)]
    rows += [(photo, photo.parent.name) for photo in sorted(folder.glob("poznan/photos/*/*"))]
    with tempfile.TemporaryDirectory() as scratch:
        old, new, model, saved = (
            Path(scratch, n) for n in ("old.csv", "new.csv", "model", "saved")
        )
        for path, some in ((old, rows[:-1]), (new, rows[-1:])):
            with path.open("w", newline="") as file:
                csv.writer(file).writerows([("path", "label"), *some])
        command(*EIGENLENS, "train", old, "-o", saved, repeat=False)

        def median_seconds(*words):
            times = []
            for _ in range(5):
                shutil.copy(saved, model)
                times.append(command(*EIGENLENS, *words, repeat=False).seconds)
            return np.median(times)

        times = {
            "`train` from the cache": median_seconds("train", old, "-o", model, "--force"),
            "`add`, one photo": median_seconds("add", model, new, "--no-cache"),
            "`remove`, one label": median_seconds("remove", model, "baltyk"),
            "`rename`, a merge": median_seconds("rename", model, "baltyk", "okraglak"),
        }
    shares = [[k, duration(v), f"{v / max(times.values()):.2f}"] for k, v in times.items()]
    return table([f"{len(rows):,} photos", "Time", "Share of `train`"], shares)


def detection(data):
    """``detect`` beside one full pass and its match, for the same photos on all cores."""
    [(taught, (own, labels), _)], far = tasks(data)["campus"], strangers(data)
    model, rows = fit(taught), []

    def full_pass(photo):
        return model.matcher.match(photo.describe(model.view))

    with tempfile.TemporaryDirectory() as scratch:
        for title, pictures in {
            "Campus photos": own[::4],
            "Two or three side by side": [each for each, _ in rows_of_buildings(own, labels)],
            "Pasted on a stranger": [each for each, _ in on_strangers(own[::4], labels[::4], far)],
            "Strangers": far[::3],
            "12 MP photos": twelve_megapixels(own[::8], Path(scratch)),
        }.items():
            entries = listed_photos(pictures)
            works = (
                partial(model.identify, entries, every_building=True),
                partial(for_each_photo, full_pass, model.features, entries),
            )
            every, one = (timed(lambda w=work: list(w()), 3)[0] / len(entries) for work in works)
            rows.append([title, duration(every), duration(one), f"{every / one:.1f}x"])
    return table(["Time a photo", "`detect`", "One full pass", "Ratio"], rows)


def photos(data):
    import pillow_heif
    from PIL import Image

    pillow_heif.register_heif_opener()
    campus = data / "buildings/campus"
    picture = Image.open(manifest(campus / "test.csv")[0][0]).resize((16_320, 12_240))
    formats = {
        "Baseline JPEG": ("jpg", {}),
        "Progressive JPEG": ("jpg", {"progressive": True}),
        "PNG": ("png", {"compress_level": 1}),
        "TIFF": ("tif", {}),
        "WebP": ("webp", {"lossless": True, "method": 0, "quality": 0}),
        "AVIF": ("avif", {"speed": 10}),
        "HEIC": ("heic", {"tile_size": 1024, "enc_params": {"preset": "ultrafast"}}),
    }
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch, "model")
        command(
            *EIGENLENS, "train", campus / "five-shot-1.csv", "-o", model, "--no-cache", repeat=False
        )
        for title, (suffix, options) in formats.items():
            picture.save(path := Path(scratch, f"photo.{suffix}"), **options)
            measured = command(
                *EIGENLENS, "identify", model, *[path] * 4, "--no-cache", repeat=False
            )
            rows.append([title, duration(measured.seconds), f"{measured.megabytes:.0f}"])
    return table(["Format", "Time", "Peak MB"], rows)


if __name__ == "__main__":
    run_parts("speed.md", [commands, edits, detection, models, methods, photos], __doc__)
    print(machine("numpy", "scipy"))
