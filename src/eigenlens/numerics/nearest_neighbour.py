"""Nearest-neighbour scoring, for tuning, the comparison and the recogniser alike."""

from typing import NamedTuple

import numpy as np

from eigenlens.numerics.arrays import Array, blocks, product, smallest, squared_distances, unit_rows


class Ranking(NamedTuple):
    """For each query, the best classes from the first on, with their scores and nearest rows."""

    classes: Array
    scores: Array
    rows: Array


class NearestNeighbour:
    """A class scores as its nearest row does: the cosine, or minus the Euclidean distance.

    In one dimension a cosine is only a sign, so there distance decides. ``with_means`` averages a
    class's cosine with the one to its mean, which steadies it where the rows are few.
    """

    def __init__(
        self, X: Array, y: Array, metric: str = "cosine", with_means: bool = False
    ) -> None:
        self.metric = metric if X.shape[1] > 1 else "euclidean"
        self._order = np.argsort(y, kind="stable")
        self.classes, self._starts = np.unique(y[self._order], return_index=True)
        self._stops = np.append(self._starts[1:], len(y))
        # Centring keeps the digits of distances far from the origin.
        self._centre = X.mean(axis=0) if self.metric == "euclidean" else None
        self._points = np.empty_like(X)
        for block in blocks(*X.shape):
            self._points[block] = self._placed(X[self._order[block]])
        self._means = unit_rows(np.add.reduceat(self._points, self._starts)) if with_means else None

    def class_scores(self, queries: Array) -> Array:
        """(queries, classes)"""
        parts = [self._scores(queries[part])[1] for part in self._blocks(queries)]
        return np.vstack(parts)

    def nearest_rows(self, queries: Array) -> Array:
        parts = [self._similarity(queries[part]).argmax(axis=1) for part in self._blocks(queries)]
        return self._order[np.concatenate(parts)]

    def rank(self, queries: Array, top: int) -> Ranking:
        places = np.empty((len(queries), min(top, len(self.classes))), int)
        nearest, scores = np.empty_like(places), np.empty(places.shape)
        for block in self._blocks(queries):
            similarity, by_class = self._scores(queries[block])
            places[block] = smallest(-by_class, places.shape[1])
            scores[block] = np.take_along_axis(by_class, places[block], 1)
            for query, row in enumerate(similarity, block.start):
                spans = zip(self._starts[places[query]], self._stops[places[query]], strict=True)
                nearest[query] = [start + row[start:stop].argmax() for start, stop in spans]
        return Ranking(self.classes[places], scores, self._order[nearest])

    def _placed(self, X: Array) -> Array:
        return unit_rows(X) if self._centre is None else X - self._centre

    def _similarity(self, queries: Array) -> Array:
        if self.metric == "cosine":
            return product(self._placed(queries), self._points.T)
        distances = squared_distances(self._placed(queries), self._points)
        return np.negative(np.sqrt(distances, out=distances), out=distances)

    def _scores(self, queries: Array) -> tuple[Array, Array]:
        """For each row, and for each class."""
        similarity = self._similarity(queries)
        by_class = np.maximum.reduceat(similarity, self._starts, axis=1)
        if self._means is not None:
            by_class = (by_class + product(self._placed(queries), self._means.T)) / 2
        return similarity, by_class

    def _blocks(self, queries: Array) -> list[slice]:
        return list(blocks(len(queries), len(self._points), 250_000 + 200 * len(self._points)))
