"""Indexing real photos beside transformers; searching and sorting a large synthetic archive."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

import eigenlens
from benchmarks.alterations import twelve_megapixels
from benchmarks.building_tasks import tasks
from benchmarks.common import machine, run_parts, table
from benchmarks.speed import recognition_workloads as workloads
from benchmarks.speed.measuring import (
    EIGENLENS,
    SIDE_BY_SIDE,
    command,
    duration,
    fastest,
    isolated,
    side_by_side,
)
from eigenlens.archive.index import Index
from eigenlens.archive.summaries import summary
from eigenlens.features.describe import Subject
from eigenlens.features.extractor import View
from eigenlens.features.registry import build_extractor
from eigenlens.sources.collection import listed_photos

_A_FOLDER, _A_BUILDING = 200, 25  # photos


def first_search(photos, folder):
    def search():
        os.environ["EIGENLENS_CACHE"] = tempfile.mkdtemp(dir=folder)
        return len(eigenlens.find_photos(photos, photos[0]))

    eigenlens.find_photos(photos[:4], photos[0])  # loads the network, as the peer's is
    return search


def indexing(data):
    photos, rows = tasks(data)["campus"][0].taught[0], []
    with tempfile.TemporaryDirectory() as scratch:
        large = twelve_megapixels(photos[::6], Path(scratch))
        for title, some in {"small photos": photos, "photos of 12 MP": large}.items():
            peer = fastest(
                isolated(workloads.warmed, threading, some, "dinov2")
                for threading in workloads.PEER_THREADINGS
            )
            ours = isolated(first_search, some, scratch)
            rows.append([f"{len(some)} {title}", *side_by_side(ours, peer, len(some))])
    return table(["A first search, time a photo", *SIDE_BY_SIDE], rows)


def synthetic_archive(folder, count, real):
    """Files that the index knows by synthetic descriptors, which vary as the real photos' do.

    Each has the bytes of one real photo, which the search reads to verify its leaders.
    """
    extractor, random = build_extractor("dinov2"), np.random.default_rng(0)
    for row in range(count):
        (subfolder := folder / f"{row // _A_FOLDER:04}").mkdir(parents=True, exist_ok=True)
        if row % _A_FOLDER:
            (subfolder / f"IMG_{row}.jpg").hardlink_to(subfolder / "first.jpg")
        else:
            real[0].copy(subfolder / "first.jpg")
    described = [Subject(extractor, photo).describe() for photo in real]
    X = np.array([each.descriptor for each in described])
    spread = (X - X.mean(axis=0)) / np.float32(len(X) ** 0.5)

    def offsets(*shape):
        return random.standard_normal((*shape, len(X)), np.float32) @ spread

    buildings, entries = (
        X.mean(axis=0) + 0.75 * offsets(count // _A_BUILDING),
        listed_photos(folder),
    )
    indexes = [Index(extractor, View(None, coarse)) for coarse in (False, True)]
    assert not any(list(index.look_up(entries)) for index in indexes)
    for places in np.array_split(np.arange(count), count // 500):
        wholes = random.choice(buildings, len(places)) + 0.65 * offsets(len(places))
        parts = wholes[:, None] + 0.4 * offsets(len(places), 1)
        batch = {
            place: summary(
                replace(
                    described[0],
                    descriptor=whole,
                    parts=part,
                    digest=random.bytes(32).hex(),
                    fingerprint=random.integers(0, 256, 32),
                )
            )
            for place, whole, part in zip(places, wholes, parts, strict=True)
        }
        for index in indexes:
            index.keep(batch)


def archives(data):
    real, rows = tasks(data)["campus"][0].taught[0], []
    for count in (10_000, 100_000, 200_000):
        with (
            tempfile.TemporaryDirectory() as scratch,
            patch.dict(os.environ, EIGENLENS_CACHE=scratch),
        ):
            synthetic_archive(folder := Path(scratch, "photos"), count, real)
            found = command(*EIGENLENS, "find", folder, "--like", real[1])
            piles = command(*EIGENLENS, "sort", folder, "--csv", repeat=False)
        figures = [f"{duration(each.seconds)}, {each.megabytes:.0f} MB" for each in (found, piles)]
        n_piles = len({line.rpartition(",")[2] for line in piles.result.splitlines()[1:]} - {""})
        rows.append([f"{count:,}", *figures, f"{n_piles:,} for {count // _A_BUILDING:,}"])
    text = table(["Indexed photos", "`find`", "`sort`", "Piles for buildings"], rows)
    return f"{text}\n\n{machine('numpy', 'onnxruntime', 'torch')}"


if __name__ == "__main__":
    run_parts("speed.md", [indexing, archives], __doc__)
