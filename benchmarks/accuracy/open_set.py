"""Tasks in which a model knows some of a set's classes, and is also asked about the others."""

from typing import NamedTuple

import numpy as np
from scipy.io import loadmat

from benchmarks.accuracy.films import frames_of
from benchmarks.alterations import bad_weather
from benchmarks.common import manifest
from eigenlens.imaging.photo import read_photo


class PhotoSet(NamedTuple):
    source: str  # sets of one source are held out together
    photos: list
    labels: np.ndarray
    n_taught: int | None  # the first so many may be taught; None asks about whatever is not
    class_counts: tuple
    shots: tuple


class Task(NamedTuple):
    """Row numbers of a set."""

    taught: np.ndarray
    strangers: np.ndarray
    own: np.ndarray
    neighbours: np.ndarray


def photo_sets(data):
    folder, sets = data / "buildings", {}
    for name, counts, shots in (
        ("campus", (2, 4, 15), (1, 5, 25)),
        ("monuments", (3, 10, 37), (1, 5, 10)),
    ):
        train, test = (manifest(folder / name / f"{part}.csv") for part in ("train", "test"))
        labels = np.array(train[1] + test[1])
        sets[name] = PhotoSet(name, train[0] + test[0], labels, len(train[0]), counts, shots)
    photos, n = sets["campus"].photos, sets["campus"].n_taught
    dull = [bad_weather(read_photo(photo, lambda *size: size)[0]) for photo in photos[n:]]
    sets["campus in synthetic haze"] = sets["campus"]._replace(photos=photos[:n] + dull)
    photos = sorted(folder.glob("poznan/photos/*/*"))
    labels = np.array([photo.parent.name for photo in photos])
    sets["poznan"] = PhotoSet("poznan", photos, labels, None, (2, 4), (1, 5, 20))
    sets["drives"] = _drives(folder / "drives")
    for name, source, file, keys, step, counts, shots in (
        ("orl", "faces", "ORL_32x32", ("fea", "gnd"), 1, (4, 25), (2, 5)),
        ("yale", "faces", "Yale_32x32", ("fea", "gnd"), 1, (3, 8), (1, 4)),
        ("coil", "coil", "COIL20", ("X", "Y"), 4, (4, 14), (3, 9)),
    ):
        rows, labels = (loadmat(data / f"matrices/{file}.mat")[key][::step] for key in keys)
        grey = (rows * (255 if rows.max() <= 1 else 1)).astype(np.uint8)
        photos = [row.reshape(32, 32).T for row in grey]
        sets[name] = PhotoSet(source, photos, labels.ravel().astype(str), None, counts, shots)
    return sets


def _drives(folder):
    """Every other clip is taught from, so the questions come from other passes of the car."""
    halves = [], []
    for building in sorted(folder.iterdir()):
        for place, clip in enumerate(sorted(building.iterdir())):
            halves[place % 2].extend((frame, building.name) for frame in frames_of(clip)[::2])
    photos, labels = zip(*halves[0], *halves[1], strict=True)
    return PhotoSet("drives", list(photos), np.array(labels), len(halves[0]), (2,), (1, 5, 15))


def draw_task(photo_set, n_classes, shots, with_strangers, random):
    labels, everything = photo_set.labels, np.arange(len(photo_set.labels))

    def some(rows, classes, count):
        return random.permutation(rows[np.isin(labels[rows], classes)])[:count]

    enrolled, others = np.split(random.permutation(np.unique(labels)), [n_classes])
    teachable = everything[: photo_set.n_taught]
    strangers = some(teachable, others[::2], 40 * with_strangers)
    taught = np.concatenate([some(teachable, [label], shots) for label in enrolled])
    pool = np.setdiff1d(everything[photo_set.n_taught or 0 :], taught)
    asked = others[1::2] if with_strangers else others
    return Task(taught, strangers, some(pool, enrolled, 40), some(pool, asked, 30))
