"""Finding the training photos that a photo is most like."""

from typing import NamedTuple

import numpy as np

from eigenlens.numerics.arrays import (
    Array,
    blocks,
    class_members,
    product,
    squared_lengths,
    unit_rows,
)
from eigenlens.numerics.nearest_neighbour import NearestNeighbour, Ranking
from eigenlens.recognition.calibration import RIVALS
from eigenlens.recognition.space import Space
from eigenlens.store.photos import Photos


class Evidence(NamedTuple):
    """What speaks for each candidate of one photo, best first."""

    buildings: Array
    scores: Array
    nearest_rows: Array
    familiarity: float  # of the first, from -1 to 1


class Index:
    """Exact search among the labelled photos in ``rows``."""

    def __init__(self, space: Space, photos: Photos, rows: Array) -> None:
        self._space, self._photos, self._rows = space, photos, rows[photos.y[rows] >= 0]
        embedded = space.embed(photos.descriptor[self._rows])
        self._search = NearestNeighbour(embedded, photos.y[self._rows])
        self._members = {
            photos.y[self._rows[m[0]]]: self._rows[m] for m in class_members(photos.y[self._rows])
        }
        self._X = X = space.prepared(photos.descriptor)
        whitened = [squared_lengths(space.whitening(X[block])) for block in blocks(*X.shape)]
        self._lengths = np.sqrt([squared_lengths(X), np.concatenate(whitened)]).clip(1e-12)

    def retrieve(self, descriptors: Array, top: int = RIVALS) -> list[Ranking]:
        """For each descriptor, the best buildings and their nearest photos."""
        found = self._search.rank(self._space.embed(descriptors), max(top, RIVALS))
        return list(map(Ranking, found.classes, found.scores.clip(-1, 1), self._rows[found.rows]))

    def match(self, descriptor: Array, ranking: Ranking) -> Evidence:
        return Evidence(*ranking, self.familiarity(descriptor, ranking.classes[0]))

    def familiarity(self, descriptor: Array, building: int) -> float:
        """How much a photo is like the building's nearest one, with no projection.

        It is the mean of two cosines: the plain one tells another city from this one, and
        the whitened one a building from the one next door.
        """
        rows, whitening = self._members[building], self._space.whitening
        query = self._space.prepared(descriptor[None])
        # The whitening is symmetric, so whitening the query twice spares whitening the photos.
        plain = product(unit_rows(query), self._X[rows].T)
        twice = whitening.damped(unit_rows(whitening(query)))
        whitened = product(twice, (self._X[rows] - whitening.mean).T)
        return float((np.vstack([plain, whitened]) / self._lengths[:, rows]).mean(axis=0).max())
