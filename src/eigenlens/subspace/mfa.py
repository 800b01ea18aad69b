"""Marginal Fisher analysis."""

import numpy as np

from eigenlens.numerics.arrays import Array, class_members
from eigenlens.numerics.eigenproblem import Problem
from eigenlens.numerics.graphs import binary_graph
from eigenlens.numerics.neighbours import Neighbours, nearest, nearest_classmates
from eigenlens.numerics.scatter import balanced_sum, graph_scatter
from eigenlens.numerics.span import Span
from eigenlens.parameters import check_count
from eigenlens.subspace.base import MultimodalMethod
from eigenlens.subspace.conventions import with_constructor

_TIE_BREAK = 1e-8


@with_constructor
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
    shrinkage, rescale, direction_scale, pca_size : see ``RatioMethod``
    """

    n_neighbors: int = 5
    n_pairs: int = 20

    def _problem(self, span: Span, y: Array) -> Problem:
        X = span.points
        penalty = closest_pairs(X, y, check_count("n_pairs", self.n_pairs))
        intrinsic = nearest_classmates(X, y, check_count("n_neighbors", self.n_neighbors))
        # So few links leave many directions tied at zero. St orders those, or rounding would.
        margins = graph_scatter(X, binary_graph(penalty))
        margins = balanced_sum(span, margins, span.total, _TIE_BREAK)
        return Problem(margins, graph_scatter(X, binary_graph(intrinsic)))


def closest_pairs(points: Array, labels: Array, k: int) -> Neighbours:
    """For each class, the ``k`` shortest links from one of its rows to a row of another."""
    found = nearest(points, k, apart=labels)
    for members in class_members(labels):
        distances = found.distances[members]
        distances.flat[np.argsort(distances, axis=None, kind="stable")[k:]] = np.inf
        found.fill(members, found.indices[members], distances)
    return found
