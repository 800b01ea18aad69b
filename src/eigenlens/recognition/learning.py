"""Learning a space from some rows of a gallery."""

from typing import Any

import numpy as np
from sklearn.base import clone

from eigenlens.errors import DataError
from eigenlens.numerics.arrays import UNLABELLED, Array, spread_sample, squared_lengths
from eigenlens.numerics.scatter import within_whitening
from eigenlens.recognition.gallery import Gallery
from eigenlens.recognition.space import Index, Space
from eigenlens.subspace.catalogue import describe_method
from eigenlens.subspace.lda import LDA
from eigenlens.subspace.sda import SDA

AUTO = "auto"
# Parts of one photo would sit on both sides of a method's inner folds, so with parts the
# shrinkage is fixed. From 0.2 to 0.5 it makes little difference.
_SHRINKAGE = 0.3
_MOST_DIRECTIONS = 256
_PARTS_UP_TO = 10_000  # photos; past that they show enough variation themselves
_SURE_MARGIN = 0.08


def learn_space(
    gallery: Gallery, rows: Array, method: Any, stranger_level: float
) -> tuple[Space, Any]:
    """The space and its fitted estimator. ``method`` is an estimator, "auto" or None."""
    numbers = gallery.numbers[rows]
    space, fitted = _fit(gallery, rows, numbers, method)
    if method is AUTO and fitted is not None and (numbers == UNLABELLED).any():
        # One round of self-training: unlabelled photos that are named beyond doubt shape the
        # space as classmates do. They never become a photo's nearest neighbour.
        return _fit(gallery, rows, _with_sure_guesses(gallery, rows, space, stranger_level), method)
    return space, fitted


def _fit(gallery: Gallery, rows: Array, numbers: Array, method: Any) -> tuple[Space, Any]:
    X, y = gallery.descriptors[rows], numbers
    with_parts = bool(gallery.parts.shape[1]) and len(rows) <= _PARTS_UP_TO
    all_X, all_y = X, y
    if with_parts:
        parts = gallery.parts[rows[y >= 0]]
        all_X = np.vstack([X, parts.reshape(-1, X.shape[1])])
        all_y = np.concatenate([y, np.repeat(y[y >= 0], parts.shape[1])])
    known = np.flatnonzero(all_y >= 0)
    classes, dense = np.unique(all_y[known], return_inverse=True)
    whitening = within_whitening(all_X[known], dense, _SHRINKAGE)
    if method is None or len(classes) < 2 or (X[0] == X).all():
        return Space(None, whitening), None

    if method is AUTO:
        kind = SDA if (gallery.numbers[rows] == UNLABELLED).any() else LDA
        fitted = kind(shrinkage=_SHRINKAGE if with_parts else "auto").fit(all_X, all_y)
        projection = fitted.projection().leading(_MOST_DIRECTIONS)
    else:
        fitted = clone(method).fit(X, y)
        projection = fitted.projection() if describe_method(fitted) else fitted.transform
    sample = np.asarray(projection(X[spread_sample(np.flatnonzero(y >= 0), 2000)]))
    if not np.isfinite(sample).all():
        raise DataError(f"{type(fitted).__name__} gave values that are not finite")
    raised = method is AUTO or sample.shape[1] <= 2
    height = float(np.sqrt(squared_lengths(sample).mean())) if raised else 0.0
    return Space(projection, whitening, height, blend=method is AUTO), fitted


def _with_sure_guesses(gallery: Gallery, rows: Array, space: Space, level: float) -> Array:
    numbers = gallery.numbers[rows]
    open_ = numbers == UNLABELLED
    index = Index(space, gallery.descriptors, gallery.numbers, rows[~open_])
    ranking = index.rank(gallery.descriptors[rows[open_]], 2)
    sure = ranking.scores[:, 0] - ranking.scores[:, 1] > _SURE_MARGIN
    sure &= index.familiarity(gallery.descriptors[rows[open_]], ranking.classes[:, 0]) > level
    numbers[open_] = np.where(sure, ranking.classes[:, 0], UNLABELLED)
    return numbers
