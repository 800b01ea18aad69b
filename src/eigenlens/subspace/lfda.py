"""Local Fisher discriminant analysis."""

import numpy as np

from eigenlens.numerics.arrays import Array, blocks, class_members, squared_distances
from eigenlens.numerics.eigenproblem import Problem
from eigenlens.numerics.neighbours import nearest
from eigenlens.numerics.scatter import between_scatter
from eigenlens.numerics.span import Span
from eigenlens.parameters import check_count
from eigenlens.subspace.base import MultimodalMethod
from eigenlens.subspace.conventions import with_constructor


@with_constructor
class LFDA(MultimodalMethod):
    """LDA that lets distant classmates stay apart: local Sb p = lambda local Sw p (Sugiyama 2007).

    Of n rows, two in a class of m with the affinity a weigh a / m in local Sw, and a (1/n - 1/m)
    in local Sb. Two of different classes weigh 1/n in local Sb.

    Parameters
    ----------
    n_components : int or None
        By default chosen by validation inside the training rows, from one fewer than the
        classes upwards.
    n_neighbors : int
        The distance to this nearest classmate is a row's local scale.
    shrinkage, rescale, direction_scale, pca_size : see ``RatioMethod``
    """

    n_neighbors: int = 7

    def _problem(self, span: Span, y: Array) -> Problem:
        X, n, m = span.points, len(y), np.bincount(y)[y, None]
        pulls = affinity_pulls(X, y, check_count("n_neighbors", self.n_neighbors))
        means = between_scatter(X, y).factor / np.sqrt(np.bincount(y))[:, None]
        # The graph that joins all rows of different classes by 1/n has (D - W)X in closed form.
        apart = X - m / n * (X - means[y])
        between, within = X.T @ (apart + (1 / n - 1 / m) * pulls), X.T @ (pulls / m)
        return Problem((between + between.T) / 2, (within + within.T) / 2)


def affinity_pulls(points: Array, labels: Array, k: int) -> Array:
    """(D - W)X, where W joins all classmates by exp(-|xi - xj|^2 / (ri rj)).

    This is the local scaling of Zelnik-Manor and Perona (2004).
    ri is the distance from row i to its ``k``-th nearest classmate, or to its farthest where
    there are fewer. W is dense inside a class, so it is applied in blocks and never stored.
    """
    pulls = np.zeros_like(points)
    for members in class_members(labels):
        if len(members) > 1:
            pulls[members] = _pulls(points[members] - points[members].mean(axis=0), k)
    return pulls


def _pulls(points: Array, k: int) -> Array:
    reach = np.sqrt(nearest(points, k).distances[:, -1])
    pulls = np.empty_like(points)
    for rows in blocks(len(points), len(points)):
        scales = reach[rows, None] * reach
        # A row with k copies has a local scale of 0, so its affinity to any other row is 0.
        exponents = np.full_like(scales, np.inf)
        np.divide(squared_distances(points[rows], points), scales, out=exponents, where=scales > 0)
        affinity = np.exp(-exponents)
        pulls[rows] = affinity.sum(axis=1)[:, None] * points[rows] - affinity @ points
    return pulls
