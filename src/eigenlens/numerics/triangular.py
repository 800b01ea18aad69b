"""Cholesky factors and triangular solves, on NumPy alone.

NumPy and SciPy each bring a BLAS with its own threads, which spin for a while after every
call. Going back and forth between them makes small fits ten to twenty times slower, and a
limit on their threads would hold for the whole process. So fits keep to NumPy's.
"""

import numpy as np

from eigenlens.numerics.arrays import Array

_PANEL = 128
_SMALL_TRIANGLE = 32


def cholesky(matrix: Array) -> Array:
    """The lower factor of a symmetric matrix."""
    return np.linalg.cholesky(matrix.T)  # LAPACK's order, which is quicker to copy


def clearly_definite(matrix: Array, floor: float = 0) -> bool:
    """Whether every eigenvalue is above both ``floor`` and rounding, so the rank is full."""
    shifted = matrix.copy()
    shifted.flat[:: len(matrix) + 1] -= _tolerance(matrix, floor)
    try:
        cholesky(shifted)
    except np.linalg.LinAlgError:
        return False
    return True


def pivoted_cholesky(matrix: Array, floor: float = 0) -> tuple[Array, Array]:
    """Return F and the pivots, with F F' = matrix[pivots][:, pivots] and F of full column rank."""
    size, tolerance = len(matrix), _tolerance(matrix, floor)
    # Centred rows in general position lack just one rank, and need no search for pivots.
    if size > 1 and clearly_definite(matrix[:-1, :-1], tolerance):
        lower = cholesky(matrix[:-1, :-1])
        last = solve_triangular(lower, matrix[:-1, -1])
        if matrix[-1, -1] - last @ last <= tolerance:
            return np.vstack([lower, last]), np.arange(size)

    columns, waiting = np.zeros((size, size)), np.arange(size)
    chosen: list[int] = []
    while len(waiting):
        panel, taken = _panel(matrix, tolerance)
        columns[len(chosen) : len(chosen) + len(taken), waiting] = panel
        chosen.extend(waiting[taken])
        rest = np.delete(np.arange(len(waiting)), taken)
        waiting, panel = waiting[rest], panel[:, rest]
        if len(taken) < _PANEL:
            break
        matrix = matrix[rest].take(rest, axis=1)
        matrix -= panel.T @ panel
    pivots = np.concatenate([np.array(chosen, int), waiting])
    return np.tril(columns[: len(chosen)].take(pivots, axis=1).T), pivots


def solve_triangular(lower: Array, matrix: Array, transposed: bool = False) -> Array:
    """inv(lower) @ matrix, or inv(lower') @ matrix, for a lower triangular factor."""
    result = np.array(matrix, float, order="C")
    _substitute(lower, result, transposed)
    return result


def _tolerance(matrix: Array, floor: float) -> float:
    rounding = 4 * max(250, len(matrix)) * np.finfo(float).eps * matrix.diagonal().max()
    return max(floor, float(rounding))


def _panel(matrix: Array, tolerance: float) -> tuple[Array, list[int]]:
    """The next columns of the factor, as rows, each pivoting on the largest diagonal left."""
    panel, diagonal = np.empty((_PANEL, len(matrix))), matrix.diagonal().copy()
    taken: list[int] = []
    for step, row in enumerate(panel):
        pivot = int(diagonal.argmax())
        if diagonal[pivot] <= tolerance:
            break
        np.subtract(matrix[pivot], panel[:step, pivot] @ panel[:step], out=row)
        row[pivot] = diagonal[pivot]
        row /= diagonal[pivot] ** 0.5
        diagonal -= row * row
        diagonal[pivot] = -np.inf
        taken.append(pivot)
    return panel[: len(taken)], taken


def _substitute(lower: Array, rows: Array, transposed: bool) -> None:
    """Solve in place by halves, so that nearly all the work is matrix products."""
    if len(lower) <= _SMALL_TRIANGLE:
        inverse = np.linalg.inv(lower.T)  # an upper triangle needs no row swaps
        rows[:] = (inverse if transposed else inverse.T) @ rows
        return
    half = len(lower) // 2
    first, second, corner = slice(half), slice(half, None), lower[half:, :half]
    if transposed:
        first, second, corner = second, first, corner.T
    _substitute(lower[first, first], rows[first], transposed)
    rows[second] -= corner @ rows[first]
    _substitute(lower[second, second], rows[second], transposed)
