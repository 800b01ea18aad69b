"""Exact nearest neighbours, found in blocks so that no n x n matrix is ever held."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from eigenlens.numerics.arrays import Array, blocks, class_members, smallest, squared_lengths

# Equal distances go to the row nearer the mean, so neither rounding nor row order decides.
_TIE_BREAK = 1e-10
_SCREEN_FROM = 3000
_TILE = 1024
_SPARE_CANDIDATES = 3


class Neighbours(NamedTuple):
    """For each row, its neighbours from the nearest on; -1 and inf fill missing places."""

    indices: Array
    distances: Array  # squared

    @classmethod
    def empty(cls, n_rows: int, k: int) -> Neighbours:
        return cls(np.full((n_rows, k), -1), np.full((n_rows, k), np.inf))

    def fill(self, rows: Array, indices: Array, distances: Array) -> None:
        width = indices.shape[1]
        self.indices[rows, :width] = np.where(np.isfinite(distances), indices, -1)
        self.distances[rows, :width] = distances


def nearest(points: Array, k: int, apart: Array | None = None) -> Neighbours:
    """Each point's ``k`` nearest others; with ``apart``, only those of another label."""
    n = len(points)
    k = max(1, min(k, n - 1))
    lengths = squared_lengths(points)
    found, rows = Neighbours.empty(n, k), np.arange(n)
    if n >= _SCREEN_FROM and k < _TILE // 8:
        rows = _fill_by_screening(found, points, lengths, apart)
    inflated = lengths * (1 + _TIE_BREAK)
    for block in blocks(len(rows), n):
        part = rows[block]
        ranking = (-2 * points[part]) @ points.T
        ranking += inflated
        if apart is not None:
            ranking[apart[part, None] == apart] = np.inf
        ranking[np.arange(len(part)), part] = np.inf
        indices = smallest(ranking, k)
        allowed = np.isfinite(np.take_along_axis(ranking, indices, 1))
        found.fill(part, indices, _measure(points, part, np.where(allowed, indices, -1)))
    return found


def nearest_classmates(points: Array, labels: Array, k: int) -> Neighbours:
    return within_classes(labels, k, lambda members: nearest(points[members], k))


def within_classes(labels: Array, k: int, search: Callable[[Array], Neighbours]) -> Neighbours:
    """Run ``search`` on each class's rows, and gather the results in the rows' own numbers."""
    classes = class_members(labels)
    found = Neighbours.empty(len(labels), max(1, min(k, max(map(len, classes)) - 1)))
    for members in classes:
        local = search(members)
        found.fill(members, members[local.indices], local.distances)
    return found


def _measure(points: Array, rows: Array, indices: Array) -> Array:
    """Squared distances from differences, which keep their digits where products do not."""
    distances = np.empty(indices.shape)
    for block in blocks(len(rows), indices.shape[1] * points.shape[1], 200_000):
        differences = points[indices[block]]
        differences -= points[rows[block], None]
        distances[block] = squared_lengths(differences)
    return np.where(indices >= 0, distances, np.inf)


def _fill_by_screening(
    found: Neighbours, points: Array, lengths: Array, apart: Array | None
) -> Array:
    """Shortlist in float32, rank in float64, and return the rows that remain in doubt.

    Half the precision and half the pairs make this about four times cheaper than the plain
    search. A row is settled only if rounding cannot have kept a true neighbour off its list.
    """
    n, k = found.indices.shape
    unit = lengths.mean()
    if unit == 0:
        return np.arange(n)
    candidates = _shortlist(points, lengths, unit, k + _SPARE_CANDIDATES, apart)
    rows = np.arange(n)
    exact = _measure(points, rows, candidates.indices)
    order = smallest(exact + _TIE_BREAK * lengths[candidates.indices], k)
    found.fill(
        rows, np.take_along_axis(candidates.indices, order, 1), np.take_along_axis(exact, order, 1)
    )
    farthest = found.distances[:, -1]
    # A rival lies within `farthest` of the row, which bounds its length and so the error.
    reach = 2 * np.sqrt(lengths) + np.sqrt(farthest)
    rounding = (points.shape[1] + 4) * 2.0**-24 * reach**2
    return np.flatnonzero(~(candidates.distances.max(axis=1) * unit > farthest + rounding))


def _shortlist(
    points: Array, lengths: Array, unit: float, k: int, apart: Array | None
) -> Neighbours:
    n, d = points.shape
    # Two extra columns let one product give |x|^2 - 2 x.y + |y|^2.
    left = np.empty((n, d + 2), np.float32)
    np.multiply(points, unit**-0.5, out=left[:, :d], casting="same_kind")
    left[:, d], left[:, d + 1] = lengths / unit, 1
    best = Neighbours(np.full((n, k), -1), np.full((n, k), np.inf, np.float32))
    tiles = list(blocks(n, 1, _TILE))
    for position, columns in enumerate(tiles):
        right = np.hstack([-2 * left[columns, :d], left[columns, : d - 1 : -1]])
        for rows in tiles[position::-1]:
            tile = left[rows] @ right.T
            if apart is not None:
                np.putmask(tile, apart[rows, None] == apart[columns], np.inf)
            if rows == columns:
                np.fill_diagonal(tile, np.inf)
                indices = smallest(tile, k)
                own = np.take_along_axis(tile, indices, 1)
                best.fill(np.arange(rows.start, rows.stop), indices + rows.start, own)
                continue
            limit = best.distances[:, -1]
            i, j = np.divmod(np.flatnonzero(tile < limit[rows, None]), tile.shape[1])
            _merge(best, i + rows.start, j + columns.start, tile[i, j])
            i, j = np.divmod(np.flatnonzero(tile < limit[columns]), tile.shape[1])
            order = np.argsort(j.astype(np.int16), kind="stable")
            _merge(best, j[order] + columns.start, i[order] + rows.start, tile[i, j][order])
    return best


def _merge(best: Neighbours, rows: Array, columns: Array, distances: Array) -> None:
    """Offer new neighbours, sorted by row, to the lists."""
    if not len(rows):
        return
    k = best.indices.shape[1]
    touched, starts, counts = np.unique(rows, return_index=True, return_counts=True)
    place = (
        np.repeat(np.arange(len(touched)), counts),
        k + np.arange(len(rows)) - np.repeat(starts, counts),
    )
    pool = Neighbours.empty(len(touched), k + counts.max())
    pool.indices[:, :k], pool.distances[:, :k] = best.indices[touched], best.distances[touched]
    pool.indices[place], pool.distances[place] = columns, distances
    keep = np.argsort(pool.distances, axis=1)[:, :k]
    best.indices[touched] = np.take_along_axis(pool.indices, keep, 1)
    best.distances[touched] = np.take_along_axis(pool.distances, keep, 1)
