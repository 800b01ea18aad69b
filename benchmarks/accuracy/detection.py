"""Finding every building, in synthetic pictures made from test photos."""

import numpy as np

from benchmarks.alterations import pasted, side_by_side
from benchmarks.building_tasks import ask, fit, only, percent, pixels_of, strangers, tasks
from benchmarks.common import table
from eigenlens.imaging.box import Box

_ROWS = 60


def rows_of_buildings(photos, labels):
    """Pictures, each with the place of every label in it."""
    random, labels = np.random.default_rng(0), np.array(labels)
    for number in range(_ROWS):
        shown = random.choice(np.unique(labels), 2 + number % 2, replace=False)
        chosen = [photos[random.choice(np.flatnonzero(labels == label))] for label in shown]
        picture, places = side_by_side(list(map(pixels_of, chosen)), random)
        yield picture, dict(zip(shown, places, strict=True))


def on_strangers(photos, labels, grounds, blur=0):
    random = np.random.default_rng(0)
    for photo, label in zip(photos, labels, strict=True):
        picture, place = pasted(pixels_of(photo), pixels_of(random.choice(grounds)), blur, random)
        yield picture, {label: place}


def scores(model, made):
    """The share of buildings found, their mean overlap, and the share with a wrong name."""
    pictures, truths = zip(*made, strict=True)
    overlaps, wrong = [], 0
    for answer, truth in zip(ask(model, pictures, every_building=True), truths, strict=True):
        found = {each.label: each.box for each in answer.buildings}
        overlaps += [found[label].overlap(Box(*truth[label])) for label in found.keys() & truth]
        wrong += bool(found.keys() - truth)
    n_buildings = sum(map(len, truths))
    share = len(overlaps) / n_buildings if n_buildings else None
    return share, np.mean(overlaps) if overlaps else None, wrong / len(pictures)


def detection(data):
    every, far, cases = tasks(data), strangers(data), []
    for task in ("campus", "campus, five-shot", "poznan, five-shot"):
        taught, test, _ = every[task][0]
        model = fit(taught)
        cases += [
            (f"{task}; two or three side by side", model, rows_of_buildings(*test)),
            (f"{task}; pasted on a sharp stranger", model, on_strangers(*test, far)),
            (f"{task}; another city", model, [(photo, {}) for photo in far]),
        ]
    taught, test, _ = every["campus, five-shot"][0]
    labels = sorted(set(taught[1]))
    next_door = [(photo, {}) for photo in only(test, labels[1::2])[0]]
    cases.append(("half of campus, five-shot; the rest", fit(only(taught, labels[::2])), next_door))
    rows = []
    for title, model, made in cases:
        share, overlap, wrong = scores(model, made)
        found = [percent(share), f"{overlap:.2f}"] if share else ["", ""]
        rows.append([title, *found, percent(wrong)])
    header = ["Model; pictures", "Buildings found, %", "Intersection over union"]
    return table([*header, "Pictures with a wrong name, %"], rows)


PARTS = [detection]
