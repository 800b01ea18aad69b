"""The affinity of classmates under local scaling (Zelnik-Manor and Perona 2004)."""

import numpy as np

from eigenlens.numerics.arrays import Array, blocks, class_members, squared_distances
from eigenlens.numerics.neighbours import nearest


def affinity_pulls(points: Array, labels: Array, k: int) -> Array:
    """(D - W)X, where W joins all classmates by exp(-|xi - xj|^2 / (ri rj)).

    ri is the distance from row i to its ``k``-th nearest classmate, or to its farthest where
    there are fewer. W is dense inside a class, so it is applied in blocks and never stored.
    """
    pulls = np.zeros_like(points)
    for members in class_members(labels):
        if len(members) > 1:
            pulls[members] = _pulls(points[members] - points[members].mean(axis=0), k)
    return pulls


def _pulls(points: Array, k: int) -> Array:
    reach = np.sqrt(nearest(points, k).distances[:, -1])
    pulls = np.empty_like(points)
    for rows in blocks(len(points), len(points)):
        scales = reach[rows, None] * reach
        # A row with k copies has no reach, and in the limit no affinity to any other.
        exponents = np.full_like(scales, np.inf)
        np.divide(squared_distances(points[rows], points), scales, out=exponents, where=scales > 0)
        affinity = np.exp(-exponents)
        pulls[rows] = affinity.sum(axis=1)[:, None] * points[rows] - affinity @ points
    return pulls
