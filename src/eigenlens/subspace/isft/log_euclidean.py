"""The exact Log-Euclidean distance between Gaussians of small sets, with no d x d matrix.

A set with mean m and covariance C is the matrix G = [[C + mm', sm], [sm', s^2]]. C alone would
forget where the set lies. With s appended to every point, G is just their C + mm'.

log(G + e I) - log(e) I is F'F for an F with as many rows as the set has members. The constant
drops out of every distance, so with K(i, j) = |Fi Fj'|^2, the squared distance is
K(i, i) + K(j, j) - 2 K(i, j). Each row of F is a mix of the set's points, so all of K follows
from the points' own inner products.
"""

import numpy as np
from scipy import sparse

from eigenlens.numerics.arrays import Array, blocks, squared_lengths


class LogGaussians:
    """``sets`` holds row numbers of the centred ``points``, padded with -1.

    s^2 is the points' mean squared length and e is ``ridge`` times that, so rescaling the points
    changes no distance.
    """

    def __init__(self, points: Array, sets: Array, ridge: float) -> None:
        n, size = sets.shape
        unit = squared_lengths(points).mean()
        self._points = np.column_stack([points, np.full(len(points), np.sqrt(unit))])
        self._sets, self._size = sets, size
        self._weights, self._norms = np.empty((n, size, size)), np.empty(n)
        for rows in blocks(n, size * points.shape[1]):
            roots = _moment_roots(sets[rows] >= 0) / np.sqrt(ridge * unit)
            factors = roots @ self._points[sets[rows]]
            ratios, axes = np.linalg.eigh(factors @ factors.transpose(0, 2, 1))
            ratios = np.maximum(ratios, 1e-300)
            axes *= np.sqrt(np.log1p(ratios) / ratios)[:, None]
            self._weights[rows] = axes.transpose(0, 2, 1) @ roots
            self._norms[rows] = squared_lengths(np.log1p(ratios))
        self._parts = [
            (part, self._mixing(part, sets[part], len(points))) for part in blocks(n, 1, 256)
        ]

    def squared_distances(self, rows: Array) -> Array:
        """From the sets in ``rows`` to all. It is quickest where those share their points."""
        used, local = np.unique(self._sets[rows], return_inverse=True)
        products = self._points[used] @ self._points.T
        halves = (self._mixing(rows, local, len(used)) @ products).reshape(
            len(rows), self._size, -1
        )
        halves = np.ascontiguousarray(halves.T).reshape(len(self._points), -1)
        inner = np.empty((len(self._sets), len(rows)))
        for part, mixing in self._parts:  # small enough to stay in the processor's cache
            crossed = (mixing @ halves).reshape(-1, self._size**2, len(rows))
            inner[part] = np.einsum("irj,irj->ij", crossed, crossed)
        return self._norms[rows, None] + self._norms - 2 * inner.T

    def _mixing(self, rows: Array | slice, members: Array, n_points: int) -> sparse.csr_array:
        """The sparse matrix that turns points into the stacked F of these sets."""
        weights = self._weights[rows]
        size = self._size
        columns = np.repeat(np.maximum(members, 0).reshape(-1, size), size, axis=0)
        starts = np.arange(len(columns) + 1) * size
        return sparse.csr_array(
            (weights.ravel(), columns.ravel(), starts), shape=(len(columns), n_points)
        )


def _moment_roots(present: Array) -> Array:
    """For each set, the R that makes (RX)'(RX) the C + mm' of its present rows of X."""
    counts = present.sum(axis=1)[:, None, None]
    centring = np.eye(present.shape[1]) - 1 / counts
    # Centring and averaging are orthogonal projections, so their cross terms vanish.
    roots = centring / np.sqrt(np.maximum(counts - 1, 1)) + counts**-1.5
    return roots * (present[:, None] & present[..., None])
