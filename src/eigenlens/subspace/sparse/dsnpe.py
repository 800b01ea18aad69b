"""Discriminant sparse neighbourhood preserving embedding."""

from eigenlens.numerics.arrays import Array
from eigenlens.numerics.eigenproblem import Problem
from eigenlens.numerics.scatter import class_scatters, residual_scatter
from eigenlens.numerics.span import Span
from eigenlens.subspace.sparse.base import ClassmateCoded


class DSNPE(ClassmateCoded):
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
    shrinkage, rescale, direction_scale, pca_size : see ``RatioMethod``
    """

    def _problem(self, span: Span, y: Array) -> Problem:
        residual = residual_scatter(span.points, self._codes(span, y))
        between, within = class_scatters(span, y)
        return Problem(self._weight * (between.dense() - within) - residual, span.total)
