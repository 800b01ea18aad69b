"""Move each tuned constant both ways, and show the figures that it bears on."""

import re
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.accuracy.altered import turned_rightly
from benchmarks.accuracy.detection import on_strangers, rows_of_buildings, scores
from benchmarks.accuracy.films import film_figures, trials
from benchmarks.accuracy.localisation import errors, near_and_far, placed_model
from benchmarks.accuracy.piles import decisions
from benchmarks.accuracy.search import at_night, by_example, whole_sets
from benchmarks.building_tasks import ask, fit, named, named_rightly, only, strangers, tasks, wrong
from benchmarks.common import run_parts, table
from eigenlens import constants, sort_photos
from eigenlens.features.describe import Runner

_FACTOR = 1.25


def marked(*prefixes):
    """The constants that their file marks with a star, among those whose names begin so."""
    names = re.findall(
        r"^(\w+) = .*# \*", Path(constants.__file__).read_text("utf-8"), re.MULTILINE
    )
    return [name for name in names if name.startswith(prefixes)]


def moved(value, factor):
    if isinstance(value, tuple):
        return tuple(moved(each, factor) for each in value)
    return round(value * factor, None if isinstance(value, int) else 3)


def sensitivity(names, measure):
    def cell():
        return " / ".join(f"{figure:.3g}" for figure in measure())

    rows = [["All as they are", "", cell(), ""]]
    for name in names:
        value, cells = getattr(constants, name), []
        for other in (moved(value, 1 / _FACTOR), moved(value, _FACTOR)):
            with patch.object(constants, name, other):
                cells.append(f"{other}: {cell()}")
        rows.append([f"`{name}`", value, *cells])
    return table(["Constant", "Value", "Lower", "Higher"], rows)


def naming(data):
    every = tasks(data)
    draws = [every[f"{name}, five-shot"][1] for name in ("campus", "monuments")]

    def measure():
        figures = []
        for taught, test, _ in draws:
            labels = sorted(set(taught[1]))
            left_out = labels[::4]
            known = set(labels) - set(left_out)
            model, (own, truth) = fit(only(taught, known)), only(test, known)
            answers, refused = ask(model, own), 1 - named(ask(model, only(test, left_out)[0]))
            figures.append([wrong(answers, truth), named_rightly(answers, truth), refused])
        return 100 * np.mean(figures, axis=0)

    prefixes = "BLEND", "PATCH", "PHOTOS", "MOST_RERANKED", "RERANK", "COARSE", "FAMILIAR", "BUILD"
    return sensitivity(marked(*prefixes), measure)


def unlabelled(data):
    draws = tasks(data)["the same with unlabelled"]

    def measure():
        errors = [wrong(ask(fit(d.taught, d.unlabelled), d.test[0]), d.test[1]) for d in draws]
        return [100 * np.mean(errors)]

    return sensitivity(marked("SELF_TRAINING"), measure)


def crops(data):
    [(taught, (photos, labels), _)] = tasks(data)["campus"]
    model, pictures = (
        fit(taught),
        [each for each, _ in on_strangers(photos, labels, strangers(data))],
    )
    return sensitivity(
        marked("CROP", "GIVES_UP"), lambda: [100 * named_rightly(ask(model, pictures), labels)]
    )


def turns(data):
    taught, test, _ = tasks(data)["campus, five-shot"][1]
    return sensitivity(
        marked("ORIENTATION", "UPRIGHT"),
        lambda: [100 * turned_rightly(fit(taught), *test, degrees)[1] for degrees in (90, 180)],
    )


def windows(data):
    taught, (photos, labels), _ = tasks(data)["poznan, five-shot"][1]
    model, rows = fit(taught), list(rows_of_buildings(photos, labels))
    small = list(on_strangers(photos[::2], labels[::2], strangers(data)))
    return sensitivity(
        marked("WINDOW", "MOST_MISSES"),
        lambda: [100 * scores(model, made)[0] for made in (rows, small)],
    )


def piles(data):
    every = tasks(data)
    sets = [every[task][0].taught for task in ("campus", "monuments", "campus, five-shot")]

    def measure():
        for photos, labels in sets:
            found = sort_photos(photos, runner=Runner(cache=True))
            yield decisions([each.label for each in found], labels)[0]

    return sensitivity(marked("PILE", "GRAPH"), measure)


def search(data):
    campus = whole_sets(data)["campus"]
    return sensitivity(
        marked("FIND"), lambda: [100 * by_example(*campus, every=8), 100 * at_night(data)[0]]
    )


def video(data):
    films = list(trials(data, next_door=True))

    def measure():
        for right, seconds, _, spurious, _ in list(film_figures(films)[0].values())[:2]:
            yield from (100 * right / seconds, spurious)

    return sensitivity(marked("FRAME", "ENTERING", "LEAVING"), measure)


def positions(data):
    route = data / "buildings/route"
    model = placed_model(route / "day.csv")
    return sensitivity(
        marked("POSITION"),
        lambda: [
            s
            for walk in ("night", "other-side")
            for s in near_and_far(errors(model, route / f"{walk}.csv"))
        ],
    )


if __name__ == "__main__":
    run_parts(
        "constants.md",
        [naming, unlabelled, crops, turns, windows, piles, search, video, positions],
        __doc__,
    )
