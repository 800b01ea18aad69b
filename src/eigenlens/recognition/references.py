"""Reference similarities: how alike a model's own photos are, which sets the scale for new ones.

Different people's faces are more alike than one building in two kinds of weather, so no fixed scale
serves. The learnt space is not used, as it would overrate the photos that it was fitted on.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

from eigenlens import constants
from eigenlens.numerics.arrays import Array, spread_sample, squared_lengths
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


def independent_photos(y: Array, groups: Array) -> Array:
    """How many groups each building has."""
    return np.bincount(np.unique([y[y >= 0], groups[y >= 0]], axis=1)[0])


def measure_references(photos: Photos, groups: Array, space: Space) -> References:
    y, X = photos.y, space.prepared(photos.descriptor)
    sample = spread_sample(np.flatnonzero(y >= 0), _SAMPLE)
    lengths = np.sqrt(squared_lengths(X)).clip(1e-12)
    cosines = X[sample] @ X.T / lengths / lengths[sample, None]

    def reference(allowed: Array, quantile: float) -> Reference | None:
        values = []
        for row, to_all, choice in zip(sample, cosines, allowed, strict=True):
            if len(rows := np.flatnonzero(choice)):
                rows = rows[y[rows] == y[rows[to_all[rows].argmax()]]]
                nearest = rows[np.argsort(-to_all[rows], kind="stable")[: constants.PHOTOS_MATCHED]]
                match = PatchMatch(0, 0)
                if photos.has_patches:
                    match = match_patches(photos.description(row), photos, nearest)
                values.append([to_all[nearest[0]], *match])
        if len(values) < len(sample) / 2:  # a few pairs, such as one split burst, would mislead
            return None
        return Reference(*np.quantile(values, quantile, axis=0).tolist())

    same = y[sample, None] == y
    return References(
        own=reference(same & (groups[sample, None] != groups), constants.OWN_QUANTILE),
        other=reference(~same & (y >= 0), constants.OTHER_QUANTILE),
        photos_each=float(np.median(independent_photos(y, groups))),
    )
