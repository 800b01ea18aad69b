"""Locality preserving projections."""

from typing import Literal, get_args

from scipy.sparse import csr_array

from eigenlens.numerics.arrays import Array
from eigenlens.numerics.eigenproblem import Problem
from eigenlens.numerics.graphs import binary_graph, cosine_graph, heat_graph
from eigenlens.numerics.neighbours import Neighbours, nearest
from eigenlens.numerics.scatter import degree_scatter, graph_scatter
from eigenlens.numerics.span import Span
from eigenlens.numerics.sparse_rows import in_units
from eigenlens.parameters import check_choice, check_number
from eigenlens.subspace.base import GraphMethod
from eigenlens.subspace.conventions import with_constructor

EdgeWeights = Literal["heat", "cosine", "binary"]


@with_constructor
class LPP(GraphMethod):
    """Keep neighbours together: X'DX p = lambda X'(D - W)X p, with W the graph of neighbours.

    Parameters
    ----------
    n_components : int or None
        By default, as many as PCA needs for 95% of the variance.
    n_neighbors : int
        Raise it for large or noisy data.
    edge_weights : "heat", "cosine" or "binary"
        Cosines are between the rows before centring; a negative one counts as zero.
    heat_width : float
        t in exp(-length^2 / t), as a multiple of the mean squared length of the edges.
    shrinkage, rescale, direction_scale, pca_size : see ``RatioMethod``

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from eigenlens import LPP
    >>> X = load_digits().data
    >>> LPP(2).fit(X[:500]).transform(X[500:]).shape
    (1297, 2)
    """

    _conventions = (*GraphMethod._conventions, "edge_weights", "heat_width")
    edge_weights: EdgeWeights = "heat"
    heat_width: float = 1.0

    def _graph(self, span: Span, y: Array) -> csr_array:
        kind = check_choice("edge_weights", self.edge_weights, get_args(EdgeWeights))
        width = check_number("heat_width", self.heat_width, strict=True)
        neighbours = self._neighbours(span.points, y)
        if kind == "cosine":
            return cosine_graph(neighbours, in_units(span.X, span.units))
        return heat_graph(neighbours, width) if kind == "heat" else binary_graph(neighbours)

    def _neighbours(self, points: Array, y: Array) -> Neighbours:
        return nearest(points, self._k)

    def _problem(self, span: Span, y: Array) -> Problem:
        graph = self._graph(span, y)
        return Problem(degree_scatter(span.points, graph), graph_scatter(span.points, graph))
