"""Least-squares codes: a sample rebuilt from its neighbours, or from its whole class."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from eigenlens.numerics.arrays import Array, blocks, squared_lengths
from eigenlens.numerics.graphs import directed_graph
from eigenlens.numerics.neighbours import Neighbours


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


def ridge_code_blocks(points: Array, ridge: float) -> Iterator[tuple[slice, Array]]:
    """Blocks of rows of the codes -Q[i, j] / Q[i, i], where Q = inv(X X' + ridge I)."""
    # ridge x Q = I - H H', so a large class needs no square matrix.
    left, singular, _ = np.linalg.svd(points, full_matrices=False)
    hat = left * (singular / np.sqrt(singular**2 + ridge))
    for rows in blocks(len(points), len(points)):
        codes = (hat[rows] / (1 - squared_lengths(hat[rows]))[:, None]) @ hat.T
        np.fill_diagonal(codes[:, rows], 0)
        yield rows, codes
