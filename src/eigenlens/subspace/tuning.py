"""Choosing the rescaling, the shrinkage and the number of directions on inner folds."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np

from eigenlens import constants
from eigenlens.errors import DataError
from eigenlens.numerics.arrays import Array
from eigenlens.numerics.eigenproblem import Problem, shrinkage_path, solve
from eigenlens.numerics.nearest_neighbour import NearestNeighbour
from eigenlens.numerics.span import Span
from eigenlens.subspace.folds import InnerFolds

SHRINKAGES = (1e-6, 1e-3, 0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9)
_FIRST_TRIED = (1e-6, 1e-3, 0.1, 0.5)
_ENOUGH_TO_STOP, _NO_GAIN = 30, 0.03  # held-out rows, and a share of them

type Scorer = Callable[[float, str], Array]  # of a shrinkage and a metric


class Settings(NamedTuple):
    shrinkage: float
    n_components: int


@dataclass(frozen=True)
class Tuning:
    """The settings to choose among, for the method that states ``problem``."""

    problem: Callable[[Span, Array], Problem]
    shrinkages: Sequence[float]
    counts: Sequence[int]
    # With few rows, the trial of rescaling and the choice of shrinkage use the same folds.
    _scorers: dict[Hashable, Scorer] = field(default_factory=dict)

    def best(self, span: Span, folds: InnerFolds) -> Settings:
        """The shrinkage and count that put held-out rows nearest to their classmates.

        Each costs an eigendecomposition a fold, so a few are tried, and then those beside the best.
        """
        scorers = [self._scorer(span, folds.labels, kept, held) for kept, held in folds]
        scores = np.full((len(self.shrinkages), len(self.counts)), -np.inf)
        # In a plane, a cosine cannot tell the class in the middle from those around it.
        metric = "cosine" if max(self.counts) > 2 else "euclidean"
        untried = set(range(len(self.shrinkages)))
        places = {self.shrinkages.index(each) for each in self._first_tried}
        while places:
            for place in places:
                shrinkage = self.shrinkages[place]
                scores[place] = sum(each(shrinkage, metric).sum(axis=1) for each in scorers)
            # Where the data cannot tell settings apart, prefer few directions and the default.
            good = np.argwhere(scores >= scores.max() - 1e-3).tolist()
            default = constants.DEFAULT_SHRINKAGE
            best, count = min(good, key=lambda at: (at[1], abs(self.shrinkages[at[0]] - default)))
            untried -= places
            places = untried & {best - 1, best + 1}
        return Settings(self.shrinkages[best], self.counts[count])

    @property
    def _first_tried(self) -> Sequence[float]:
        return self.shrinkages if len(self.shrinkages) == 1 else _FIRST_TRIED

    def favours(self, rescaled: Span, raw: Span, folds: InnerFolds) -> bool:
        """Whether rescaling names more held-out rows than chance would explain.

        Each side has its best settings, and the folds stop once the answer is plain. Distance
        decides, since a cosine is blind to the noise that rescaling adds to the rows' lengths.
        """
        shrinkages = self._first_tried
        lead, tried = 0.0, np.zeros((2, len(shrinkages) * len(self.counts), 0))
        for kept, held in folds:
            scorers = (self._scorer(span, folds.labels, kept, held) for span in (rescaled, raw))
            both = [[scorer(g, "euclidean") for g in shrinkages] for scorer in scorers]
            tried = np.dstack([tried, np.reshape(both, (2, -1, len(held)))])
            first, second = (side[side.sum(axis=1).argmax()] for side in tried)
            gains = (first - second) / 2  # 1 for a row that only rescaling names rightly
            lead = gains.sum() / np.sqrt(np.abs(gains).sum() or 1)  # McNemar's z
            hope = (gains.sum() + np.linalg.norm(gains)) / len(gains)  # a generous gain a row
            if lead > 2 * constants.RESCALING_LEAD or (
                len(gains) >= _ENOUGH_TO_STOP and hope < _NO_GAIN
            ):
                break
        return bool(lead > constants.RESCALING_LEAD)

    def _scorer(self, whole: Span, labels: Array, kept: Array, held: Array) -> Scorer:
        key = whole, kept.tobytes(), tuple(self.counts)
        if key not in self._scorers:
            self._scorers[key] = self._fitted_fold(whole, labels, kept, held)
        return self._scorers[key]

    def _fitted_fold(self, whole: Span, labels: Array, kept: Array, held: Array) -> Scorer:
        """Scores are (counts, held rows), from -1 for plainly wrong to 1 for plainly right.

        The fold states its problem afresh, so no held-out row shapes a graph or a code.
        """
        counts = self.counts  # a scorer that held self would be a cycle, and outlive the fit
        try:
            span = whole.part(kept)
        except DataError:  # the kept rows are all alike
            return lambda *_: np.zeros((len(counts), len(held)))
        classes, known = np.unique(labels[kept], return_inverse=True)
        known -= classes[0] < 0
        problem = self.problem(span, known).without_zeros(span)
        most = min(max(counts), span.rank)
        if len(counts) == 1 and counts[0] <= labels.max():
            most = min(most, int(known.max()))  # a sample of the classes has fewer directions
        rows = np.vstack([span.locate(whole.points_of(held)), span.points[known >= 0]])
        rows = (rows / np.sqrt(span.variation)).astype(np.float32)
        known_y = labels[kept][known >= 0]
        path = shrinkage_path(problem, most) if len(self.shrinkages) > 1 else None

        @cache
        def projected(shrinkage: float) -> Array:
            shrinkage = max(shrinkage, SHRINKAGES[0])
            directions = path(shrinkage) if path else solve(problem, most, shrinkage)[1]
            return rows @ (directions / np.abs(directions).max()).astype(np.float32)

        def scores(shrinkage: float, metric: str) -> Array:
            held_rows, known_rows = np.split(projected(shrinkage), [len(held)])
            return np.array(
                [
                    _margins(known_rows[:, :k], known_y, held_rows[:, :k], labels[held], metric)
                    for k in counts
                ],
                float,
            )

        return scores


def _margins(known: Array, known_y: Array, held: Array, held_y: Array, metric: str) -> Array:
    """How much nearer each held-out row's nearest classmate is than its nearest other."""
    search = NearestNeighbour(known, known_y, metric)
    scores = search.class_scores(held)
    if search.metric == "euclidean":
        scores /= known.std() or 1
    own = np.arange(len(held)), np.searchsorted(search.classes, held_y)
    nearest_classmate = scores[own]
    scores[own] = -np.inf
    return np.tanh((nearest_classmate - scores.max(axis=1)) / constants.MARGIN_SCALE)
