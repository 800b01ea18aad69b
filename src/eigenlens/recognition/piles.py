"""Putting unlabelled photos into piles, with no number of piles to give."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from eigenlens.errors import DataError
from eigenlens.numerics.arrays import Array, blocks, smallest, unit_rows
from eigenlens.numerics.scatter import within_whitening
from eigenlens.store.photos import Photos

MOST_PHOTOS = 20_000  # all pairs are compared, which then takes 4 GB
NO_PILE = -1
_ROUNDS = 0.6, 0.48, 0.48  # the least mean cosine between two piles that are joined
_NEIGHBOURS, _SHRINKAGE = 8, 0.3


def check_pile_count(n_photos: int) -> None:
    if n_photos > MOST_PHOTOS:
        raise DataError(
            f"{n_photos:,} photos are past the limit of {MOST_PHOTOS:,} at a time; sort some, "
            "train on them, and sort the rest in parts with --model"
        )


def find_piles(photos: Photos) -> Array:
    """A pile for each photo, numbered from the largest, or NO_PILE."""
    check_pile_count(len(photos))
    if len(photos) < 2:
        return np.full(len(photos), NO_PILE)
    X, views = photos.descriptor, photos.parts.shape[1]
    with_parts = np.vstack([X, photos.parts.reshape(-1, X.shape[1])])
    piles = np.arange(len(X))
    # Each round whitens by how the last round's piles, and the parts of a photo, vary within.
    for least_similarity in _ROUNDS:
        whitening = within_whitening(with_parts, np.append(piles, piles.repeat(views)), _SHRINKAGE)
        rows = unit_rows(whitening.damped(X - X.mean(axis=0)))
        piles = _average_linkage(_drawn_to_neighbours(rows), least_similarity)
    return by_size(piles)


def _drawn_to_neighbours(rows: Array) -> Array:
    """Query expansion, which bridges the views along a walk round a building."""
    drawn = np.empty_like(rows)
    for block in blocks(len(rows), len(rows)):
        similarity = rows[block] @ rows.T
        nearest = smallest(-similarity, 1 + _NEIGHBOURS)  # the row itself among them
        weights = np.take_along_axis(similarity, nearest, 1).clip(0) ** 2
        drawn[block] = np.einsum("ij,ijk->ik", weights, rows[nearest])
    return unit_rows(drawn)


def _average_linkage(rows: Array, least_similarity: float) -> Array:
    n = len(rows)
    distances, filled = np.empty(n * (n - 1) // 2), 0
    for block in blocks(n, n):
        for place, row in enumerate(rows[block] @ rows[block.start :].T, 1):
            distances[filled : (filled := filled + len(row) - place)] = row[place:]
    np.subtract(1, distances, out=distances).clip(0, out=distances)
    return fcluster(linkage(distances, "average"), 1 - least_similarity, "distance") - 1


def by_size(piles: Array) -> Array:
    """Number the piles from the largest. One photo is no pile."""
    found, first, which, sizes = np.unique(piles, True, True, True)
    sizes[found == NO_PILE] = 0
    return np.where(sizes[which] > 1, np.argsort(np.lexsort([first, -sizes]))[which], NO_PILE)
