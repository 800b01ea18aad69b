"""Positions, beside those of the class token's nearest neighbour."""

import numpy as np

from benchmarks.building_tasks import strangers
from benchmarks.common import manifest, table
from eigenlens import Recognizer
from eigenlens.features.describe import Runner, describe
from eigenlens.imaging.positions import Position
from eigenlens.sources.collection import listed_photos
from eigenlens.sources.placing import with_positions

RUNNER = Runner(cache=True)
NEAR = 10  # metres


def placed_model(path):
    return Recognizer().fit(path, positions=True, runner=RUNNER)


def by_answer(model, entries):
    return [answer.position for answer in model.identify(entries, runner=RUNNER)]


def by_class_token(model, entries):
    photos, features = model.model.gallery.photos, model.model.features
    asked = np.array([each.descriptor for each in describe(features, entries, RUNNER)])
    rows, token = np.flatnonzero(photos.placed), slice(features.length // 2)
    nearest = (asked[:, token] @ photos.descriptor[rows, token].T).argmax(axis=1)
    return [Position(*each) for each in photos.position[rows[nearest]]]


def errors(model, path, way=by_answer):
    """In metres, for each photo whose true position is known; NaN where it gets none."""
    entries = [entry for entry in with_positions(listed_photos(path)) if entry.position]
    return np.array(
        [
            found.metres_to(entry.position.lat, entry.position.lon) if found else np.nan
            for entry, found in zip(entries, way(model, entries), strict=True)
        ]
    )


def near_and_far(metres):
    """To the metre, since two of route's steps come to 10.008."""
    return 100 * np.mean(metres.round() <= NEAR), 100 * np.mean(metres.round() > NEAR)


def positions(data):
    folder, rows = data / "buildings", []
    route, campus = (
        placed_model(folder / "route/day.csv"),
        placed_model(folder / "campus/train.csv"),
    )
    others = [*strangers(data), *manifest(folder / "poznan/five-shot-1-test.csv")[0]]
    for title, model, path in [
        ("route, at night", route, "route/night.csv"),
        ("route, from the other side of the path", route, "route/other-side.csv"),
        ("campus", campus, "campus/test.csv"),
    ]:
        for name, way in (("eigenlens", by_answer), ("Class token", by_class_token)):
            metres = errors(model, folder / path, way)
            placed = sum(map(bool, way(model, listed_photos(others))))
            shares = (f"{share:.0f}" for share in near_and_far(metres))
            rows.append(
                [title, name, *shares, f"{np.nanmedian(metres):.1f}", f"{placed} of {len(others)}"]
            )
    header = ["Photos", "Way", f"Within {NEAR} m, %", "Further off, %", "Median error, m"]
    return table([*header, "From elsewhere, placed"], rows)


PARTS = [positions]
