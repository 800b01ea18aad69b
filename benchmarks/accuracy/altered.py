"""The full campus model on synthetic alterations of its test photos."""

import numpy as np

from benchmarks.alterations import ALTERATIONS, between_bars, occluded, pasted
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

_BLUR = 12  # the Gaussian's deviation, in pixels of the frame


def intersection_over_union(one, other):
    def area(start, stop):
        return np.maximum(np.subtract(stop, start), 0).prod()

    shared = area(np.maximum(one[:2], other[:2]), np.minimum(one[2:], other[2:]))
    return shared / (area(one[:2], one[2:]) + area(other[:2], other[2:]) - shared)


def framing(data):
    [(taught, (photos, labels), _)] = tasks(data)["campus"]
    model, pictures, grounds = fit(taught), list(map(pixels_of, photos)), strangers(data)
    rows = []
    for title, blur in (("a blurred stranger", _BLUR), ("a sharp stranger", 0)):
        random = np.random.default_rng(0)
        made = [pasted(each, pixels_of(random.choice(grounds)), blur, random) for each in pictures]
        answers = ask(model, [frame for frame, _ in made])
        fits = [
            intersection_over_union(answer.box, place)
            for answer, (_, place) in zip(answers, made, strict=True)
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


PARTS = [framing, robustness]
