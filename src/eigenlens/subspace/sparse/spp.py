"""Sparsity preserving projections."""

from eigenlens.numerics.arrays import Array
from eigenlens.numerics.eigenproblem import Problem
from eigenlens.numerics.scatter import residual_scatter
from eigenlens.numerics.span import Span
from eigenlens.subspace.base import RatioMethod
from eigenlens.subspace.conventions import with_constructor
from eigenlens.subspace.sparse.base import check_penalty
from eigenlens.subspace.sparse.lasso import MAX_DICTIONARY, l1_codes


@with_constructor
class SPP(RatioMethod):
    """Sparsity preserving projections: St p = lambda (X - SX)'(X - SX) p.

    Row i of S is the l1 code of sample i over all others, so ``fit`` takes at most 5,000 rows.

    Parameters
    ----------
    n_components : int or None
        By default, as many as PCA needs for 95% of the variance.
    penalty : float
        The l1 penalty, as a share of the smallest that gives all zeros. Larger is sparser.
    shrinkage, rescale, direction_scale, pca_size : see ``RatioMethod``
    """

    max_rows = MAX_DICTIONARY
    penalty: float = 0.05

    def _problem(self, span: Span, y: Array) -> Problem:
        codes = l1_codes(span.points, check_penalty(self.penalty))
        return Problem(span.total, residual_scatter(span.points, codes))
