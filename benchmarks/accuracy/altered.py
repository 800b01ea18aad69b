"""The full campus model on synthetic alterations of its test photos."""

import numpy as np

from benchmarks.accuracy.detection import on_strangers
from benchmarks.alterations import ALTERATIONS, between_bars, occluded
from benchmarks.building_tasks import (
    ask,
    fit,
    named,
    named_rightly,
    percent,
    pixels_of,
    strangers,
    tasks,
    wrong,
)
from benchmarks.common import table
from eigenlens.imaging.box import Box

_BLUR = 12  # the Gaussian's deviation, in pixels of the frame


def framing(data):
    [(taught, (photos, labels), _)] = tasks(data)["campus"]
    model, pictures, grounds = fit(taught), list(map(pixels_of, photos)), strangers(data)
    rows = []
    for title, blur in (("a blurred stranger", _BLUR), ("a sharp stranger", 0)):
        made = list(on_strangers(photos, labels, grounds, blur))
        answers = ask(model, [frame for frame, _ in made])
        fits = [
            answer.box.overlap(Box(*places[label]))
            for answer, (_, places), label in zip(answers, made, labels, strict=True)
            if answer.box
        ]
        shares = named_rightly(answers, labels), np.count_nonzero(fits) / len(answers)
        rows.append(
            [f"Pasted on {title}", *map(percent, shares), f"{np.mean(fits):.2f}" if fits else ""]
        )
    random = np.random.default_rng(0)
    for title, alter in {
        "30% hidden": lambda pixels: occluded(pixels, 0.3, random),
        "Black bars above and below": lambda pixels: between_bars(pixels, 0, axis=0),
        "White bars left and right": lambda pixels: between_bars(pixels, 255, axis=1),
        "Unaltered": lambda pixels: pixels,
    }.items():
        answers = ask(model, list(map(alter, pictures)))
        rows.append([title, percent(named_rightly(answers, labels)), "", ""])
    return table(
        ["Picture", "Named rightly, %", "Box overlaps, %", "Intersection over union"], rows
    )


def turned_rightly(model, photos, labels, degrees):
    """The shares named rightly, those with the right rotation too, and those misnamed."""
    answers = ask(model, [np.rot90(pixels_of(photo), degrees // 90).copy() for photo in photos])
    right = np.array([answer.label == label for answer, label in zip(answers, labels, strict=True)])
    told = right & [answer.rotation == degrees for answer in answers]
    return right.mean(), told.mean(), named(answers) - right.mean()


def turned(data):
    every, rows = tasks(data), []
    for task in ("campus", "campus, five-shot", "poznan, five-shot", "monuments"):
        taught, (photos, labels), _ = every[task][0]
        step, model = 1 + len(photos) // 160, fit(taught)
        found = [
            turned_rightly(model, photos[::step], labels[::step], d) for d in (0, 90, 180, 270)
        ]
        rows.append([task, *(" / ".join(map(percent, shares)) for shares in found)])
    return table(["Model", "Upright", "Needing 90°", "180°", "270°"], rows)


def robustness(data):
    [(taught, (photos, labels), _)] = tasks(data)["campus"]
    models = [fit(taught, (), "gist", "lda"), fit(taught, (), "gist"), fit(taught)]
    pictures, rows = list(map(pixels_of, photos)), []
    for title, alter in ALTERATIONS.items():
        random = np.random.default_rng(0)
        altered = [alter(picture, random) for picture in pictures]
        answers = [ask(model, altered) for model in models]
        errors = [wrong(each, labels) for each in answers]
        rows.append([title, *map(percent, [*errors, 1 - named(answers[-1])])])
    return table(
        ["Alteration", "Gist, LDA", "Gist, auto", "DINOv2", "DINOv2: called unknown"], rows
    )


PARTS = [framing, turned, robustness]
