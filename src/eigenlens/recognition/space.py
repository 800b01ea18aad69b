"""The learnt geometry, and the search for the nearest photos in it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from eigenlens.numerics.arrays import Array, blocks, smallest, unit_rows
from eigenlens.numerics.whitening import Whitening


@dataclass(frozen=True)
class Space:
    """How descriptors are compared: by cosine after ``projection``, if there is one.

    ``height`` is one more, constant coordinate. It makes the cosine feel distance, without
    which it is only a sign in one dimension. With ``blend`` the score is the mean of that
    cosine and the one in the whitened space, which keeps what few directions would lose.
    """

    projection: Callable[[Array], Array] | None
    whitening: Whitening
    height: float = 0.0
    blend: bool = False

    def embed(self, X: Array) -> Array:
        """Unit rows, whose products are the scores."""
        projected = X if self.projection is None else np.asarray(self.projection(X), np.float32)
        rows = unit_rows(np.hstack([projected, np.full((len(X), 1), self.height, np.float32)]))
        if self.blend:
            rows = np.hstack([rows, unit_rows(self.whitening(X))]) * np.float32(0.5**0.5)
        return rows


class Ranking(NamedTuple):
    """For each query, the best classes from the first on, with their scores and nearest rows."""

    classes: Array
    scores: Array
    rows: Array


class Index:
    """Exact search among the given labelled ``rows`` of the descriptors."""

    def __init__(self, space: Space, descriptors: Array, numbers: Array, rows: Array) -> None:
        self._space, self._descriptors = space, descriptors
        self._rows = rows[np.argsort(numbers[rows], kind="stable")]
        self._classes, starts = np.unique(numbers[self._rows], return_index=True)
        self._bounds = np.append(starts, len(rows))
        self._embedded = np.empty((len(rows), space.embed(descriptors[:1]).shape[1]), np.float32)
        for block in blocks(len(rows), descriptors.shape[1]):
            self._embedded[block] = space.embed(descriptors[self._rows[block]])
        self._plain_and_whitened: dict[int, Array] = {}

    def rank(self, queries: Array, top: int) -> Ranking:
        """A class scores as its nearest photo does."""
        top = min(top, len(self._classes))
        places = np.empty((len(queries), top), int)
        nearest, scores = np.empty_like(places), np.empty(places.shape)
        for block in blocks(len(queries), len(self._rows), 20_000_000):
            similarity = self._space.embed(queries[block]) @ self._embedded.T
            by_class = np.maximum.reduceat(similarity, self._bounds[:-1], axis=1)
            places[block] = smallest(-by_class, top)
            scores[block] = np.take_along_axis(by_class, places[block], 1)
            for row, query in zip(similarity, range(block.start, block.stop), strict=True):
                spans = zip(
                    self._bounds[places[query]], self._bounds[places[query] + 1], strict=True
                )
                nearest[query] = [start + row[start:stop].argmax() for start, stop in spans]
        return Ranking(self._classes[places], scores.clip(-1, 1), self._rows[nearest])

    def familiarity(self, queries: Array, classes: Array) -> Array:
        """How much each query is like the nearest photo of its given class, from -1 to 1.

        It is the mean of two cosines: the plain one tells another city from this one, and
        the whitened one a building from the one next door.
        """
        embedded, result = self._both(queries), np.empty(len(queries))
        for place in np.unique(np.searchsorted(self._classes, classes)):
            if place not in self._plain_and_whitened:
                rows = self._rows[self._bounds[place] : self._bounds[place + 1]]
                self._plain_and_whitened[place] = self._both(self._descriptors[rows])
            asking = classes == self._classes[place]
            result[asking] = (embedded[asking] @ self._plain_and_whitened[place].T).max(axis=1) / 2
        return result

    def _both(self, X: Array) -> Array:
        return np.hstack([unit_rows(X), unit_rows(self._space.whitening(X))])
