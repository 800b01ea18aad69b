"""Matching the patches of one photo with those of others."""

from functools import cache
from typing import NamedTuple

import numpy as np

from eigenlens.features.extractor import PATCH_SCALE, Description
from eigenlens.numerics.arrays import Array
from eigenlens.store.photos import Photos

_TILE = 12  # rows in each product; so few that BLAS starts no threads


class PatchMatch(NamedTuple):
    """Means of squared cosines, from 0 to 1, with each patch weighted by its attention."""

    coverage: float  # between each patch and its nearest neighbour in any of the photos
    # Between mutual nearest neighbours in the best photo, each weighted by how many of its 8
    # neighbours have the same displacement.
    consistency: float


def match_patches(query: Description, photos: Photos, rows: Array) -> PatchMatch:
    """Match a photo with one building's photos in ``rows``, whose patches alone are read."""
    height, width = query.grid
    n = height * width
    tiles = query.patches[: -(-n // _TILE) * _TILE].reshape(-1, _TILE, query.patches.shape[1])
    ours = tiles * np.float32(PATCH_SCALE**-2)
    nearest, (best, backwards) = (
        np.empty((len(rows), n), int),
        np.empty((2, len(rows), n), np.float32),
    )
    for place, row in enumerate(rows):
        theirs = photos.patches[row].T.astype(np.float32, order="C")
        similarity = (ours @ theirs).reshape(-1, theirs.shape[1])[:n]
        nearest[place] = found = similarity.argmax(axis=1)
        best[place], backwards[place] = (
            similarity[np.arange(n), found],
            similarity.max(axis=0)[found],
        )

    grids = photos.grid[rows].T[..., None].clip(1)
    here, neighbours = _layout(height, width)
    displacements = np.divmod(nearest, grids[1]) - here[:, None] * grids / query.grid[:, None, None]
    displacements = np.append(displacements, np.full((2, len(rows), 1), np.inf), axis=2).astype(
        np.float32
    )
    agreeing = (np.abs(displacements[..., neighbours] - displacements[:, :, None, :n]) <= 1.01).all(
        axis=0
    )

    attention, votes = query.attention[:n].astype(np.float32), best.clip(0, 1) ** 2
    softened = np.sqrt(attention)  # consistency needs whole areas, not a few strong patches
    consistent = votes * (best >= backwards) * agreeing.mean(axis=1)
    return PatchMatch(
        float(np.average(votes.max(axis=0), weights=attention)),
        float(np.average(consistent, axis=1, weights=softened).max()),
    )


@cache
def _layout(height: int, width: int) -> tuple[Array, Array]:
    """Each patch's row and column; and its eight neighbours, with -1 past the edge."""
    padded = np.pad(np.arange(height * width).reshape(height, width), 1, constant_values=-1)
    shifts = [(y, x) for y in range(3) for x in range(3) if (y, x) != (1, 1)]
    neighbours = [padded[y : y + height, x : x + width].ravel() for y, x in shifts]
    return np.indices((height, width)).reshape(2, -1), np.array(neighbours)
