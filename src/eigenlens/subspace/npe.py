"""Neighbourhood preserving embedding."""

from eigenlens.numerics.arrays import Array
from eigenlens.numerics.eigenproblem import Problem
from eigenlens.numerics.least_squares import lle_codes
from eigenlens.numerics.neighbours import nearest
from eigenlens.numerics.scatter import residual_scatter
from eigenlens.numerics.span import Span
from eigenlens.subspace.base import GraphMethod


class NPE(GraphMethod):
    """Keep each row a blend of its neighbours: St p = lambda (X - SX)'(X - SX) p.

    S holds the weights of locally linear embedding, of which this is the linear form.

    Parameters
    ----------
    n_components : int or None
        By default, as many as PCA needs for 95% of the variance.
    n_neighbors : int
    shrinkage : float or "auto"
    """

    def _problem(self, span: Span, y: Array) -> Problem:
        codes = lle_codes(span.points, nearest(span.points, self._k))
        return Problem(span.total, residual_scatter(span.points, codes))
