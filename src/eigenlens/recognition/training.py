"""From a gallery to a whole model. Training, adding and removing all end here."""

from dataclasses import replace
from typing import Any

import numpy as np

from eigenlens.features.extractor import Extractor, Priors
from eigenlens.recognition.gallery import Gallery
from eigenlens.recognition.learning import AUTO, learn_space
from eigenlens.recognition.model import Model, Recipe
from eigenlens.recognition.review import ENOUGH_PHOTOS, Review, confused_pairs, likely_mislabelled
from eigenlens.recognition.rule import Rule, fit_temperature, fit_threshold, usual_stranger_level
from eigenlens.recognition.validation import HeldOut, cross_validate, related_photos
from eigenlens.subspace.catalogue import describe_method, takes_unlabelled


def train(
    features: Any, gallery: Gallery, method: Any, threshold: float | None, seed: int
) -> Model:
    priors = features.priors if isinstance(features, Extractor) else Priors()
    numbers, several = gallery.numbers, len(gallery.classes) > 1
    level = usual_stranger_level(priors, len(gallery.classes))
    usable = (numbers >= 0) | (method is AUTO or takes_unlabelled(method))
    space, fitted = learn_space(gallery, np.flatnonzero(usable), method, level)

    groups = related_photos(gallery)
    independent = np.bincount(np.unique([numbers, groups], axis=1)[0] + 1)[1:]
    few = np.flatnonzero(independent < ENOUGH_PHOTOS)
    review = Review(few_photos=[(gallery.classes[c], int(independent[c])) for c in few])
    rule = Rule(level, priors.temperature)
    if held := cross_validate(gallery, usable, groups, method, level, seed):
        impostor = held.impostor if several else None
        rule = Rule(
            fit_threshold(held.familiarity, impostor, float(np.median(independent)), level),
            fit_temperature(held.scores, held.guesses == numbers[held.rows], priors.temperature),
        )
        if several:
            review = _reviewed(review, gallery, held, rule)

    asked = (AUTO, {}) if method is AUTO else describe_method(method)
    name, parameters = asked or (type(method).__name__, None)
    used = describe_method(fitted) or (name, {})
    shrinkage = getattr(getattr(fitted, "method_", fitted), "shrinkage_", None)
    recipe = Recipe(name, parameters, threshold, seed, used[0], shrinkage)
    return Model(features, gallery, space, rule, recipe, review)


def _reviewed(review: Review, gallery: Gallery, held: HeldOut, rule: Rule) -> Review:
    classes, truth = gallery.classes, gallery.numbers[held.rows]
    return replace(
        review,
        held_out=len(truth),
        accuracy=float(np.mean(held.guesses == truth)),
        baseline_accuracy=float(np.mean(held.baseline_guesses == truth)),
        confused=confused_pairs(classes, truth, held.guesses),
        suspects=[
            (gallery.records[held.rows[i]].name, classes[truth[i]], classes[held.guesses[i]])
            for i in likely_mislabelled(truth, held.guesses, held.scores, rule.temperature)
        ],
    )
