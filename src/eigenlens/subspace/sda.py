"""Semi-supervised discriminant analysis."""

from eigenlens.numerics.arrays import Array
from eigenlens.numerics.eigenproblem import Problem
from eigenlens.numerics.graphs import heat_graph
from eigenlens.numerics.neighbours import nearest
from eigenlens.numerics.scatter import balanced_sum, class_scatters, graph_scatter
from eigenlens.numerics.span import Span
from eigenlens.parameters import check_count, check_number
from eigenlens.subspace.conventions import with_constructor
from eigenlens.subspace.lda import LDA


@with_constructor
class SDA(LDA):
    """LDA that also keeps neighbours together: Sb p = lambda (Sw + a X'(D - W)X) p.

    Sb and Sw are those of the labelled rows, and the graph W joins all rows. The label -1
    marks a row without a label, as do NaN, None and pd.NA.

    Parameters
    ----------
    n_components : int or None
        At most, and by default, one fewer than the classes.
    n_neighbors : int
    weight : float
        a, applied once both terms have equal trace. 0 leaves LDA on the labelled rows.
    shrinkage, rescale, direction_scale, pca_size : see ``RatioMethod``

    Examples
    --------
    >>> from eigenlens import SDA
    >>> X = [[0, 0], [0, 1], [0, 2], [5, 0], [5, 1], [5, 2]]
    >>> SDA().fit(X, ["mill", -1, -1, -1, -1, "hall"]).classes_.tolist()
    ['hall', 'mill']
    """

    labels = "some"
    n_neighbors: int = 5
    weight: float = 1.0

    def _problem(self, span: Span, y: Array) -> Problem:
        weight = check_number("weight", self.weight)
        graph = heat_graph(nearest(span.points, check_count("n_neighbors", self.n_neighbors)))
        between, within = class_scatters(span, y)
        roughness = graph_scatter(span.points, graph)
        return Problem(between, balanced_sum(span, within, roughness, weight))
