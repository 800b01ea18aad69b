"""Orthogonal locality preserving projections."""

from typing import Any, Self

import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh

from eigenlens.numerics.arrays import Array
from eigenlens.numerics.eigenproblem import Problem, solve, top_eigenpairs
from eigenlens.numerics.sparse_rows import Rows
from eigenlens.subspace.lpp import LPP

# Below this size a full decomposition for each direction is quicker than Lanczos steps.
_WORTH_LANCZOS = 80


class OLPP(LPP):
    """LPP in which each direction is the best one orthogonal to those before (Cai et al. 2006).

    That differs from making LPP's directions orthogonal afterwards, which keeps their span.
    The parameters are LPP's. Directions have length one, and ``eigenvalues_`` holds their ratios.
    """

    def _solve(self, problem: Problem, count: int, shrinkage: float) -> tuple[Array, Array]:
        assert problem.denominator is not None
        return orthogonal_best(*solve(problem, len(problem.denominator), shrinkage), count)

    def _store(self, values: Array, components: Array, mean: Array, rows: Rows) -> Self:
        # The base lengthens directions to make p'Bp the number of rows; these stay at length one.
        return super()._store(values, components / np.sqrt(rows.shape[0]), mean, rows)

    def _textbook(self) -> dict[str, Any]:
        # A graph in several parts makes B singular, which the paper's recurrence allows.
        return super()._textbook() | {"shrinkage": 1e-6}


def orthogonal_best(spectrum: Array, axes: Array, count: int) -> tuple[Array, Array]:
    """Ratios, and unit directions as columns: each the best one orthogonal to those before.

    ``spectrum`` and ``axes`` are all solutions of A p = lambda B p, with p'Bp = 1. For p = axes u,
    B is I and A is diagonal, so that one decomposition serves every direction.
    """
    size = len(spectrum)
    ratios, directions = np.empty(count), np.empty((size, count))
    barred = np.empty((count, size))
    for k in range(count):
        best = _best_outside(spectrum, barred[:k])
        ratios[k], directions[:, k] = spectrum @ best**2, axes @ best
        normal = _outside(barred[:k], _outside(barred[:k], axes.T @ directions[:, k]))
        barred[k] = normal / np.linalg.norm(normal)
    return ratios, directions / np.linalg.norm(directions, axis=0)


def _outside(barred: Array, vectors: Array) -> Array:
    return vectors - barred.T @ (barred @ vectors)


def _best_outside(spectrum: Array, barred: Array) -> Array:
    """The unit u with the largest u' diag(spectrum) u that is orthogonal to ``barred``'s rows."""
    # The shift keeps every allowed direction clear of the barred ones, which score zero.
    size, shifted = len(spectrum), spectrum + spectrum.mean()
    if size < _WORTH_LANCZOS:
        allowed = _outside(barred, np.eye(size))
        return top_eigenpairs(allowed * shifted @ allowed, 1)[1][:, 0]
    operator = LinearOperator(
        (size, size), lambda u: _outside(barred, shifted * _outside(barred, u)), dtype=float
    )
    start = _outside(barred, np.random.default_rng(0).normal(size=size))
    return eigsh(operator, 1, which="LA", v0=start, tol=1e-12)[1][:, 0]
