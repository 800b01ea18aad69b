"""The steps of ISFT, as functions of centred rows X (n, d) and their labels y (n,)."""

from collections.abc import Iterator

import numpy as np

from eigenlens.numerics.arrays import (
    Array,
    blocks,
    class_members,
    smallest,
    squared_distances,
    squared_lengths,
)
from eigenlens.numerics.neighbours import Neighbours, within_classes
from eigenlens.subspace.isft.log_euclidean import LogGaussians

CODE_RIDGE = 0.01
# With much less, a circle's covariance outweighs its mean, and the tightest circles become hubs.
COVARIANCE_RIDGE = 0.1
# Far above the rounding of a Log-Euclidean distance, and far below any real difference.
_TIE_BREAK = 1e-7
_AT_ONCE = 128


def lsr_codes(X: Array, y: Array, ridge: float = CODE_RIDGE) -> list[Array]:
    """Step 1. For each class, the square matrix whose row i rebuilds its sample i from the rest.

    ``ridge`` is a share of the mean squared length.
    """
    ridge *= squared_lengths(X).mean()
    return [
        np.vstack([codes for _, codes in ridge_code_blocks(X[members], ridge)])
        for members in class_members(y)
    ]


def neighbour_circles(X: Array, y: Array, k: int = 3, ridge: float = CODE_RIDGE) -> Array:
    """Step 2. Row i holds i, then the ``k`` classmates with its largest codes; -1 pads it."""
    ridge *= squared_lengths(X).mean()

    def strongest(members: Array) -> Neighbours:
        found = Neighbours.empty(len(members), max(1, min(k, len(members) - 1)))
        for rows, codes in ridge_code_blocks(X[members], ridge):
            _fill_nearest(found, np.arange(rows.start, rows.stop), -np.abs(codes))
        return found

    return np.column_stack([np.arange(len(X)), within_classes(y, k, strongest).indices])


def log_euclidean_distances(X: Array, circles: Array, ridge: float = COVARIANCE_RIDGE) -> Array:
    """Step 3. |log Gi - log Gj| for all pairs, where Gi = [[C + mm', sm], [sm', s^2]] + e I.

    m and C are circle i's mean and covariance, s^2 is the rows' mean squared length, and e is
    ``ridge`` times that. Equal circles are exactly 0 apart.
    """
    distinct, which = np.unique(np.sort(circles, axis=1), axis=0, return_inverse=True)
    logs = LogGaussians(X, distinct, ridge)
    rows = np.arange(len(distinct))
    squared = np.vstack(
        [logs.squared_distances(rows[part]) for part in blocks(len(rows), 1, _AT_ONCE)]
    )
    squared = (squared + squared.T) / 2
    np.fill_diagonal(squared, 0)
    return np.sqrt(np.maximum(squared, 0))[np.ix_(which, which)]


def circle_neighbours(
    X: Array, y: Array, circles: Array, k_within: int = 5, k_between: int = 10
) -> tuple[Neighbours, Neighbours]:
    """Step 4. Each row's nearest classmates and nearest others, by the distance of their circles.

    Rows that share a circle tie, and the Euclidean distance decides between them.
    """
    n, unit = len(X), squared_lengths(X).mean()
    logs, by_class = LogGaussians(X, circles, COVARIANCE_RIDGE), np.argsort(y, kind="stable")
    within = Neighbours.empty(n, min(k_within, n - 1))
    between = Neighbours.empty(n, min(k_between, n - 1))
    for part in blocks(n, 1, _AT_ONCE):
        rows = by_class[part]
        distances = logs.squared_distances(rows)
        distances += _TIE_BREAK / unit * squared_distances(X[rows], X)
        classmates = y[rows, None] == y
        _fill_nearest(within, rows, np.where(classmates, distances, np.inf))
        _fill_nearest(between, rows, np.where(classmates, np.inf, distances))
    return within, between


def representatives(X: Array, y: Array, ridge: float = CODE_RIDGE) -> Array:
    """Step 5. The row numbers of the half of each class that the others' codes lean on most."""
    ridge *= squared_lengths(X).mean()
    chosen = []
    for members in class_members(y):
        reliance = np.zeros(len(members))
        for _, codes in ridge_code_blocks(X[members], ridge):
            reliance += np.abs(codes).sum(axis=0)
        chosen.append(members[np.argsort(-reliance, kind="stable")[: (len(members) + 1) // 2]])
    return np.sort(np.concatenate(chosen))


def _fill_nearest(found: Neighbours, rows: Array, distances: Array) -> None:
    distances[np.arange(len(rows)), rows] = np.inf
    indices = smallest(distances, found.indices.shape[1])
    found.fill(rows, indices, np.take_along_axis(distances, indices, 1))


def ridge_code_blocks(points: Array, ridge: float) -> Iterator[tuple[slice, Array]]:
    """Blocks of rows of the codes -Q[i, j] / Q[i, i], where Q = inv(X X' + ridge I)."""
    # ridge x Q = I - H H', so a large class needs no square matrix.
    left, singular, _ = np.linalg.svd(points, full_matrices=False)
    hat = left * (singular / np.sqrt(singular**2 + ridge))
    for rows in blocks(len(points), len(points)):
        codes = (hat[rows] / (1 - squared_lengths(hat[rows]))[:, None]) @ hat.T
        np.fill_diagonal(codes[:, rows], 0)
        yield rows, codes
