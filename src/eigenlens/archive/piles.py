"""From a camera roll to piles, some of which a model may already know."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from eigenlens import constants
from eigenlens.archive.graph import NeighbourGraph
from eigenlens.archive.index import Batch, summarised
from eigenlens.archive.summaries import distinct, summary
from eigenlens.errors import DataError, ParameterError
from eigenlens.features.describe import Describable, Runner, for_each_photo, not_blank, readable
from eigenlens.features.pipelines import resolve_features
from eigenlens.numerics.arrays import Array, class_members
from eigenlens.recognition.decision import Match
from eigenlens.recognition.model import Model
from eigenlens.recognition.persistence import as_model
from eigenlens.recognition.space import preprocessed
from eigenlens.sources.collection import listed_photos
from eigenlens.sources.entry import Entry, Label

MOST_PHOTOS = 200_000  # finding each photo's neighbours takes time as the square of this
NO_PILE = -1
_GUESS = np.dtype([("building", int), ("confidence", float), ("named", bool), ("final", bool)])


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
    known, runner = as_model(model), runner or Runner()
    extractor, steps = (known.features, None) if known else resolve_features(features)
    if not (entries := listed_photos(extractor.photos_in(photos))):
        return []
    _check_limit(len(entries))
    guesses = np.zeros(len(entries), _GUESS)
    if known:
        batches = _guessing(known, entries, runner, guesses)
    else:
        batches = summarised(extractor, entries, extractor.training_view, runner)
    places, found = _gathered(batches, len(entries))
    rows, original = distinct(found)
    X, parts = found["descriptor"][rows], found["part"][rows]
    del found
    if steps is not None:
        steps = _fitted_without_labels(steps, X.astype(np.float32))
    if (steps := known.space.preprocessing if known else steps) is not None:
        X, stepped = preprocessed(steps, X.astype(np.float32), parts[:, None])
        parts = parts if stepped is None else stepped[:, 0]
    piles = piles_in(NeighbourGraph(X, parts))
    labels: list[Label | None] = [None] * len(piles)
    if known:
        labels = pooled_labels(known, guesses[places[rows]], piles)
        piles = _by_size(np.where([label is None for label in labels], piles, NO_PILE))
    taken = set(map(str, known.gallery.labels if known else ()))
    for members, name in zip(_members(piles), _pile_names(taken), strict=False):
        for row in members:
            labels[row] = name
    in_order = sorted(zip(places.tolist(), original.tolist(), strict=True))
    return [SortedPhoto(entries[p].path or entries[p].origin, labels[row]) for p, row in in_order]


def piles_in(graph: NeighbourGraph, rows: Array | slice = slice(None)) -> Array:
    """A pile for each photo of ``rows``, numbered from the largest, or NO_PILE."""
    return _by_size(graph.clusters(constants.PILE_COSINE)[rows])


def guess_of(match: Match) -> Array:
    """All that ``pooled_labels`` needs of a match."""
    return np.array((match.building, match.confidence, *match.decision), _GUESS)


def pooled_labels(model: Model, guesses: Array, piles: Array) -> list[Label | None]:
    """A doubtful photo goes with its pile, whose photos together say more than one does."""
    buildings, chances, named, final = (guesses[name].copy() for name in _GUESS.names or ())
    for rows in _members(piles):
        support = np.bincount(buildings[rows], chances[rows]) / len(rows)
        if support.max() >= model.calibration.least_confidence:
            named[rows] |= (buildings[rows] == support.argmax()) & ~final[rows]
        else:
            named[rows] &= (chances[rows] >= constants.SURE) | final[rows]
    return [model.gallery.labels[y] if ok else None for y, ok in zip(buildings, named, strict=True)]


def _guessing(
    model: Model, entries: Sequence[Entry], runner: Runner, guesses: Array
) -> Iterator[Batch]:
    """Each photo's summary, with ``guesses`` filled in on the way, as patches cannot be kept."""
    place_of, _ = {entry: place for place, entry in enumerate(entries)}, model.matcher

    def ask(photo: Describable) -> tuple[Array, Array]:
        found = not_blank(photo.describe(model.view))
        # A threshold judges each photo alone, and so must see it just as identify does.
        if model.recipe.threshold is not None:
            return summary(found), guess_of(model.best_match(photo))
        return summary(found), guess_of(model.matcher.match(found))

    results = for_each_photo(ask, model.features, entries, runner)
    for entry, (found, guess) in readable(entries, results):
        guesses[place_of[entry]] = guess
        yield [place_of[entry]], found


def _gathered(batches: Iterable[Batch], most: int) -> tuple[Array, Array]:
    """Into one array as they come, since joining them at the end would hold each twice."""
    places: list[int] = []
    for some, found in batches:
        if not places:
            gathered = np.empty(most, found.dtype)
        gathered[len(places) : len(places) + len(some)] = found
        places += some
    return np.array(places), gathered[: len(places)]


def _fitted_without_labels(steps: Any, X: Array) -> Any:
    from sklearn.base import clone

    try:
        return clone(steps).fit(X)
    except (TypeError, ValueError) as error:
        raise ParameterError(
            f"the steps of features that learn cannot be fitted without labels ({error}); "
            "fit them first, or leave them out"
        ) from None


def _members(piles: Array) -> list[Array]:
    return [rows for rows in class_members(piles) if len(rows) and piles[rows[0]] != NO_PILE]


def _pile_names(taken: set[str]) -> Iterator[str]:
    return (name for number in count(1) if (name := f"pile-{number}") not in taken)


def _check_limit(n_photos: int) -> None:
    if n_photos > MOST_PHOTOS:
        raise DataError(
            f"{n_photos:,} photos are past the limit of {MOST_PHOTOS:,} at a time; sort some, "
            "train on them, and sort the rest in parts with --model"
        )


def _by_size(piles: Array) -> Array:
    """Number the piles from the largest. One photo is no pile."""
    found, first, which, sizes = np.unique(piles, True, True, True)
    sizes[found == NO_PILE] = 0
    return np.where(sizes[which] > 1, np.argsort(np.lexsort([first, -sizes]))[which], NO_PILE)
