"""From a camera roll to piles, some of which a model may already know."""

import os
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.base import clone

from eigenlens import constants
from eigenlens.errors import DataError, ParameterError
from eigenlens.features.describe import Runner, describe_readable
from eigenlens.features.extractor import Description
from eigenlens.features.pipelines import resolve_features
from eigenlens.numerics.arrays import Array, blocks, class_members, smallest, unit_rows
from eigenlens.numerics.scatter import within_whitening
from eigenlens.recognition.model import Model
from eigenlens.recognition.persistence import load_model
from eigenlens.recognition.space import preprocessed
from eigenlens.sources.collection import listed_photos
from eigenlens.sources.entry import Label

MOST_PHOTOS = 20_000  # all pairs are compared, which then takes 4 GB
NO_PILE = -1


class SortedPhoto(NamedTuple):
    photo: str
    label: Label | None  # "pile-1", the model's name for it, or None if it fits no pile


def sort_photos(
    photos: Any, model: Any = None, *, features: Any = "dinov2", runner: Runner | None = None
) -> list[SortedPhoto]:
    """A label for each readable photo, in the order given. No file is moved.

    Piles are "pile-1", "pile-2" and so on, from the largest. With ``model``, a ``Recognizer`` or
    its file, known buildings get their names, and its descriptor replaces ``features``.
    """
    if isinstance(model, str | os.PathLike):
        model = load_model(Path(model))
    known: Model | None = getattr(model, "model", model)
    if known:
        extractor, preprocessing, view = known.features, known.space.preprocessing, known.view
    else:
        extractor, preprocessing = resolve_features(features)
        view = extractor.training_view
    entries = listed_photos(extractor.photos_in(photos))
    _check_count(len(entries))
    described = list(describe_readable(extractor, entries, runner, view))
    # In order of digest, so that neither copies nor the order of the files changes a pile.
    distinct = dict(sorted({d.digest: (entry, d) for entry, d in described}.items()))
    descriptions = [description for _, description in distinct.values()]
    if preprocessing is not None and descriptions and not known:
        preprocessing = _fitted_without_labels(preprocessing, descriptions)
    piles = find_piles(descriptions, preprocessing)
    labels: list[Label | None] = [None] * len(piles)
    if known:
        if known.recipe.threshold is None:
            labels = _pooled_labels(known, descriptions, piles)
        else:  # a threshold judges each photo alone
            answers = known.identify([entry for entry, _ in distinct.values()], 1, runner)
            labels = [answer.label for answer in answers]
        piles = _by_size(np.where([label is None for label in labels], piles, NO_PILE))
    taken = set(map(str, known.gallery.labels if known else ()))
    for rows, name in zip(_members(piles), _pile_names(taken), strict=False):
        for row in rows:
            labels[row] = name
    label_of = dict(zip(distinct, labels, strict=True))
    return [SortedPhoto(e.path or e.origin, label_of[found.digest]) for e, found in described]


def _fitted_without_labels(steps: Any, photos: Sequence[Description]) -> Any:
    try:
        return clone(steps).fit(np.array([photo.descriptor for photo in photos]))
    except (TypeError, ValueError) as error:
        raise ParameterError(
            f"the steps of features that learn cannot be fitted without labels ({error}); "
            "fit them first, or leave them out"
        ) from None


def _pooled_labels(model: Model, photos: Sequence[Description], piles: Array) -> list[Label | None]:
    """A doubtful photo goes with its pile, whose photos together say more than one does."""
    matches = ((m.building, m.confidence, *m.decision) for m in map(model.matcher.match, photos))
    guesses, chances, named, final = np.array([*matches] or np.empty((0, 4))).T
    guesses, named, final = guesses.astype(int), named > 0, final > 0
    for rows in _members(piles):
        support = np.bincount(guesses[rows], chances[rows]) / len(rows)
        if support.max() >= model.calibration.least_confidence:
            named[rows] |= (guesses[rows] == support.argmax()) & ~final[rows]
        else:
            named[rows] &= chances[rows] >= constants.SURE
    return [model.gallery.labels[y] if ok else None for y, ok in zip(guesses, named, strict=True)]


def _members(piles: Array) -> list[Array]:
    return [rows for rows in class_members(piles) if len(rows) and piles[rows[0]] != NO_PILE]


def _pile_names(taken: set[str]) -> Iterator[str]:
    return (name for number in count(1) if (name := f"pile-{number}") not in taken)


def _check_count(n_photos: int) -> None:
    if n_photos > MOST_PHOTOS:
        raise DataError(
            f"{n_photos:,} photos are past the limit of {MOST_PHOTOS:,} at a time; sort some, "
            "train on them, and sort the rest in parts with --model"
        )


def find_piles(photos: Sequence[Description], preprocessing: Any = None) -> Array:
    """A pile for each photo, numbered from the largest, or NO_PILE."""
    _check_count(len(photos))
    if len(photos) < 2:
        return np.full(len(photos), NO_PILE)
    X = np.array([photo.descriptor for photo in photos])
    parts: Array | None = np.array([photo.parts for photo in photos])
    if preprocessing is not None:
        X, parts = preprocessed(preprocessing, X, parts)
    with_parts = X if parts is None else np.vstack([X, parts.reshape(-1, X.shape[1])])
    views = len(with_parts) // len(X) - 1
    piles = np.arange(len(X))
    # Each round whitens by how the last round's piles, and the parts of a photo, vary within.
    for least_similarity in constants.PILE_COSINES:
        whitening = within_whitening(
            with_parts, np.append(piles, piles.repeat(views)), constants.PILE_SHRINKAGE
        )
        rows = unit_rows(whitening.damped(X - X.mean(axis=0)))
        piles = _average_linkage(_query_expansion(rows), least_similarity)
    return _by_size(piles)


def _query_expansion(rows: Array) -> Array:
    """Each row as the weighted mean of its neighbours, which links the views along a walk."""
    expanded = np.empty_like(rows)
    for block in blocks(len(rows), len(rows)):
        similarity = rows[block] @ rows.T
        nearest = smallest(-similarity, 1 + constants.PILE_NEIGHBOURS)  # the row itself among them
        weights = np.take_along_axis(similarity, nearest, 1).clip(0) ** 2
        expanded[block] = np.einsum("ij,ijk->ik", weights, rows[nearest])
    return unit_rows(expanded)


def _average_linkage(rows: Array, least_similarity: float) -> Array:
    n = len(rows)
    distances, filled = np.empty(n * (n - 1) // 2), 0
    for block in blocks(n, n):
        for place, row in enumerate(rows[block] @ rows[block.start :].T, 1):
            distances[filled : (filled := filled + len(row) - place)] = row[place:]
    np.subtract(1, distances, out=distances).clip(0, out=distances)
    return fcluster(linkage(distances, "average"), 1 - least_similarity, "distance") - 1


def _by_size(piles: Array) -> Array:
    """Number the piles from the largest. One photo is no pile."""
    found, first, which, sizes = np.unique(piles, True, True, True)
    sizes[found == NO_PILE] = 0
    return np.where(sizes[which] > 1, np.argsort(np.lexsort([first, -sizes]))[which], NO_PILE)
