"""Sparse graphs on neighbour lists: symmetric by union, and without self loops."""

import numpy as np
from scipy import sparse

from eigenlens.numerics.arrays import Array, blocks
from eigenlens.numerics.neighbours import Neighbours
from eigenlens.numerics.sparse_rows import Rows


def directed_graph(indices: Array, weights: Array) -> sparse.csr_array:
    """Row i holds weights[i] at columns indices[i]; an index of -1 is no edge."""
    rows, places = np.nonzero(indices >= 0)
    return sparse.csr_array(
        (weights[rows, places], (rows, indices[rows, places])), shape=(len(indices),) * 2
    )


def union(graph: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array(graph.maximum(graph.T))


def binary_graph(neighbours: Neighbours) -> sparse.csr_array:
    return union(directed_graph(neighbours.indices, np.ones(neighbours.indices.shape)))


def length_graph(neighbours: Neighbours) -> sparse.csr_array:
    """Edges that hold their squared lengths."""
    # A sparse matrix would drop the edge between two copies of a row.
    lengths = np.maximum(neighbours.distances, np.finfo(float).tiny)
    return union(directed_graph(neighbours.indices, lengths))


def heat_graph(neighbours: Neighbours, width: float = 1) -> sparse.csr_array:
    """Weights exp(-length^2 / t), where t is ``width`` times the edges' mean squared length."""
    graph = length_graph(neighbours)
    if graph.nnz:
        graph.data = np.exp(-graph.data / graph.data.mean() / width)
    return graph


def cosine_graph(neighbours: Neighbours, X: Rows) -> sparse.csr_array:
    """Weights that are the cosines between rows of X, or zero where those are negative."""
    lengths = np.sqrt((X * X).sum(axis=1, dtype=float))
    lengths[lengths == 0] = 1
    graph = binary_graph(neighbours)
    starts, ends = graph.nonzero()
    for edges in blocks(graph.nnz, X.size // X.shape[0]):
        graph.data[edges] = (X[starts[edges]] * X[ends[edges]]).sum(axis=1)
    graph.data = np.maximum(graph.data, 0) / (lengths[starts] * lengths[ends])
    return graph
