"""The methods built on l1 codes: SPP and its three supervised descendants.

The papers constrain each code to rebuild its sample exactly or within a tolerance, which
few samples often cannot do. All four use the lasso instead.
"""

from typing import Self

import numpy as np
from scipy.sparse import csr_array

from eigenlens.errors import DataError
from eigenlens.numerics.arrays import Array, squared_lengths
from eigenlens.numerics.eigenproblem import Problem
from eigenlens.numerics.lasso import MAX_DICTIONARY, classmate_l1_codes, l1_codes
from eigenlens.numerics.scatter import (
    balanced_sum,
    class_scatters,
    graph_scatter,
    intruder_scatter,
    residual_scatter,
)
from eigenlens.numerics.span import Span
from eigenlens.parameters import check_number
from eigenlens.subspace.base import RatioMethod, Shrinkage


def _checked_penalty(penalty: float) -> float:
    return check_number("penalty", penalty, 0, 1, strict=True)


class SPP(RatioMethod):
    """Sparsity preserving projections: St p = lambda (X - SX)'(X - SX) p.

    Row i of S is the l1 code of sample i over all others, so ``fit`` takes at most 5,000 rows.

    Parameters
    ----------
    n_components : int or None
        By default, as many as PCA needs for 95% of the variance.
    penalty : float
        The l1 penalty, as a share of the smallest that gives all zeros. Larger is sparser.
    shrinkage : float or "auto"
    """

    max_rows = MAX_DICTIONARY

    def __init__(
        self,
        n_components: int | None = None,
        *,
        penalty: float = 0.05,
        shrinkage: Shrinkage = "auto",
    ) -> None:
        super().__init__(n_components, shrinkage=shrinkage)
        self.penalty = penalty

    def _problem(self, span: Span, y: Array) -> Problem:
        codes = l1_codes(span.points, _checked_penalty(self.penalty))
        return Problem(span.total, residual_scatter(span.points, codes))


class _ClassmateCoded(RatioMethod):
    labels = "yes"

    def __init__(
        self,
        n_components: int | None = None,
        *,
        penalty: float = 0.05,
        weight: float = 1.0,
        shrinkage: Shrinkage = "auto",
    ) -> None:
        super().__init__(n_components, shrinkage=shrinkage)
        self.penalty = penalty
        self.weight = weight

    def _fit(self, rows: Array, labels: Array) -> Self:
        if (largest := np.bincount(labels).max()) > MAX_DICTIONARY:
            raise DataError(
                f"l1 codes take at most {MAX_DICTIONARY:,} rows a class, and one has {largest:,}; "
                "fit on a sample, or use LDA or ISFT"
            )
        return super()._fit(rows, labels)

    def _codes(self, span: Span, y: Array, positive: bool = False) -> csr_array:
        return classmate_l1_codes(span.points, y, _checked_penalty(self.penalty), positive)

    @property
    def _weight(self) -> float:
        return check_number("weight", self.weight)


class DLSP(_ClassmateCoded):
    """Discriminative learning by sparse representation: St p = lambda (R + a Sw) p.

    R is the residual scatter of l1 codes over classmates. This is a reconstruction of Zang
    and Zhang (2011) from a description in words, not the authors' algorithm.

    Parameters
    ----------
    n_components : int or None
        By default, one fewer than the classes.
    penalty : float
        As in SPP.
    weight : float
        a, applied once both terms have equal trace.
    shrinkage : float or "auto"
    """

    def _problem(self, span: Span, y: Array) -> Problem:
        residual = residual_scatter(span.points, self._codes(span, y))
        _, within = class_scatters(span, y)
        return Problem(span.total, balanced_sum(span, residual, within, self._weight))


class DSNPE(_ClassmateCoded):
    """Discriminant sparse neighbourhood preserving embedding: (w (Sb - Sw) - R) p = lambda St p.

    R is the residual scatter of l1 codes over classmates.

    Parameters
    ----------
    n_components : int or None
        By default, one fewer than the classes.
    penalty : float
        As in SPP.
    weight : float
        w, applied as it is, because the trace of Sb - Sw can be negative.
    shrinkage : float or "auto"
    """

    def _problem(self, span: Span, y: Array) -> Problem:
        residual = residual_scatter(span.points, self._codes(span, y))
        between, within = class_scatters(span, y)
        return Problem(self._weight * (between.dense() - within) - residual, span.total)


class DSPP(_ClassmateCoded):
    """Discriminative sparsity preserving projections: (Sp + Sb) p = lambda (Sc + a Sw) p.

    Sc is the scatter of the graph of non-negative l1 codes over classmates. Sp is that of
    the graph which joins a sample to other-class samples nearer than the classmate with its
    largest code. This is a reconstruction of Gao et al. (2015) from a description in words,
    not the authors' algorithm.

    Parameters
    ----------
    n_components : int or None
        By default, one fewer than the classes.
    penalty : float
        As in SPP.
    weight : float
        a, applied once both terms have equal trace.
    shrinkage : float or "auto"
    """

    def _problem(self, span: Span, y: Array) -> Problem:
        points, codes = span.points, self._codes(span, y, positive=True)
        between, within = class_scatters(span, y)
        partners = np.where(codes.sum(axis=1) > 0, codes.argmax(axis=1), np.arange(len(y)))
        intruders = intruder_scatter(points, y, squared_lengths(points - points[partners]))
        intrinsic = graph_scatter(points, (codes + codes.T) / 2)
        return Problem(
            balanced_sum(span, intruders, between.dense(), 1),
            balanced_sum(span, intrinsic, within, self._weight),
        )
