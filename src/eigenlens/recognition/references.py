"""Reference similarities: how alike a model's own photos are, which sets the scale for new ones.

Different people's faces are more alike than one building in two kinds of weather, so no fixed scale
serves. The learnt space is not used, as it would overrate the photos that it was fitted on.
"""

from collections.abc import Iterable
from dataclasses import astuple, dataclass, replace
from typing import Annotated

import numpy as np
from msgspec import Meta

from eigenlens import constants
from eigenlens.numerics.arrays import Array, spread_sample, squared_lengths
from eigenlens.recognition.retrieval import Index
from eigenlens.recognition.space import Space
from eigenlens.recognition.verification import PatchMatch, match_patches
from eigenlens.store.photos import Photos

_SAMPLE = 100


@dataclass(frozen=True)
class Reference:
    cosine: float
    coverage: float
    consistency: Annotated[float, Meta(ge=0)]


@dataclass(frozen=True)
class References:
    """Either is None where most of the photos have no such partner."""

    own: Reference | None  # a low quantile, over photos, for the nearest classmate in another group
    other: Reference | None  # a high quantile for the nearest photo of another building
    photos_each: Annotated[float, Meta(ge=1)]  # independent photos of the median building

    def adapted_to(self, building: References) -> References:
        """Up to halfway to a building's own references, which are noisy, as its photos are few.

        A tower from all sides is less like itself than the halls of one walk are like each other.
        """
        weights = constants.BUILDING_SAMPLE, min(building.photos_each, constants.BUILDING_SAMPLE)

        def between(ours: Reference | None, its: Reference | None) -> Reference | None:
            if ours and its:
                return Reference(*np.average([astuple(ours), astuple(its)], 0, weights).tolist())
            return ours

        own, other = between(self.own, building.own), between(self.other, building.other)
        return replace(self, own=own, other=other)


def independent_photos(y: Array, groups: Array) -> Array:
    """How many groups each building has."""
    return np.bincount(np.unique([y[y >= 0], groups[y >= 0]], axis=1)[0])


def measure_references(photos: Photos, groups: Array, space: Space) -> References:
    X = space.prepared(photos.descriptor)
    sample = spread_sample(np.flatnonzero(photos.y >= 0), _SAMPLE)
    lengths = np.sqrt(squared_lengths(X)).clip(1e-12)
    cosines = X[sample] @ X.T / lengths / lengths[sample, None]
    own, other = _measured(photos, groups, sample, cosines)
    return References(own, other, float(np.median(independent_photos(photos.y, groups))))


def building_references(photos: Photos, groups: Array, index: Index, building: int) -> References:
    """From a few of one building's photos."""
    rows = np.flatnonzero(photos.y == building)
    sample = spread_sample(rows, constants.BUILDING_SAMPLE)
    own, other = _measured(photos, groups, sample, map(index.cosines, sample))
    return References(own, other, len(np.unique(groups[rows])))


def _measured(
    photos: Photos, groups: Array, sample: Array, cosines: Iterable[Array]
) -> tuple[Reference | None, Reference | None]:
    """The ``own`` and ``other`` references of the rows in ``sample``."""
    y = photos.y
    own: list[list[float]] = []
    other: list[list[float]] = []
    for row, to_all in zip(sample, cosines, strict=True):
        classmates, others = (y == y[row]) & (groups != groups[row]), (y != y[row]) & (y >= 0)
        for values, allowed in ((own, classmates), (other, others)):
            if len(rows := np.flatnonzero(allowed)):
                rows = rows[y[rows] == y[rows[to_all[rows].argmax()]]]
                nearest = rows[np.argsort(-to_all[rows], kind="stable")[: constants.PHOTOS_MATCHED]]
                match = PatchMatch(0, 0)
                if photos.has_patches:
                    match = match_patches(photos.description(row), photos, nearest)
                values.append([to_all[nearest[0]], *match])

    def reference(values: list[list[float]], quantile: float) -> Reference | None:
        if len(values) < len(sample) / 2:  # a few pairs, such as one split burst, would mislead
            return None
        return Reference(*np.quantile(values, quantile, axis=0).tolist())

    return reference(own, constants.OWN_QUANTILE), reference(other, constants.OTHER_QUANTILE)
