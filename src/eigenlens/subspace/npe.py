"""Neighbourhood preserving embedding."""

import numpy as np
from scipy import sparse

from eigenlens.numerics.arrays import Array, blocks, squared_lengths
from eigenlens.numerics.eigenproblem import Problem
from eigenlens.numerics.graphs import directed_graph
from eigenlens.numerics.neighbours import Neighbours, nearest
from eigenlens.numerics.scatter import residual_scatter
from eigenlens.numerics.span import Span
from eigenlens.subspace.base import GraphMethod


class NPE(GraphMethod):
    """Keep each row a blend of its neighbours: St p = lambda (X - SX)'(X - SX) p.

    S holds the weights of locally linear embedding, of which this is the linear form.

    Parameters
    ----------
    n_components : int or None
        By default, as many as PCA needs for 95% of the variance.
    n_neighbors : int
    shrinkage, rescale, direction_scale, pca_size : see ``RatioMethod``
    """

    def _problem(self, span: Span, y: Array) -> Problem:
        codes = lle_codes(span.points, nearest(span.points, self._k))
        return Problem(span.total, residual_scatter(span.points, codes))


def lle_codes(points: Array, neighbours: Neighbours, ridge: float = 1e-3) -> sparse.csr_array:
    """The weights, summing to one, that best rebuild each point from its neighbours."""
    n, k = neighbours.indices.shape
    weights = np.empty((n, k))
    # Where all neighbours are copies of the point, this floor makes the weights equal.
    floor = 1e-18 * squared_lengths(points).mean()
    for rows in blocks(n, k * points.shape[1], 200_000):
        offsets = points[neighbours.indices[rows]] - points[rows, None]
        local = offsets @ offsets.transpose(0, 2, 1)
        local += (ridge * np.einsum("ijj->i", local) + floor)[:, None, None] * np.eye(k)
        weights[rows] = np.linalg.solve(local, np.ones((len(local), k, 1)))[..., 0]
    return directed_graph(neighbours.indices, weights / weights.sum(axis=1, keepdims=True))
