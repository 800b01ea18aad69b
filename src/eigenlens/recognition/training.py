"""From a gallery to a whole model. Training, adding and removing all end here."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from eigenlens.numerics.arrays import UNLABELLED, Array
from eigenlens.recognition.classifier import Learnt, SubspaceClassifier
from eigenlens.recognition.diagnostics import review
from eigenlens.recognition.groups import related_photos
from eigenlens.recognition.levels import measure_levels
from eigenlens.recognition.model import Model, Recipe
from eigenlens.recognition.review import Review
from eigenlens.recognition.validation import cross_validate
from eigenlens.store.gallery import Gallery
from eigenlens.store.photos import Photos
from eigenlens.subspace.spec import MethodSpec, describe_method

_PARTS_UP_TO = 10_000  # labelled photos; past that they show enough variation themselves


def train(
    features: Any,
    gallery: Gallery,
    classifier: SubspaceClassifier,
    threshold: float | None = None,
    seed: int = 0,
    reviewed: bool = True,
) -> Model:
    """The review takes most of the time, and changes no answer."""
    photos, groups = gallery.photos, related_photos(gallery.photos)
    learn = partial(_learn, classifier, photos)
    space, method = learn(np.arange(len(photos)))
    spec = classifier.described()
    name, parameters = (spec, None) if isinstance(spec, str) else (spec.name, {**spec.parameters})
    fitted_name = (describe_method(method) or MethodSpec(name)).name
    shrinkage = getattr(getattr(method, "method_", method), "shrinkage_", None)
    recipe = Recipe(name, parameters, threshold, seed, fitted_name, shrinkage)
    model = Model(features, gallery, space, measure_levels(photos, groups, space), recipe, Review())
    if not reviewed:
        return model
    held = cross_validate(photos, groups, lambda rows: learn(rows).space, seed)
    return replace(model, review=review(gallery, groups, held))


def _learn(classifier: SubspaceClassifier, photos: Photos, rows: Array) -> Learnt:
    y = photos.y[rows]
    rows = rows[(y >= 0) | ((y == UNLABELLED) & classifier.takes_unlabelled())]
    # Decided by all the photos, so that a fold tests the recipe that is saved.
    with_parts = photos.parts.size > 0 and (photos.y >= 0).sum() <= _PARTS_UP_TO
    parts = photos.parts[rows] if with_parts else None
    return classifier.learn(photos.descriptor[rows], photos.y[rows], parts)
