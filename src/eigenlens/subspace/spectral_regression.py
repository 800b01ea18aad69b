"""LDA from products with a sparse X alone.

Ridge regressions onto the class indicators span LDA's directions. The small eigenproblem inside
that span then gives the very directions of the dense route.
"""

import warnings
from collections.abc import Callable

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.exceptions import ConvergenceWarning

from eigenlens.errors import ParameterError
from eigenlens.numerics.arrays import Array, blocks, squared_lengths, unit_rows
from eigenlens.numerics.eigenproblem import Factored, Problem, solve, top_eigenpairs
from eigenlens.numerics.scatter import between_scatter
from eigenlens.numerics.sparse_rows import Rows, check_room, column_means, column_units

_TOLERANCE = 1e-7
_MOST_STEPS = 1000


def discriminants(X: Rows, labels: Array, shrinkage: float) -> tuple[Array, Array]:
    """Every solution of Sb p = lambda Sw p with Sw shrunk, as ``solve`` gives them."""
    sizes = np.bincount(labels)
    check_room(max(X.shape), len(sizes))
    # The true rank would cost a decomposition; this is it for rows in general position.
    rank = min(X.shape[0] - 1, int(column_units(X)[1].sum()))
    if shrinkage == 0 and rank > X.shape[0] - len(sizes):
        raise ParameterError("with shrinkage=0 Sw is singular for this data; use shrinkage='auto'")
    X = X.astype(float, copy=False)
    mean = column_means(X)

    def project(directions: Array) -> Array:
        return X @ directions - mean @ directions

    indicators = labels[:, None] == np.arange(len(sizes))
    between = (X.T @ indicators - np.outer(mean, sizes)) / np.sqrt(sizes)
    total = X.multiply(X).sum() - len(labels) * mean @ mean
    within = total - squared_lengths(between).sum()
    ridge = shrinkage * max(within, 1e-12 * total) / rank

    def shrunk_total(directions: Array) -> Array:
        return (1 - shrinkage) * (X.T @ project(directions)) + ridge * directions

    # Independent targets keep the regressions independent, so the small problem is definite.
    spectrum, mixes = top_eigenpairs(between.T @ between, len(sizes) - 1)
    basis = between @ mixes[:, spectrum > 1e-12 * spectrum[0]]
    for columns in blocks(basis.shape[1], len(basis)):
        basis[:, columns] = _conjugate_gradients(shrunk_total, basis[:, columns])
    basis = np.linalg.qr(basis)[0]
    points = project(basis)
    small: Factored = between_scatter(points, labels)
    shrunk = (1 - shrinkage) * (points.T @ points - small.dense()) + ridge * np.eye(basis.shape[1])
    values, directions = solve(Problem(small, shrunk), basis.shape[1])
    return values, basis @ directions


def _conjugate_gradients(apply: Callable[[Array], Array], targets: Array) -> Array:
    """Solve apply(x) = target for all columns as one system, so that a step reads X only twice.

    The solutions are scaled as if each target had length one, which gives each the same accuracy.
    """
    operator = LinearOperator(
        (targets.size,) * 2, lambda flat: apply(flat.reshape(targets.shape)).ravel(), dtype=float
    )
    flat = unit_rows(targets.T).T.ravel()
    solution, unfinished = cg(operator, flat, rtol=0, atol=_TOLERANCE, maxiter=_MOST_STEPS)
    if unfinished:
        warnings.warn(
            f"spectral regression stopped after {_MOST_STEPS:,} steps, so the directions are "
            "approximate; more shrinkage converges sooner",
            ConvergenceWarning,
            stacklevel=2,
        )
    return solution.reshape(targets.shape)
