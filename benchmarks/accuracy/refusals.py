"""How many of its own photos a model keeps, and how many strangers it calls unknown."""

import numpy as np

from benchmarks.alterations import bad_weather, burst
from benchmarks.building_tasks import (
    ask,
    fit,
    named,
    named_rightly,
    only,
    percent,
    pixels_of,
    strangers,
    tasks,
)
from benchmarks.common import Headlined, manifest, table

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


def route(data):
    """Taught by day. No constant was fitted on this set."""
    folder, rows = data / "buildings/route", []
    day = manifest(folder / "places-day.csv")
    for walk in ("night", "other-side"):
        photos, labels = asked = manifest(folder / f"places-{walk}.csv")
        places, model = sorted(set(labels)), fit(day)
        shares = named_rightly(ask(model, photos), labels), 1 - named(ask(model, strangers(data)))
        rows.append([walk, "All ten; another city", *map(percent, shares)])
        for count in (1, 3, 7):
            draws = []
            for seed in range(10):
                known, others = np.split(np.random.default_rng(seed).permutation(places), [count])
                model, (own, truth) = fit(only(day, known)), only(asked, known)
                refused = 1 - named(ask(model, only(asked, others)[0]))
                draws.append([named_rightly(ask(model, own), truth), refused])
            rows.append([walk, f"{count}; the other places", *map(percent, np.mean(draws, axis=0))])
    header = ["Walk", "Places taught; strangers", "Named rightly, %", "Strangers refused, %"]
    return table(header, rows)


def added(data):
    every, rows = tasks(data), []
    photos, labels = every["campus"][0].taught
    for name in sorted(set(every["poznan, five-shot"][0].taught[1])):
        draws = []
        for taught, test, _ in every["poznan, five-shot"]:
            (new, names), (own, truth) = only(taught, {name}), only(test, {name})
            models = fit((photos + new, labels + names)), fit((new, names))
            draws.append([named_rightly(ask(model, own), truth) for model in models])
        rows.append([name, *map(percent, np.mean(draws, axis=0))])
    return table(["Named rightly, %", "Added to the campus model", "In a model of its own"], rows)


PARTS = [unknown, route, added]
