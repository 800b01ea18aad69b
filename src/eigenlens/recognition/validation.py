"""Cross-validation on the training photos, from which a model learns how far to trust itself."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from xxhash import xxh32_intdigest

from eigenlens.numerics.arrays import Array
from eigenlens.numerics.nearest_neighbour import NearestNeighbour
from eigenlens.numerics.splits import deal_folds
from eigenlens.recognition.search import Index
from eigenlens.recognition.space import Space
from eigenlens.store.photos import Photos

_FOLDS = 5
_ENOUGH_HELD_OUT = 500  # for the accuracy to within about two points


@dataclass
class HeldOut:
    """What happened to each held-out photo."""

    rows: list[int] = field(default_factory=list)
    guesses: list[int] = field(default_factory=list)
    baseline_guesses: list[int] = field(default_factory=list)  # with no projection
    failures: list[str] = field(default_factory=list)  # of the folds that could not be fitted


def cross_validate(
    photos: Photos, groups: Array, learn: Callable[[Array], Space], seed: int
) -> HeldOut:
    """Learn afresh without each fold, and retrieve and match its photos by their full look."""
    X, y, result = photos.descriptor, photos.y, HeldOut()
    labelled, folds = y >= 0, np.full(len(y), -1)
    lots = np.array([xxh32_intdigest(f"{seed} {d}".encode()) for d in photos.digest[labelled]])
    folds[labelled] = deal_folds(y[labelled], groups[labelled], lots, _FOLDS)
    for fold in range(_FOLDS):
        held, kept = np.flatnonzero(folds == fold)[:_ENOUGH_HELD_OUT], np.flatnonzero(folds != fold)
        if not len(held):
            continue
        try:
            index = Index(learn(kept), photos, kept)
        except ValueError as error:  # the settings need more photos than this fold has left
            result.failures.append(" ".join(str(error).split()))
            continue
        for row, ranking in zip(held, index.retrieve(X[held]), strict=True):
            result.rows.append(row)
            result.guesses.append(index.match(photos.description(row), ranking).ranking.classes[0])
        del index  # before the next search is built
        known = kept[labelled[kept]]
        result.baseline_guesses += [
            *y[known[NearestNeighbour(X[known], y[known]).nearest_rows(X[held])]]
        ]
        if len(result.rows) >= _ENOUGH_HELD_OUT:
            break
    return result
