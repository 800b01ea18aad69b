"""Recognition on real buildings, beside the usual recipe: transformers and scikit-learn."""

from functools import cache

import numpy as np
from alterations import ALTERATIONS, bad_weather, burst
from common import manifest, table
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from eigenlens import DinoV2, Recognizer
from eigenlens.features.describe import Runner
from eigenlens.sources.photo import read_photo

DRAWS = range(1, 6)
# Nothing is timed here, so each photo is described once, into a cache that is thrown away.
RUNNER = Runner(cache=True)


def tasks(data):
    """For each task, its draws: training photos and labels, test photos and labels, unlabelled."""
    campus, poznan = data / "buildings/campus", data / "buildings/poznan"
    test = manifest(campus / "test.csv")
    shots = [manifest(campus / f"five-shot-{n}.csv") for n in DRAWS]
    spare = [manifest(campus / f"five-shot-{n}-unlabelled.csv")[0] for n in DRAWS]
    return {
        "campus": [(manifest(campus / "train.csv"), test, None)],
        "campus, five-shot": [(shot, test, None) for shot in shots],
        "the same with unlabelled": [
            (shot, test, more) for shot, more in zip(shots, spare, strict=True)
        ],
        "poznan, five-shot": [
            (
                manifest(poznan / f"five-shot-{n}.csv"),
                manifest(poznan / f"five-shot-{n}-test.csv"),
                None,
            )
            for n in DRAWS
        ],
    }


def fit(train, unlabelled=None, features="dinov2", method="auto"):
    return Recognizer(features, method).fit(*train, unlabelled=unlabelled, runner=RUNNER)


def wrong(model, test):
    found = model.identify(test[0], 1, runner=RUNNER)
    return np.mean(
        [a.candidates[0].label != label for a, label in zip(found, test[1], strict=True)]
    )


def named(model, photos):
    return np.mean(
        [answer.label is not None for answer in model.identify(photos, 1, runner=RUNNER)]
    )


def only(collection, labels):
    pairs = [pair for pair in zip(*collection, strict=True) if pair[1] in labels]
    return [photo for photo, _ in pairs], [label for _, label in pairs]


def percent(shares):
    return f"{100 * np.mean(list(shares)):.1f}"


def pixels_of(photo):
    return read_photo(photo, lambda *size: size)[0]


def recognition(data):
    from usual_recipe import class_tokens

    token = cache(lambda photo: class_tokens([photo])[0])

    def usual(classifier):
        def error(train, test, _):
            classifier.fit(list(map(token, train[0])), train[1])
            return 1 - classifier.score(list(map(token, test[0])), test[1])

        return error

    def ours(features, method):
        def error(train, test, spare):
            usable = spare if method in ("auto", "sda") else None
            return wrong(fit(train, usable, features, method), test)

        return error

    recipes = {
        "**eigenlens, default**": ours("dinov2", "auto"),
        "DINOv2, `--method none`": ours("dinov2", "none"),
        "transformers, nearest neighbour": usual(KNeighborsClassifier(1)),
        "transformers, logistic regression": usual(LogisticRegression(C=100, max_iter=2000)),
        "`--features gist`": ours("gist", "auto"),
    } | {
        f"gist, `--method {m}`": ours("gist", m)
        for m in ("none", "pca", "lda", "lpp", "slpp", "sda")
    }
    every = tasks(data)
    rows = [
        [title, *(percent(error(*draw) for draw in draws) for draws in every.values())]
        for title, error in recipes.items()
    ]
    return table(["Error, %", *every], rows)


def unknown(data):
    every, strangers = tasks(data), sorted((data / "buildings/strangers").glob("*.jpg"))
    rows = []

    def report(title, trials):
        results = [(named(model, own), 1 - named(model, others)) for model, own, others in trials]
        rows.append(
            [
                title,
                *(
                    f"{percent(column)} ({100 * min(column):.0f})"
                    for column in zip(*results, strict=True)
                ),
            ]
        )

    for title, draws in every.items():
        report(
            f"{title}; another city", [(fit(a, spare), b[0], strangers) for a, b, spare in draws]
        )
    for title in ("campus", "campus, five-shot"):
        trials = []
        for seed in range(10):
            train, test, _ = every[title][seed % len(every[title])]
            labels = np.random.default_rng(seed).permutation(sorted(set(train[1])))
            gone, kept = set(labels[:5]), set(labels[5:])
            whole = every["campus"][0][0]
            trials.append(
                (
                    fit(only(train, kept)),
                    only(test, kept)[0],
                    only(whole, gone)[0] + only(test, gone)[0],
                )
            )
        report(f"{title}; five buildings next door, 10 draws", trials)

    trials, random = [], np.random.default_rng(0)
    for train, test, _ in every["poznan, five-shot"]:
        first = dict(zip(train[1], train[0], strict=True))
        shots = [shot for photo in first.values() for shot in burst(pixels_of(photo), 5, random)]
        trials.append((fit((shots, np.repeat(list(first), 5))), test[0], strangers))
    report("poznan, one photo each as a synthetic burst of five; another city", trials)
    dull = [bad_weather(pixels_of(photo)) for photo in every["campus"][0][1][0]]
    for title in ("campus", "campus, five-shot"):
        report(
            f"{title}, tested in synthetic haze; another city",
            [(fit(a), dull, strangers) for a, _, _ in every[title]],
        )
    for title in ("campus", "poznan, five-shot"):
        report(
            f"gist, {title}; another city",
            [(fit(a, None, "gist"), b[0], strangers) for a, b, _ in every[title]],
        )
    return table(["Model; strangers", "Own photos kept, %", "Strangers rejected, %"], rows)


def calibration(data):
    rows = []
    for features in ("dinov2", "gist"):
        for title, draws in tasks(data).items():
            pairs = [
                (answer.confidence, answer.candidates[0].label == label)
                for train, test, spare in draws
                for answer, label in zip(
                    fit(train, spare, features).identify(test[0], runner=RUNNER),
                    test[1],
                    strict=True,
                )
            ]
            confidence, right = np.array(pairs).T
            bins = np.minimum(10 * confidence, 9).astype(int)
            gap = np.abs(np.bincount(bins, confidence - right)).sum() / len(bins)
            rows.append(
                [f"{features}, {title}", percent(confidence), percent(right), f"{100 * gap:.1f}"]
            )
    return table(["Model", "Mean confidence, %", "Right, %", "Calibration error, points"], rows)


def few(data):
    every, rows = tasks(data), []
    for title in ("campus", "campus, five-shot", "poznan, five-shot"):
        cells = []
        for size in (2, 3, 5):
            errors = []
            for seed in range(20):
                train, test, _ = every[title][seed % len(every[title])]
                labels = set(
                    np.random.default_rng(seed).choice(sorted(set(train[1])), size, replace=False)
                )
                errors.append(
                    [
                        wrong(fit(only(train, labels), method=m), only(test, labels))
                        for m in ("auto", "none")
                    ]
                )
            cells.append("{:.2f} / {:.2f}".format(*100 * np.mean(errors, axis=0)))
        rows.append([title, *cells])
    return table(
        ["Error, %: default / no projection", "2 buildings", "3 buildings", "5 buildings"], rows
    )


def robustness(data):
    [(train, (photos, labels), _)] = tasks(data)["campus"]
    models = [fit(train, None, "gist", "lda"), fit(train, None, "gist"), fit(train)]
    pictures, rows = list(map(pixels_of, photos)), []
    for title, alter in ALTERATIONS.items():
        random = np.random.default_rng(0)
        altered = [alter(picture, random) for picture in pictures]
        errors = [percent([wrong(model, (altered, labels))]) for model in models]
        rows.append([title, *errors, percent([1 - named(models[-1], altered)])])
    return table(
        ["Alteration", "Gist, LDA", "Gist, auto", "DINOv2", "DINOv2: called unknown"], rows
    )


def agreement(data):
    import torch
    from usual_recipe import network, normalised

    photos = sorted((data / "buildings").rglob("*.jp*g"))[::10]
    features, cosines = DinoV2(), []
    for photo in photos:
        pixels = read_photo(photo, features.extractor().fit_size)[0]
        with torch.inference_mode():
            token = network()(normalised(pixels[None])).pooler_output[0].numpy()
        cosines.append(features.transform([pixels])[0, :384] @ token / np.linalg.norm(token))
    return (
        f"On {len(photos)} photos, the cosine between our class token and that of transformers "
        f"on the same pixels is {np.mean(cosines):.4f} on average and {min(cosines):.4f} at worst."
    )


PARTS = [recognition, unknown, calibration, few, robustness, agreement]
