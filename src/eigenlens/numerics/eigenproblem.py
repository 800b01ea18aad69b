"""The one eigenproblem: the top solutions of A p = lambda B p, with B shrunk."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from eigenlens.errors import ParameterError
from eigenlens.numerics.arrays import Array
from eigenlens.numerics.span import Span
from eigenlens.numerics.triangular import (
    cholesky,
    clearly_definite,
    pivoted_cholesky,
    solve_triangular,
)

# Only from this size does SciPy's partial solver repay waking a second set of BLAS threads.
_WORTH_SCIPY = 1000


@dataclass(frozen=True)
class Factored:
    """The matrix F'F, kept as F. With few rows, as in Sb, its eigenproblem is tiny."""

    factor: Array

    def dense(self) -> Array:
        return self.factor.T @ self.factor


@dataclass(frozen=True)
class Problem:
    """What a method states: A, and B unless its directions are orthonormal."""

    numerator: Array | Factored
    denominator: Array | None = None

    def without_zeros(self, span: Span) -> Problem:
        """Stand St in for an A of zero, and I for a B of zero, as one row a class gives."""
        numerator, denominator = self.numerator, self.denominator
        if not isinstance(numerator, Factored) and span.negligible(numerator):
            numerator = span.total
        if denominator is not None and span.negligible(denominator):
            denominator = np.eye(span.rank)
        return Problem(numerator, denominator)


def top_eigenpairs(matrix: Array | Factored, count: int) -> tuple[Array, Array]:
    """The largest eigenvalues, largest first, and their eigenvectors as columns."""
    if isinstance(matrix, Factored):
        factor = matrix.factor
        if count <= len(factor) < factor.shape[1]:
            values, vectors = top_eigenpairs(factor @ factor.T, count)
            if values[-1] > 1e-9 * values[0] > 0:
                return values, factor.T @ (vectors / np.sqrt(values))
        matrix = matrix.dense()
    size = len(matrix)
    if size >= _WORTH_SCIPY and count <= size // 5:
        top = size - count, size - 1
        values, vectors = linalg.eigh(matrix, subset_by_index=top, check_finite=False)
        if len(values) == count:  # LAPACK's bisection can come up short in a tight cluster
            return values[::-1], vectors[:, ::-1]
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1][:count], vectors[:, ::-1][:, :count]


def solve(
    problem: Problem, count: int, shrinkage: float = 0, any_scale: bool = False
) -> tuple[Array, Array]:
    """Eigenvalues, and directions as columns with p'Bp = 1 for the shrunk B.

    Where the caller accepts ``any_scale``, B may be singular: its null directions come first.
    """
    A, B = problem.numerator, problem.denominator
    if B is None:
        return top_eigenpairs(A, count)
    shrunk = (1 - shrinkage) * B
    shrunk.flat[:: len(B) + 1] += shrinkage * np.trace(B) / len(B)
    suspect = shrinkage < 1e-8 and not clearly_definite(shrunk)
    if suspect and pivoted_cholesky(shrunk)[0].shape[1] < len(B):
        if any_scale:
            return _solve_against_sum(A, shrunk, count)
        raise ParameterError(
            f"with shrinkage={shrinkage:g} the denominator matrix is singular for this data; "
            "use shrinkage='auto', or reduce the data with PCA first"
        )
    lower = cholesky(shrunk)
    if isinstance(A, Factored):
        values, vectors = top_eigenpairs(Factored(solve_triangular(lower, A.factor.T).T), count)
    else:
        values, vectors = top_eigenpairs(
            solve_triangular(lower, solve_triangular(lower, A).T), count
        )
    return values, solve_triangular(lower, vectors, transposed=True)


def _solve_against_sum(A: Array | Factored, B: Array, count: int) -> tuple[Array, Array]:
    """A p = share (A + B) p has the same directions, and finite eigenvalues where B p = 0."""
    total = B + (A.dense() if isinstance(A, Factored) else A)
    shares, directions = solve(Problem(A, total), len(B))
    # Null directions tie, so any rotation of them is a solution, and the choice shows once they
    # are scaled. Take the orthogonal ones, which are the limit as the shrinkage goes to zero.
    null = int((shares > 1 - 1e-9).sum())
    tied = directions[:, :null]
    directions[:, :null] = tied @ np.linalg.eigh(tied.T @ tied)[1]
    shares[:null] = 1
    return (shares / np.maximum(1 - shares, np.finfo(float).eps))[:count], directions[:, :count]


def shrinkage_path(problem: Problem, count: int) -> Callable[[float], Array]:
    """The directions of ``solve`` as a function of the shrinkage, from one decomposition of B."""
    A, B = problem.numerator, problem.denominator
    assert B is not None
    spectrum, axes = np.linalg.eigh(B)
    spectrum = np.maximum(spectrum, 0)
    rotated = A.factor @ axes if isinstance(A, Factored) else axes.T @ A @ axes

    def directions(shrinkage: float) -> Array:
        scale = ((1 - shrinkage) * spectrum + shrinkage * spectrum.mean()) ** -0.5
        half = rotated * scale
        whitened = Factored(half) if isinstance(A, Factored) else half * scale[:, None]
        return axes @ (top_eigenpairs(whitened, count)[1] * scale[:, None])

    return directions


def fixed_signs(rows: Array) -> Array:
    """Flip rows so that the largest entry is positive; among near ties, the first one."""
    size = np.abs(rows)
    leading = (size >= (1 - 1e-6) * size.max(axis=1, keepdims=True)).argmax(axis=1)
    return rows * np.where(rows[np.arange(len(rows)), leading] < 0, -1, 1)[:, None]


def count_for_share(eigenvalues: Array, share: float) -> int:
    """How many leading eigenvalues hold ``share`` of their sum."""
    running = np.cumsum(np.sort(np.maximum(eigenvalues, 0))[::-1])
    return int(np.searchsorted(running, (share - 1e-9) * running[-1])) + 1
