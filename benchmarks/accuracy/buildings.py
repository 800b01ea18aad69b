"""Errors on real buildings, beside the usual recipe: transformers and scikit-learn."""

from functools import partial

import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier

from benchmarks.building_tasks import Draw, ask, fit, only, percent, tasks, wrong
from benchmarks.common import Headlined, processor, table
from benchmarks.peer_cache import cached_tokens
from eigenlens import DinoV2
from eigenlens.imaging.photo import read_photo

_DEFAULT, _USUAL = "**eigenlens, default**", "transformers, logistic regression"
_UNLABELLED = "the same with unlabelled"
_HEADLINES = {
    "campus": "20 campus buildings, from 616 photos",
    "campus, five-shot": "The same from five photos a building",
    _UNLABELLED: "The same, with 516 unlabelled photos",
    "monuments": "49 monuments in tiny web photos, from 489 photos",
    "monuments, five-shot": "The same from five photos a monument",
}


def our_error(draw, features="dinov2", method="auto"):
    model = fit(draw.taught, draw.unlabelled, features, method)
    return wrong(ask(model, draw.test[0]), draw.test[1])


def peer_error(draw, classifier, features="dinov2"):
    names, y = np.unique(draw.taught[1], return_inverse=True)
    spare = (
        draw.unlabelled if isinstance(classifier, SelfTrainingClassifier | LabelSpreading) else []
    )
    classifier.fit(cached_tokens([*draw.taught[0], *spare], features), [*y, *[-1] * len(spare)])
    return np.mean(names[classifier.predict(cached_tokens(draw.test[0], features))] != draw.test[1])


def mean_errors(error, chosen):
    return {task: np.mean([error(draw) for draw in draws]) for task, draws in chosen.items()}


def errors_table(errors, columns):
    rows = [
        [title, *(percent(found[task]) if task in found else "" for task in columns)]
        for title, found in errors.items()
    ]
    return table(["Error, %", *columns], rows)


def recognition(data):
    from benchmarks.usual_recipe import classifier

    every = tasks(data)
    with_unlabelled = {_UNLABELLED: every[_UNLABELLED]}
    large_photos = {task: draws for task, draws in every.items() if "monuments" not in task}
    semi_supervised = {
        "transformers, self-training": SelfTrainingClassifier(classifier()),
        "transformers, label spreading, RBF": LabelSpreading("rbf"),
        "transformers, label spreading, neighbours": LabelSpreading("knn"),
    }
    recipes = {
        _DEFAULT: (our_error, every),
        "DINOv2, `--method none`": (partial(our_error, method="none"), every),
        "transformers, nearest neighbour": (
            partial(peer_error, classifier=KNeighborsClassifier(1)),
            every,
        ),
        _USUAL: (partial(peer_error, classifier=classifier()), every),
        **{
            title: (partial(peer_error, classifier=each), with_unlabelled)
            for title, each in semi_supervised.items()
        },
        "`--features gist`": (partial(our_error, features="gist"), every),
        **{
            f"gist, `--method {each}`": (
                partial(our_error, features="gist", method=each),
                large_photos,
            )
            for each in ("none", "pca", "lda", "lpp", "slpp", "sda")
        },
    }
    errors = {title: mean_errors(*recipe) for title, recipe in recipes.items()}
    usual = errors[_USUAL] | {
        _UNLABELLED: min(errors[each][_UNLABELLED] for each in semi_supervised)
    }
    rows = [
        [title, f"{errors[_DEFAULT][task]:.1%}", f"{usual[task]:.1%}"]
        for task, title in _HEADLINES.items()
    ]
    return Headlined(
        f"{errors_table(errors, every)}\n\nOn {processor()}.",
        table(["Error", "eigenlens", "The usual way"], rows),
    )


def base(data):
    chosen = {task: draws for task, draws in tasks(data).items() if task.endswith("five-shot")}
    errors = mean_errors(partial(our_error, features="dinov2-base"), chosen)
    return errors_table({"`--features dinov2-base`": errors}, chosen)


def few(data):
    every, sizes = tasks(data), (2, 3, 5)

    def cell(draws, size):
        errors = []
        for seed in range(10):
            taught, test, _ = draws[seed % len(draws)]
            labels = np.random.default_rng(seed).choice(sorted(set(taught[1])), size, replace=False)
            draw = Draw(only(taught, set(labels)), only(test, set(labels)))
            errors.append([our_error(draw, method=method) for method in ("auto", "none")])
        return "{:.2f} / {:.2f}".format(*100 * np.mean(errors, axis=0))

    rows = [
        [task, *(cell(every[task], size) for size in sizes)]
        for task in ("campus", "campus, five-shot", "poznan, five-shot")
    ]
    return table(["Error, %: default / no projection", *(f"{n} buildings" for n in sizes)], rows)


def agreement(data):
    import torch

    from benchmarks.usual_recipe import network, normalised

    photos = sorted((data / "buildings").rglob("*.jp*g"))[::20]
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


PARTS = [recognition, base, few, agreement]
