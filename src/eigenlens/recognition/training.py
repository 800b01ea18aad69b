"""From a gallery to a whole model. Training and every edit end here."""

from dataclasses import replace
from functools import partial

import numpy as np

from eigenlens import constants
from eigenlens.features.extractor import Extractor
from eigenlens.numerics.arrays import UNLABELLED, Array
from eigenlens.recognition.classifier import Learnt, SubspaceClassifier, classifier_for
from eigenlens.recognition.diagnostics import HeldOut, cross_validate, review
from eigenlens.recognition.groups import related_photos
from eigenlens.recognition.model import Model, Recipe
from eigenlens.recognition.references import measure_references
from eigenlens.store.gallery import Gallery
from eigenlens.store.photos import Photos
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
    space, method = _learn(classifier, photos, np.arange(len(photos)))
    spec = classifier.described()
    name, parameters = (spec, None) if isinstance(spec, str) else (spec.name, {**spec.parameters})
    fitted_name = (describe_method(method) or MethodSpec(name)).name
    shrinkage = getattr(getattr(method, "method_", method), "shrinkage_", None)
    recipe = Recipe(name, parameters, threshold, seed, fitted_name, shrinkage)
    references = measure_references(photos, groups, space)
    return Model(features, gallery, space, references, recipe, review(gallery, groups, HeldOut()))


def cross_validated(model: Model, classifier: SubspaceClassifier | None = None) -> Model:
    """The same model with its full review, which takes several fits and changes no answer."""
    photos, groups = model.gallery.photos, related_photos(model.gallery.photos)
    learn = partial(_learn, classifier or saved_classifier(model.recipe), photos)
    held = cross_validate(photos, groups, lambda rows: learn(rows).space, model.recipe.seed)
    return replace(model, review=review(model.gallery, groups, held))


def saved_classifier(recipe: Recipe) -> SubspaceClassifier:
    return classifier_for(MethodSpec(recipe.method, recipe.parameters or {}))


def _learn(classifier: SubspaceClassifier, photos: Photos, rows: Array) -> Learnt:
    y = photos.y[rows]
    rows = rows[(y >= 0) | ((y == UNLABELLED) & classifier.takes_unlabelled())]
    # Decided by all the photos, so that a fold tests the recipe that is saved.
    with_parts = photos.parts.size > 0 and (photos.y >= 0).sum() <= constants.PARTS_UP_TO
    chosen = slice(None) if len(rows) == len(photos) else rows  # a slice copies nothing
    parts = photos.parts[chosen] if with_parts else None
    return classifier.learn(photos.descriptor[chosen], photos.y[chosen], parts)
