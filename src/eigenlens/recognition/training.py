"""From a gallery to a whole model. Training and every edit end here."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np

from eigenlens import constants
from eigenlens.features.extractor import Extractor, ImageExtractor
from eigenlens.numerics.arrays import UNLABELLED, Array
from eigenlens.numerics.whitening import Whitening
from eigenlens.recognition.classifier import Learnt, SubspaceClassifier, classifier_for
from eigenlens.recognition.diagnostics import HeldOut, Review, cross_validate, review
from eigenlens.recognition.groups import related_photos
from eigenlens.recognition.model import Model, Recipe
from eigenlens.recognition.references import References, measure_references
from eigenlens.recognition.space import Space
from eigenlens.store.gallery import Gallery
from eigenlens.store.photos import Photos
from eigenlens.subspace.catalogue import AUTO, NO_PROJECTION
from eigenlens.subspace.spec import MethodSpec, describe_method


def train(
    features: Extractor,
    gallery: Gallery,
    classifier: SubspaceClassifier,
    threshold: float | None = None,
    seed: int = 0,
) -> Model:
    """A model whose review has no accuracy yet; see ``cross_validated``."""
    photos, groups = gallery.photos, related_photos(gallery.photos)
    space, method = _learn(classifier, photos, groups, np.arange(len(photos)))
    spec = classifier.described()
    name, parameters = (spec, None) if isinstance(spec, str) else (spec.name, {**spec.parameters})
    fitted_name = (describe_method(method) or MethodSpec(name)).name
    shrinkage = getattr(getattr(method, "method_", method), "shrinkage_", None)
    recipe = Recipe(name, parameters, threshold, seed, fitted_name, shrinkage)
    references = measure_references(photos, groups, space)
    return Model(features, gallery, space, references, recipe, review(gallery, groups, HeldOut()))


def untrained(features: Extractor) -> Model:
    """A model with the default settings and no names, which labelling starts from."""
    rows = np.zeros((1, cast(ImageExtractor, features).length), np.float32)
    space = Space(None, Whitening(rows[0], rows))
    recipe = Recipe(AUTO, {}, None, 0, NO_PROJECTION, None)
    return Model(features, Gallery.empty(), space, References(None, None, 1), recipe, Review())


def refitted(model: Model, gallery: Gallery) -> Model:
    """By a saved model's recipe. Without a name, it only keeps that and the photos."""
    features, recipe = model.features, model.recipe
    if gallery.buildings:
        return train(features, gallery, saved_classifier(recipe), recipe.threshold, recipe.seed)
    recipe = replace(recipe, fitted_method=NO_PROJECTION, shrinkage=None)
    return replace(untrained(features), gallery=gallery, recipe=recipe)


def cross_validated(
    model: Model,
    classifier: SubspaceClassifier | None = None,
    before_each: Callable[[], None] = lambda: None,
) -> Model:
    """The same model with its full review, which takes several fits and changes no answer.

    ``before_each`` is called for each held-out photo, and may raise to stop the work.
    """
    photos, groups = model.gallery.photos, related_photos(model.gallery.photos)
    learn = partial(_learn, classifier or saved_classifier(model.recipe), photos, groups)
    held = cross_validate(
        photos, groups, lambda rows: learn(rows).space, model.recipe.seed, before_each
    )
    return replace(model, review=review(model.gallery, groups, held))


def saved_classifier(recipe: Recipe) -> SubspaceClassifier:
    return classifier_for(MethodSpec(recipe.method, recipe.parameters or {}))


def _learn(classifier: SubspaceClassifier, photos: Photos, groups: Array, rows: Array) -> Learnt:
    y = photos.y[rows]
    rows = rows[(y >= 0) | ((y == UNLABELLED) & classifier.takes_unlabelled())]
    # Decided by all the photos, so that a fold tests the recipe that is saved.
    with_parts = photos.parts.size > 0 and (photos.y >= 0).sum() <= constants.PARTS_UP_TO
    chosen = slice(None) if len(rows) == len(photos) else rows  # a slice copies nothing
    parts = photos.parts[chosen] if with_parts else None
    return classifier.learn(photos.descriptor[chosen], photos.y[chosen], parts, groups[chosen])
