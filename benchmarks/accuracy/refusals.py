"""How many of its own photos a model keeps, and how many strangers it calls unknown."""

import numpy as np

from benchmarks.alterations import bad_weather, burst
from benchmarks.building_tasks import ask, fit, named, only, percent, pixels_of, strangers, tasks
from benchmarks.common import Headlined, table

_FAR, _NEAR = "another city", "five buildings next door, 5 draws"
_CAMPUS = {"campus": "Full campus model", "campus, five-shot": "Five photos a building"}


def next_door(draws, whole):
    for seed in range(5):
        taught, test, _ = draws[seed % len(draws)]
        labels = np.random.default_rng(seed).permutation(sorted(set(taught[1])))
        gone, kept = set(labels[:5]), set(labels[5:])
        neighbours = only(whole, gone)[0] + only(test, gone)[0]
        yield fit(only(taught, kept)), only(test, kept)[0], neighbours


def bursts(draws, far):
    random = np.random.default_rng(0)
    for taught, test, _ in draws:
        one_each = dict(zip(taught[1], taught[0], strict=True))
        shots = [shot for photo in one_each.values() for shot in burst(pixels_of(photo), 5, random)]
        yield fit((shots, np.repeat(list(one_each), 5))), test[0], far


def trials(data):
    """For each model and kind of stranger, its draws: a model, its own photos, and strangers."""
    every, far = tasks(data), strangers(data)
    [campus] = every["campus"]

    def another_city(task, features="dinov2", own=None):
        for taught, test, unlabelled in every[task]:
            yield fit(taught, unlabelled, features), own or test[0], far

    dull = [bad_weather(pixels_of(photo)) for photo in campus.test[0]]
    return {
        **{(task, _FAR): another_city(task) for task in every},
        **{(task, _NEAR): next_door(every[task], campus.taught) for task in _CAMPUS},
        ("poznan, one photo each as a synthetic burst of five", _FAR): bursts(
            every["poznan, five-shot"], far
        ),
        **{
            (f"{task}, tested in synthetic haze", _FAR): another_city(task, own=dull)
            for task in _CAMPUS
        },
        **{
            (f"gist, {task}", _FAR): another_city(task, "gist")
            for task in ("campus", "poznan, five-shot")
        },
    }


def unknown(data):
    shares = {
        case: np.array(
            [(named(ask(m, own)), 1 - named(ask(m, others))) for m, own, others in draws]
        ).T
        for case, draws in trials(data).items()
    }
    rows = [
        ["; ".join(case), *(f"{percent(each.mean())} ({100 * each.min():.0f})" for each in pair)]
        for case, pair in shares.items()
    ]
    headline = [
        [title, *(f"{each.mean():.1%}" for each in (*shares[task, _FAR], shares[task, _NEAR][1]))]
        for task, title in _CAMPUS.items()
    ]
    return Headlined(
        table(["Model; strangers", "Own photos kept, %", "Strangers refused, %"], rows),
        table(
            ["Model", "Own photos named", "Refused: another city", "Refused: next door"], headline
        ),
    )


PARTS = [unknown]
