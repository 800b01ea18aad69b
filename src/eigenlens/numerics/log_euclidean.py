"""The exact Log-Euclidean distance between covariances of small sets, with no d x d matrix.

For a set with covariance C, log(C + e I) - log(e) I is F'F for an F with one row fewer than the
set has members. The constant drops out of every distance, so with K(i, j) = |Fi Fj'|^2, the
squared distance is K(i, i) + K(j, j) - 2 K(i, j). Each row of F is a mix of the set's points,
so all of K follows from the points' own inner products.
"""

import numpy as np
from scipy import sparse

from eigenlens.numerics.arrays import Array, blocks, squared_lengths


class LogCovariances:
    """``sets`` holds row numbers of ``points``, padded with -1; ``ridge`` is e."""

    def __init__(self, points: Array, sets: Array, ridge: float) -> None:
        n, size = sets.shape
        self._points, self._sets, self._rank = points, sets, max(1, size - 1)
        self._weights, self._norms = np.empty((n, self._rank, size)), np.empty(n)
        for rows in blocks(n, size * points.shape[1]):
            present = sets[rows] >= 0
            counts = present.sum(axis=1)[:, None, None]
            centring = (np.eye(size) - 1 / counts) * (present[:, None] & present[..., None])
            centring /= np.sqrt(ridge * np.maximum(counts - 1, 1))
            deviations = centring @ points[sets[rows]]
            ratios, axes = np.linalg.eigh(deviations @ deviations.transpose(0, 2, 1))
            ratios = np.maximum(ratios[:, -self._rank :], 1e-300)
            axes = axes[..., -self._rank :] * np.sqrt(np.log1p(ratios) / ratios)[:, None]
            self._weights[rows] = axes.transpose(0, 2, 1) @ centring
            self._norms[rows] = squared_lengths(np.log1p(ratios))
        self._parts = [
            (part, self._mixing(part, sets[part], len(points))) for part in blocks(n, 1, 256)
        ]

    def squared_distances(self, rows: Array) -> Array:
        """From the sets in ``rows`` to all. It is quickest where those share their points."""
        used, local = np.unique(self._sets[rows], return_inverse=True)
        products = self._points[used] @ self._points.T
        halves = (self._mixing(rows, local, len(used)) @ products).reshape(
            len(rows), self._rank, -1
        )
        halves = np.ascontiguousarray(halves.T).reshape(len(self._points), -1)
        inner = np.empty((len(self._sets), len(rows)))
        for part, mixing in self._parts:  # small enough to stay in the processor's cache
            crossed = (mixing @ halves).reshape(-1, self._rank**2, len(rows))
            inner[part] = np.einsum("irj,irj->ij", crossed, crossed)
        return self._norms[rows, None] + self._norms - 2 * inner.T

    def _mixing(self, rows: Array | slice, members: Array, n_points: int) -> sparse.csr_array:
        """The sparse matrix that turns points into the stacked F of these sets."""
        weights = self._weights[rows]
        size = weights.shape[2]
        columns = np.repeat(np.maximum(members, 0).reshape(-1, size), self._rank, axis=0)
        starts = np.arange(len(columns) + 1) * size
        return sparse.csr_array(
            (weights.ravel(), columns.ravel(), starts), shape=(len(columns), n_points)
        )
