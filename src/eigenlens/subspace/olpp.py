"""Orthogonal locality preserving projections."""

from typing import Any, Self

import numpy as np

from eigenlens.numerics.arrays import Array
from eigenlens.numerics.eigenproblem import Problem, solve
from eigenlens.numerics.orthogonal import orthogonal_best
from eigenlens.numerics.sparse_rows import Rows
from eigenlens.subspace.lpp import LPP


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
