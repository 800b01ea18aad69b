"""Discriminant neighbourhood embedding."""

from collections.abc import Sequence

from eigenlens.numerics.arrays import Array
from eigenlens.numerics.eigenproblem import Problem
from eigenlens.numerics.graphs import binary_graph
from eigenlens.numerics.neighbours import nearest, nearest_classmates
from eigenlens.numerics.scatter import graph_scatter
from eigenlens.numerics.span import Span
from eigenlens.parameters import check_count
from eigenlens.subspace.base import SubspaceMethod
from eigenlens.subspace.conventions import with_constructor


@with_constructor
class DNE(SubspaceMethod):
    """Maximise the scatter of other-class neighbours minus that of same-class neighbours.

    Parameters
    ----------
    n_components : int or None
        By default, every direction with a positive eigenvalue, and at least one.
    n_neighbors : int
        Neighbours of each kind.
    """

    labels = "yes"
    n_neighbors: int = 3

    def _problem(self, span: Span, y: Array) -> Problem:
        k = check_count("n_neighbors", self.n_neighbors)
        repel = binary_graph(nearest(span.points, k, apart=y))
        attract = binary_graph(nearest_classmates(span.points, y, k))
        return Problem(graph_scatter(span.points, repel - attract))

    def _default_counts(self, span: Span, y: Array) -> Sequence[int]:
        return [span.rank]

    def _keep(self, eigenvalues: Array) -> int:
        if self.n_components is not None:
            return len(eigenvalues)
        return max(1, int((eigenvalues > 1e-10 * abs(eigenvalues).max()).sum()))
