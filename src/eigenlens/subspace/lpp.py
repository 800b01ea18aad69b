"""Locality preserving projections, without and with labels."""

from eigenlens.numerics.arrays import Array
from eigenlens.numerics.eigenproblem import Problem
from eigenlens.numerics.graphs import heat_graph
from eigenlens.numerics.neighbours import Neighbours, nearest, nearest_classmates
from eigenlens.numerics.scatter import degree_scatter, graph_scatter
from eigenlens.numerics.span import Span
from eigenlens.subspace.base import GraphMethod


class LPP(GraphMethod):
    """Keep neighbours together: X'DX p = lambda X'(D - W)X p, with W the heat-weighted graph.

    Parameters
    ----------
    n_components : int or None
        By default, as many as PCA needs for 95% of the variance.
    n_neighbors : int
        Raise it for large or noisy data.
    shrinkage : float or "auto"

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from eigenlens import LPP
    >>> X = load_digits().data
    >>> LPP(2).fit(X[:500]).transform(X[500:]).shape
    (1297, 2)
    """

    def _neighbours(self, points: Array, y: Array) -> Neighbours:
        return nearest(points, self._k)

    def _problem(self, span: Span, y: Array) -> Problem:
        graph = heat_graph(self._neighbours(span.points, y))
        return Problem(degree_scatter(span.points, graph), graph_scatter(span.points, graph))


class SLPP(LPP):
    """Supervised LPP: the graph joins each row to its nearest classmates only.

    Parameters
    ----------
    n_components : int or None
        By default, one fewer than the classes. Ask for more where a class has several modes.
    n_neighbors : int
        As large as the classes, it joins every pair of classmates.
    shrinkage : float or "auto"
    """

    labels = "yes"

    def _neighbours(self, points: Array, y: Array) -> Neighbours:
        return nearest_classmates(points, y, self._k)
