"""Choosing the shrinkage and the number of directions from the training rows alone."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from eigenlens import constants
from eigenlens.errors import DataError
from eigenlens.numerics.arrays import (
    Array,
    class_members,
    spread_sample,
    squared_lengths,
)
from eigenlens.numerics.eigenproblem import Problem, solve_path
from eigenlens.numerics.nearest_neighbour import NearestNeighbour
from eigenlens.numerics.span import Span

SHRINKAGES = (1e-6, 1e-3, 0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9)
_FOLDS = 5
# More rows than these cost time and no longer change the choice.
_ENOUGH_ROWS = 1600
_ENOUGH_HELD_OUT = 300


class Settings(NamedTuple):
    shrinkage: float
    n_components: int
    score: float = 0


def choose_settings(
    whole: Span,
    labels: Array,
    state_problem: Callable[[Span, Array], Problem],
    shrinkages: Sequence[float],
    counts: Sequence[int],
) -> Settings:
    """The shrinkage and count that put held-out rows nearest to their classmates.

    Each inner fold states its problem afresh, so no held-out row shapes a graph or a code.
    """
    points = whole.points
    # In a plane, a cosine cannot tell the class in the middle from those around it.
    metric = "cosine" if max(counts) > 2 else "euclidean"
    scores = np.zeros((len(shrinkages), len(counts)))
    for kept, held in _inner_folds(points, labels):
        try:
            span = whole.part(kept)
        except DataError:  # the kept rows are all alike
            continue
        classes, known = np.unique(labels[kept], return_inverse=True)
        known -= classes[0] < 0
        problem = state_problem(span, known).without_zeros(span)
        most = min(max(counts), span.rank)
        if len(counts) == 1 and counts[0] <= labels.max():
            most = min(most, int(known.max()))  # a sample of the classes has fewer directions
        rows = np.vstack([span.locate(points[held]), span.points[known >= 0]])
        rows = (rows / np.sqrt(span.variation)).astype(np.float32)
        known_y, held_y = labels[kept][known >= 0], labels[held]
        path = solve_path(problem, most, [max(g, SHRINKAGES[0]) for g in shrinkages])
        for position, directions in enumerate(path):
            projected = rows @ (directions / np.abs(directions).max()).astype(np.float32)
            held_rows, known_rows = np.split(projected, [len(held)])
            scores[position] += [
                _margin_score(known_rows[:, :k], known_y, held_rows[:, :k], held_y, metric)
                for k in counts
            ]
    # Where the data cannot tell settings apart, prefer few directions and the default shrinkage.
    good = np.argwhere(scores >= scores.max() - 1e-3).tolist()
    g, count = min(
        good, key=lambda at: (at[1], abs(shrinkages[at[0]] - constants.DEFAULT_SHRINKAGE))
    )
    return Settings(shrinkages[g], counts[count], scores[g, count])


def tuning_sample(lengths: Array, labels: Array) -> Array:
    """The numbers of as many labelled rows as tuning uses, given every row's length."""
    return np.concatenate(_fewer_rows(_classes_by_length(lengths, labels)[0]))


def _classes_by_length(lengths: Array, labels: Array) -> tuple[list[Array], Array]:
    """Each class's rows, and the unlabelled ones, in an order that only their lengths decide."""
    order = np.argsort(lengths, kind="stable")
    classes = [order[members] for members in class_members(labels[order])]
    unlabelled = classes.pop(0) if labels.min() < 0 else order[:0]
    return sorted(classes, key=lambda members: lengths[members[0]]), unlabelled


def _margin_score(known: Array, known_y: Array, held: Array, held_y: Array, metric: str) -> float:
    """A smooth count of the held-out rows that are named rightly."""
    search = NearestNeighbour(known, known_y, metric)
    scores = search.class_scores(held)
    if search.metric == "euclidean":
        scores /= known.std() or 1
    own = np.arange(len(held)), np.searchsorted(search.classes, held_y)
    nearest_classmate = scores[own]
    scores[own] = -np.inf
    return float(
        np.tanh((nearest_classmate - scores.max(axis=1)) / constants.MARGIN_SCALE).sum(dtype=float)
    )


def _inner_folds(points: Array, labels: Array) -> Iterator[tuple[Array, Array]]:
    """Kept and held-out rows. Every class keeps a row; row order and label names play no part."""
    classes, unlabelled = _classes_by_length(squared_lengths(points), labels)
    if sum(map(len, classes)) > _ENOUGH_ROWS:
        classes = _fewer_rows(classes)
    dealt = np.concatenate([unlabelled[:0], *(members for members in classes if len(members) > 1)])
    alone = [members for members in classes if len(members) == 1]
    always = np.concatenate([spread_sample(unlabelled, _ENOUGH_ROWS), *alone])
    folds = np.arange(len(dealt)) % _FOLDS
    for fold in range(min(_FOLDS, len(dealt))):
        yield np.concatenate([dealt[folds != fold], always]), dealt[folds == fold]
        if (folds <= fold).sum() >= _ENOUGH_HELD_OUT:
            return


def _fewer_rows(classes: list[Array]) -> list[Array]:
    """Thin large classes, and leave some classes out where there are very many."""
    quota = max(_ENOUGH_ROWS // len(classes), 2 * _FOLDS)
    classes = [spread_sample(members, quota) for members in classes]
    room = len(classes) * _ENOUGH_ROWS // sum(map(len, classes))
    return [classes[i] for i in spread_sample(np.arange(len(classes)), max(2, room))]
