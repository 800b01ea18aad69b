"""Isometric projection."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra

from eigenlens.numerics.arrays import Array, blocks, class_members
from eigenlens.numerics.eigenproblem import Problem
from eigenlens.numerics.graphs import length_graph
from eigenlens.numerics.neighbours import Neighbours, nearest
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
    shrinkage, rescale, direction_scale, pca_size : see ``RatioMethod``
    """

    max_rows = 10_000

    def _problem(self, span: Span, y: Array) -> Problem:
        return Problem(geodesic_scatter(span.points, self._k), span.total)


def geodesic_scatter(points: Array, k: int) -> Array:
    """X'TX, where T = -H G H / 2 and G holds the squared geodesic distances."""
    graph = _connected(points, length_graph(nearest(points, k))).sqrt()
    total = np.zeros((points.shape[1],) * 2)
    for rows in blocks(len(points), len(points)):
        paths = dijkstra(graph, indices=np.arange(rows.start, rows.stop))
        total -= points[rows].T @ (paths**2 @ points)  # the points are centred, so H X = X
    return (total + total.T) / 4


def _connected(points: Array, graph: sparse.csr_array) -> sparse.csr_array:
    """Give each part its shortest link to another, until one part is left."""
    while True:
        count, part = connected_components(graph, directed=False)
        if count == 1:
            return graph
        outward = nearest(points, 1, apart=part)
        ends = np.array([rows[outward.distances[rows].argmin()] for rows in class_members(part)])
        links = Neighbours.empty(len(points), 1)
        links.fill(ends, outward.indices[ends], outward.distances[ends])
        graph = sparse.csr_array(graph.maximum(length_graph(links)))
