"""Centred data, in an orthonormal basis of the directions along which it varies."""

from functools import cached_property

import numpy as np

from eigenlens.errors import DataError
from eigenlens.numerics.arrays import BLOCK_ELEMENTS, Array
from eigenlens.numerics.sparse_rows import (
    Rows,
    check_room,
    column_means,
    dense,
    in_units,
    is_sparse,
)
from eigenlens.numerics.triangular import clearly_definite, pivoted_cholesky, solve_triangular


def _near_origin(X: Array, mean: Array) -> bool:
    return bool((np.abs(mean) < 3 * X[:: 1 + len(X) // 64].std(axis=0)).all())


def _centred_gram(X: Rows) -> Array:
    X = X.astype(float, copy=False)
    gram = (X @ X.T).toarray()
    gram -= gram.mean(axis=0)
    gram -= gram.mean(axis=1, keepdims=True)
    return gram


class Span:
    """The rows of X as ``points``: the same lengths and angles, in ``rank`` float64 columns.

    Every method works on these points, so wide data never makes a d x d matrix, and no
    method can return a direction in which the data is flat. The basis comes from a pivoted
    Cholesky factor, which is several times cheaper than an eigendecomposition.

    ``X`` is the rows as given to ``fit``, and ``rows`` their numbers there: an inner fold holds
    only some, in an order of its own. The points are those of X with each column divided by
    its entry in ``units``.
    """

    def __init__(self, X: Rows, units: Array | None = None, rows: Array | None = None) -> None:
        self._given, self.units = X, units
        self.rows: Array = np.arange(X.shape[0]) if rows is None else rows
        X = self.X
        self._axes: Array | None = None
        self._wide = X.shape[1] >= X.shape[0]
        if is_sparse(X):
            check_room(X.shape[0], min(X.shape))
            # The points of tall rows are as large as the rows made dense.
            if not self._wide or X.shape[0] * X.shape[1] <= BLOCK_ELEMENTS:
                X = dense(X)
        self._X = X = in_units(X, units)
        self.mean: Array = column_means(X)
        with np.errstate(over="ignore", invalid="ignore"):
            self._near_origin = not self._wide and _near_origin(X, self.mean)
            if is_sparse(X):
                gram = _centred_gram(X)
            elif self._wide:
                gram = self._centred @ self._centred.T
            elif X.dtype == np.float64 and self._near_origin:
                # So near the origin, centring afterwards costs a digit and saves a copy of X.
                gram = X.T @ X - len(X) * np.outer(self.mean, self.mean)
            else:
                gram = self._centred.T @ self._centred
        self.variation = float(np.trace(gram))
        if not np.isfinite(self.variation):
            raise DataError("X holds values too large to square; rescale it")
        energy = self.variation + X.shape[0] * float(self.mean @ self.mean)
        input_rounding = 4 * float(np.finfo(X.dtype).eps) ** 2 * energy / len(gram)
        if is_sparse(X):  # centring the products, not the rows, keeps fewer digits
            input_rounding += 16 * np.finfo(float).eps * energy
        self._basis: Array | None = None
        self.rank: int = len(gram)
        if not self._wide and clearly_definite(gram, input_rounding):
            self.total = gram
            return

        factor, pivots = pivoted_cholesky(gram, input_rounding)
        self.rank = factor.shape[1]
        if self.rank == 0:
            raise DataError("all rows of X are the same, so there is no direction to learn")
        if self._wide:
            self.points = factor[np.argsort(pivots)]
            self._anchors, self._triangle = pivots[: self.rank], factor[: self.rank]
        elif self.rank < X.shape[1]:
            self._basis = np.linalg.qr(factor[np.argsort(pivots)])[0]
            self.total = self._basis.T @ gram @ self._basis
        else:
            self.total = gram

    @property
    def X(self) -> Rows:
        return self._given if len(self.rows) == self._given.shape[0] else self._given[self.rows]

    def part(self, kept: Array) -> Span:
        """The span of some, but not all, of the rows."""
        part = Span(self.points_of(kept))
        part._given, part.units, part.rows = self._given, self.units, kept
        return part

    def points_of(self, rows: Array) -> Array:
        """By their numbers in ``fit``, for a span whose own rows are in order."""
        return self.points[np.searchsorted(self.rows, rows)]

    def keep_leading(self, count: int) -> None:
        """Cut the points to their first principal components."""
        if count < self.rank:
            spectrum, axes = np.linalg.eigh(self.total)
            self._axes, self.rank = axes[:, -count:], count
            self.points = self.points @ self._axes
            self.total, self.variation = np.diag(spectrum[-count:]), float(spectrum[-count:].sum())

    @cached_property
    def points(self) -> Array:
        if self._basis is None:
            return self._centred
        points = self._centred @ self._basis
        del self._centred
        return points

    @cached_property
    def _centred(self) -> Array:
        if self._near_origin:
            return self._X - self.mean
        # Taking away a row first makes constant columns exactly zero.
        centred = np.subtract(self._X, self._X[0], dtype=np.float64)
        centred -= centred.mean(axis=0)
        return centred

    @cached_property
    def total(self) -> Array:
        """St, the total scatter of the points."""
        return self.points.T @ self.points

    def negligible(self, scatter: Array) -> bool:
        """Whether a scatter matrix of these points is zero but for rounding."""
        return bool(np.abs(scatter.diagonal()).sum() <= 1e-14 * self.variation)

    def lift(self, directions: Array) -> Array:
        """Turn directions among the points (columns) into directions in X (rows)."""
        if self._axes is not None:
            directions = self._axes @ directions
        if self._wide:
            weights = np.zeros((len(self.points), directions.shape[1]))
            weights[self._anchors] = solve_triangular(self._triangle, directions, transposed=True)
            if is_sparse(self._X):
                return in_units((weights - weights.mean(axis=0)).T @ self._X, self.units)
            return in_units(weights.T @ self._centred, self.units)
        lifted = directions.T if self._basis is None else directions.T @ self._basis.T
        return in_units(lifted, self.units)

    def locate(self, X: Array) -> Array:
        """The coordinates in a ``part`` of the points that it left out."""
        centred = X - self.mean
        if self._wide:
            products = (self._centred @ centred.T)[self._anchors]
            return solve_triangular(self._triangle, products).T
        return centred if self._basis is None else centred @ self._basis
