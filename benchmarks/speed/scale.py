"""Time and memory as the input grows: every method, a large model, and large photos."""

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
    run_parts("speed.md", [detection, models, methods, photos], __doc__)
    print(machine("numpy", "scipy"))
