"""From a gallery to a whole model. Training, adding and removing all end here."""

from typing import Any

import numpy as np

from eigenlens.features.extractor import Extractor, Priors
from eigenlens.numerics.arrays import UNLABELLED, Array
from eigenlens.recognition.calibration import (
    RIVALS,
    Calibration,
    fit_temperature,
    fit_threshold,
    usual_stranger_level,
)
from eigenlens.recognition.classifier import Learnt, SubspaceClassifier
from eigenlens.recognition.diagnostics import independent_photos, review
from eigenlens.recognition.groups import related_photos
from eigenlens.recognition.model import Model, Recipe
from eigenlens.recognition.validation import HeldOut, cross_validate
from eigenlens.store.gallery import Gallery
from eigenlens.subspace.catalogue import describe_method

_PARTS_UP_TO = 10_000  # labelled photos; past that they show enough variation themselves


def train(
    features: Any,
    gallery: Gallery,
    classifier: SubspaceClassifier,
    threshold: float | None = None,
    seed: int = 0,
) -> Model:
    photos = gallery.photos
    usable = (photos.y >= 0) | ((photos.y == UNLABELLED) & classifier.takes_unlabelled())
    # Decided once, so that the folds test the recipe that is saved.
    with_parts = photos.parts.size > 0 and (photos.y >= 0).sum() <= _PARTS_UP_TO

    def learn(rows: Array) -> Learnt:
        rows = rows[usable[rows]]
        parts = photos.parts[rows] if with_parts else None
        return classifier.learn(photos.descriptor[rows], photos.y[rows], parts)

    space, method = learn(np.arange(len(photos)))
    groups = related_photos(photos)
    held = cross_validate(photos, groups, lambda rows: learn(rows).space, seed)
    priors = features.priors if isinstance(features, Extractor) else Priors()
    calibration = _calibrate(priors, photos.y, groups, held)

    name, parameters = classifier.described()
    fitted_name, _ = describe_method(method) or (name, {})
    shrinkage = getattr(getattr(method, "method_", method), "shrinkage_", None)
    recipe = Recipe(name, parameters, threshold, seed, fitted_name, shrinkage)
    return Model(features, gallery, space, calibration, recipe, review(gallery, groups, held))


def _calibrate(priors: Priors, y: Array, groups: Array, held: HeldOut) -> Calibration:
    independent = independent_photos(y, groups)
    level = usual_stranger_level(priors, len(independent))
    if not held.rows:
        return Calibration(level, priors.temperature)
    familiarity = np.array([evidence.familiarity for evidence in held.evidence])
    impostor = np.array(held.impostor) if len(independent) > 1 else None
    scores = np.full((len(held.rows), RIVALS), -np.inf)
    for row, evidence in zip(scores, held.evidence, strict=True):
        row[: len(evidence.scores)] = evidence.scores
    return Calibration(
        fit_threshold(familiarity, impostor, float(np.median(independent)), level),
        fit_temperature(scores, held.guesses == y[held.rows], priors.temperature),
    )
