"""Marginal Fisher analysis."""

from eigenlens.numerics.arrays import Array
from eigenlens.numerics.eigenproblem import Problem
from eigenlens.numerics.graphs import binary_graph
from eigenlens.numerics.neighbours import closest_pairs, nearest_classmates
from eigenlens.numerics.scatter import balanced_sum, graph_scatter
from eigenlens.numerics.span import Span
from eigenlens.parameters import check_count
from eigenlens.subspace.base import Shrinkage
from eigenlens.subspace.multimodal import MultimodalMethod

_TIE_BREAK = 1e-8


class MFA(MultimodalMethod):
    """Widen the margins between classes: S(penalty) p = lambda S(intrinsic) p (Yan et al. 2007).

    Parameters
    ----------
    n_components : int or None
        By default chosen by validation inside the training rows, from one fewer than the
        classes upwards.
    n_neighbors : int
        The paper's k1: the intrinsic graph joins each row to so many nearest classmates.
    n_pairs : int
        The paper's k2: for each class, not each row, the penalty graph holds so many shortest
        links to other classes. Raise it for large classes.
    shrinkage : float or "auto"
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        n_neighbors: int = 5,
        n_pairs: int = 20,
        shrinkage: Shrinkage = "auto",
    ) -> None:
        super().__init__(n_components, shrinkage=shrinkage)
        self.n_neighbors = n_neighbors
        self.n_pairs = n_pairs

    def _problem(self, span: Span, y: Array) -> Problem:
        X = span.points
        penalty = closest_pairs(X, y, check_count("n_pairs", self.n_pairs))
        intrinsic = nearest_classmates(X, y, check_count("n_neighbors", self.n_neighbors))
        # So few links leave many directions tied at zero. St orders those, or rounding would.
        margins = graph_scatter(X, binary_graph(penalty))
        margins = balanced_sum(span, margins, span.total, _TIE_BREAK)
        return Problem(margins, graph_scatter(X, binary_graph(intrinsic)))
