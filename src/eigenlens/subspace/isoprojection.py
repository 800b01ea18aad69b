"""Isometric projection."""

from eigenlens.numerics.arrays import Array
from eigenlens.numerics.eigenproblem import Problem
from eigenlens.numerics.geodesics import geodesic_scatter
from eigenlens.numerics.span import Span
from eigenlens.subspace.base import GraphMethod


class IsoProjection(GraphMethod):
    """Keep distances along the neighbour graph: X'TX p = lambda St p, the linear form of Isomap.

    T is the double-centred matrix of squared geodesic distances. It needs all pairs, so
    ``fit`` takes at most 10,000 rows.

    Parameters
    ----------
    n_components : int or None
        By default, as many as PCA needs for 95% of the variance.
    n_neighbors : int
        Too many make short cuts across the manifold.
    shrinkage : float or "auto"
    """

    max_rows = 10_000

    def _problem(self, span: Span, y: Array) -> Problem:
        return Problem(geodesic_scatter(span.points, self._k), span.total)
