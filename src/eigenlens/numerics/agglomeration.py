"""Average linkage on a neighbour graph, so that no n x n matrix is ever held."""

import numpy as np
from scipy import sparse

from eigenlens.numerics.arrays import Array, blocks, unit_rows
from eigenlens.numerics.neighbours import nearest

_CANDIDATES = 5


def average_linkage(rows: Array, edges: Array, least_cosine: float) -> Array:
    """A cluster for each unit row. Two are joined while their mean cosine is that high.

    ``edges`` (2, count) are the pairs to try first. After those, each cluster's nearest are tried.
    """
    means, sizes, clusters = rows.copy(), np.ones(len(rows), rows.dtype), np.arange(len(rows))
    searched = False
    while _join_along(edges, means, sizes, clusters, least_cosine) or not searched:
        alive = np.flatnonzero(sizes)
        near = nearest(unit_rows(means[alive]), _CANDIDATES).indices
        starts, places = np.nonzero(near >= 0)
        edges, searched = alive[np.array([starts, near[starts, places]])], True
    return np.unique(clusters, return_inverse=True)[1]


def _join_along(edges: Array, means: Array, sizes: Array, clusters: Array, least: float) -> bool:
    """Join reciprocal nearest neighbours, round by round and in place. Says whether any were."""
    n, joined = len(means), False
    while True:
        first, second = np.sort(edges[:, edges[0] != edges[1]], axis=0)
        edges = np.array(sparse.csr_array((np.ones(len(first)), (first, second)), (n, n)).nonzero())
        # The mean cosine between two clusters is the product of their means.
        cosines = np.empty(edges.shape[1], means.dtype)
        for block in blocks(len(cosines), means.shape[1], 200_000):
            cosines[block] = np.einsum("ij,ij->i", *means[edges[:, block]])
        edges = edges[:, np.argsort(-cosines, kind="stable")[: (cosines >= least).sum()]]
        if not edges.size:
            return joined
        ranks, best = np.arange(edges.shape[1]), np.full(n, edges.shape[1])
        for ends in edges:
            np.minimum.at(best, ends, ranks)
        kept, taken = edges[:, (best[edges] == ranks).all(axis=0)]
        sizes[kept] += sizes[taken]
        means[kept] += (means[taken] - means[kept]) * (sizes[taken] / sizes[kept])[:, None]
        heirs = np.arange(n)
        sizes[taken], heirs[taken] = 0, kept
        edges, clusters[:], joined = heirs[edges], heirs[clusters], True
