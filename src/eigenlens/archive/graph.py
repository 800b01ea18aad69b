"""The neighbour graph of an archive, which serves searching, sorting and suggestions.

Each photo is joined to its nearest, and its descriptor is diffused along those edges (Iscen et al.
2017). Views of one building that share nothing then become alike, through the views between them.
"""

import numpy as np
from scipy import sparse

from eigenlens import constants
from eigenlens.numerics.agglomeration import average_linkage
from eigenlens.numerics.arrays import Array, blocks, smallest, spread_sample, unit_rows
from eigenlens.numerics.eigenproblem import Factored, top_eigenpairs
from eigenlens.numerics.graphs import directed_graph
from eigenlens.numerics.neighbours import nearest
from eigenlens.numerics.scatter import within_whitening

_DIRECTIONS = 128
_FITTED_ON = 4000  # photos
_STEPS = 24  # of the diffusion


class NeighbourGraph:
    """``parts`` holds the descriptor of one part of each photo, or has no columns.

    The products of ``rows`` are the photos' similarities, from -1 to 1.
    """

    def __init__(self, descriptors: Array, parts: Array, neighbours: int | None = None) -> None:
        self._neighbours = neighbours or constants.GRAPH_NEIGHBOURS
        sample = spread_sample(np.arange(len(descriptors)), _FITTED_ON)
        self._mean, self._axes = _principal_axes(descriptors[sample], parts[sample])
        self._connect(self._projected(descriptors))
        # Tight piles show how one thing varies in this archive, so that is whitened away too.
        cores = self.clusters(constants.GRAPH_CORE_COSINE)
        whitening = within_whitening(self._nodes, cores, constants.GRAPH_CORE_SHRINKAGE)
        self._axes = whitening.damped(self._axes)
        self._connect(unit_rows(whitening.damped(self._nodes)))

    def clusters(self, least_cosine: float) -> Array:
        return average_linkage(self.rows, self._edges, least_cosine)

    def placed(self, descriptors: Array) -> Array:
        """The rows that other photos would have, if they took from the graph and gave nothing."""
        nodes = self._projected(descriptors)
        cosines = nodes @ self._nodes.T
        near = smallest(-cosines, self._neighbours)
        weights = _affinity(np.take_along_axis(cosines, near, 1))
        weights *= _share_of_each(weights.sum(axis=1, keepdims=True))
        return unit_rows(nodes + np.einsum("ij,ijk->ik", weights, self._diffused[near]))

    def similarity(self, examples: Array) -> Array:
        """Of each photo to a thing that the ``examples``, given as rows, show from some sides."""
        some = (self.rows[block] for block in blocks(len(self.rows), len(examples)))
        return np.concatenate([(rows @ examples.T).max(axis=1, initial=-1) for rows in some])

    def _projected(self, descriptors: Array) -> Array:
        projected = [
            (descriptors[block].astype(np.float32) - self._mean) @ self._axes
            for block in blocks(*descriptors.shape)
        ]
        return unit_rows(np.vstack(projected))

    def _connect(self, nodes: Array) -> None:
        near = nearest(nodes, self._neighbours)
        directed = directed_graph(near.indices, _affinity(1 - near.distances / 2))
        graph = (directed + directed.T) / 2  # an edge that is not mutual counts half
        walk = (sparse.diags_array(_share_of_each(graph.sum(axis=1))) @ graph).astype(np.float32)
        diffused = nodes
        for _ in range(_STEPS):
            diffused = nodes + walk @ diffused
        self._nodes, self._edges, self._diffused = nodes, np.array(graph.nonzero()), diffused
        self.rows = unit_rows(diffused)


def _affinity(cosines: Array) -> Array:
    return cosines.clip(0) ** 3


def _share_of_each(degrees: Array) -> Array:
    """What scales a photo's edges. With only weak ones, it takes little from its neighbours."""
    return constants.GRAPH_DAMPING / (degrees + constants.GRAPH_WEAK_COSINE**3)


def _principal_axes(descriptors: Array, parts: Array) -> tuple[Array, Array]:
    """The mean, and axes in which what differs between a photo and its part counts for less."""
    X = descriptors.astype(np.float32)
    both = np.vstack([X, parts if parts.size else X])
    whitening = within_whitening(both, np.tile(np.arange(len(X)), 2), constants.GRAPH_SHRINKAGE)
    mean = X.mean(axis=0)
    rows = unit_rows(whitening.damped(X - mean))
    count = max(1, min(_DIRECTIONS, len(X) - 1, X.shape[1]))
    variances, axes = top_eigenpairs(Factored(rows), count)
    # Partly levelled, or the few strongest directions would drown what tells look-alikes apart.
    axes = axes * (variances + variances.mean() + 1e-12) ** -constants.GRAPH_LEVELLING
    return mean, whitening.damped(axes.T).T
