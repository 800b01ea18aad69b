"""Searching an archive, beside the cosine of the class token, by which other tools rank."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from benchmarks.building_tasks import fit, only, percent, strangers, tasks
from benchmarks.common import manifest, table
from benchmarks.peer_cache import cached_tokens
from eigenlens import find_photos
from eigenlens.archive.index import summarised
from eigenlens.archive.summaries import distinct
from eigenlens.features.describe import Runner
from eigenlens.features.extractor import View
from eigenlens.features.registry import build_extractor
from eigenlens.sources.collection import listed_photos


def whole_sets(data):
    every = tasks(data)
    sets = {
        name: [a + b for a, b in zip(every[name][0].taught, every[name][0].test, strict=True)]
        for name in ("campus", "monuments")
    }
    photos = sorted(data.glob("buildings/poznan/photos/*/*"))
    return sets | {"poznan": [photos, [photo.parent.name for photo in photos]]}


def average_precision(relevant):
    relevant = np.array(relevant)
    return (relevant.cumsum() / np.arange(1, len(relevant) + 1))[relevant].mean()


def by_example(photos, labels, every=1):
    """Each photo against the rest, from which it is left out."""
    label_of, precisions = dict(zip(map(str, photos), labels, strict=True)), []
    for example in list(label_of)[::every]:
        found = find_photos([photo for photo in label_of if photo != example], example)
        precisions.append(
            average_precision([label_of[f.photo] == label_of[example] for f in found])
        )
    return np.mean(precisions)


def _peer(examples, photos):
    return np.argsort(-cached_tokens(examples) @ cached_tokens(photos).T, axis=1)


def at_night(data):
    day, night = (manifest(data / f"buildings/route/{each}.csv")[0] for each in ("day", "night"))
    archive = [*day, *whole_sets(data)["campus"][0], *strangers(data)]
    firsts = [archive.index(Path(find_photos(archive, photo, top=1)[0].photo)) for photo in night]
    near = [np.abs(f - np.arange(len(night))) <= 2 for f in (firsts, _peer(night, archive)[:, 0])]
    return np.mean(near, axis=1)


def search(data):
    rows = []
    for name, (photos, labels) in whole_sets(data).items():
        y, order = np.array(labels), _peer(photos, photos)
        peer = [average_precision(y[r[r != i]] == y[i]) for i, r in enumerate(order)]
        rows.append([f"{name}, each photo", by_example(photos, labels), np.mean(peer)])
    for name in ("campus", "monuments"):
        taught = tasks(data)[f"{name}, five-shot"][0].taught
        label_of = dict(zip(*whole_sets(data)[name], strict=True))
        rest, model, ours, peer = [p for p in label_of if p not in taught[0]], fit(taught), [], []
        y, tokens = np.array([label_of[photo] for photo in rest]), cached_tokens(rest)
        for label in model.gallery.labels:
            found = find_photos(rest, model=model, label=label)
            ours.append(average_precision([label_of[Path(f.photo)] == label for f in found]))
            scores = tokens @ cached_tokens(only(taught, [label])[0]).mean(axis=0)
            peer.append(average_precision(y[np.argsort(-scores)] == label))
        rows.append([f"{name}, each label of a five-photo model", np.mean(ours), np.mean(peer)])
    rows.append(["A night example: the first is a day frame within 10 m", *at_night(data)])
    cells = [[name, *map(percent, figures)] for name, *figures in rows]
    return table(["Mean average precision", "`find`", "Class token"], cells)


def copies(data):
    """How many synthetic copies are told, and how many of a set's own photos count as copies."""
    kinds, rows = [(1, 60), (0.5, 75), (0.3, 50)], []
    for name, (photos, _) in whole_sets(data).items():
        own = _count(photos)
        with tempfile.TemporaryDirectory() as scratch:
            missed = [_count([*photos, *_copied(photos, *k, scratch)]) - own for k in kinds]
        rows.append([name, len(photos), len(photos) - own, *missed])
    titles = [f"Missed at scale {scale}, quality {quality}" for scale, quality in kinds]
    return table(["Set", "Photos", "Its own copies", *titles], rows)


def _copied(photos, scale, quality, folder):
    for number, photo in enumerate(photos):
        with Image.open(photo) as image:
            upright = ImageOps.exif_transpose(image).convert("RGB")
        ImageOps.scale(upright, scale).save(path := Path(folder, f"{number}.jpg"), quality=quality)
        yield path


def _count(photos):
    entries, view = listed_photos(photos), View(None, coarse=True)
    found = summarised(build_extractor("dinov2"), entries, view, Runner(cache=True))
    return len(distinct(np.concatenate([records for _, records in found]))[0])


PARTS = [search, copies]
