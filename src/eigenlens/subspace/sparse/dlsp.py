"""Discriminative learning by sparse representation."""

from eigenlens.numerics.arrays import Array
from eigenlens.numerics.eigenproblem import Problem
from eigenlens.numerics.scatter import balanced_sum, class_scatters, residual_scatter
from eigenlens.numerics.span import Span
from eigenlens.subspace.sparse.base import ClassmateCoded


class DLSP(ClassmateCoded):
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
    shrinkage, rescale, direction_scale, pca_size : see ``RatioMethod``
    """

    def _problem(self, span: Span, y: Array) -> Problem:
        residual = residual_scatter(span.points, self._codes(span, y))
        _, within = class_scatters(span, y)
        return Problem(span.total, balanced_sum(span, residual, within, self._weight))
