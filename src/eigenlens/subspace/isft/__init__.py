"""The intrinsic structure based feature transform, and its steps as public functions."""

from typing import Literal

import numpy as np

from eigenlens.errors import ParameterError
from eigenlens.numerics.arrays import Array
from eigenlens.numerics.eigenproblem import Problem
from eigenlens.numerics.graphs import binary_graph
from eigenlens.numerics.neighbours import nearest, nearest_classmates
from eigenlens.numerics.scatter import balanced_sum, between_scatter, graph_scatter
from eigenlens.numerics.span import Span
from eigenlens.parameters import check_choice, check_count, check_number
from eigenlens.subspace.base import MultimodalMethod
from eigenlens.subspace.conventions import with_constructor
from eigenlens.subspace.isft.circles import (
    circle_neighbours,
    log_euclidean_distances,
    lsr_codes,
    neighbour_circles,
    representatives,
)

__all__ = [
    "ISFT",
    "circle_neighbours",
    "log_euclidean_distances",
    "lsr_codes",
    "neighbour_circles",
    "representatives",
]


@with_constructor
class ISFT(MultimodalMethod):
    """Separate classes by their rows' neighbourhoods: (S(Wb) + a Sr) p = lambda S(Ww) p.

    Ww and Wb join each sample to the classmates, and to the others, whose neighbour circles
    are nearest to its own in place and shape. Sr is the between-class scatter of each class's
    representatives. This is a reconstruction of Zhou and Waqas (2016) from the description on
    the paper's first two pages, not the authors' algorithm.

    Parameters
    ----------
    n_components : int or None
        By default chosen by validation inside the training rows, from one fewer than the
        classes upwards, because a class with several modes needs more.
    circle_size : int
        Classmates in a sample's circle, besides itself.
    n_within, n_between : int
        Neighbours in Ww and in Wb.
    weight : float
        a, applied once both terms have equal trace.
    distance : "log-euclidean" or "euclidean"
        "euclidean" builds the graphs on the samples themselves, which is several times faster.
    use_representatives : bool
        False drops Sr.
    shrinkage, rescale, direction_scale, pca_size : see ``RatioMethod``

    Attributes
    ----------
    circles_ : ndarray of shape (n_samples, up to circle_size + 1)
        Row i holds i and the rest of its circle, padded with -1.
    representatives_ : ndarray
        Row numbers of the representatives.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from eigenlens import ISFT
    >>> X, y = load_digits(return_X_y=True)
    >>> isft = ISFT(n_components=9).fit(X[:100], y[:100])
    >>> isft.transform(X[100:]).shape, isft.circles_.shape
    ((1697, 9), (100, 4))
    """

    circle_size: int = 3
    n_within: int = 5
    n_between: int = 10
    weight: float = 1.0
    distance: Literal["log-euclidean", "euclidean"] = "log-euclidean"
    use_representatives: bool = True

    def _problem(self, span: Span, y: Array) -> Problem:
        X, weight = span.points, check_number("weight", self.weight)
        if self.use_representatives not in (True, False):
            raise ParameterError("use_representatives must be True or False")
        k_within = check_count("n_within", self.n_within)
        k_between = check_count("n_between", self.n_between)
        self.circles_ = neighbour_circles(X, y, check_count("circle_size", self.circle_size))
        if check_choice("distance", self.distance, ["log-euclidean", "euclidean"]) == "euclidean":
            within, between = nearest_classmates(X, y, k_within), nearest(X, k_between, apart=y)
        else:
            within, between = circle_neighbours(X, y, self.circles_, k_within, k_between)
        separation = graph_scatter(X, binary_graph(between))
        self.representatives_ = np.empty(0, int)
        if self.use_representatives:
            self.representatives_ = chosen = representatives(X, y)
            spread = between_scatter(X[chosen], y[chosen]).dense()
            separation = balanced_sum(span, separation, spread, weight)
        return Problem(separation, graph_scatter(X, binary_graph(within)))
