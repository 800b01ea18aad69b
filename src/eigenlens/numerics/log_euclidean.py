"""The exact Log-Euclidean distance between covariances of small sets, with no d x d matrix."""

import numpy as np

from eigenlens.numerics.arrays import Array, blocks, squared_lengths


def log_factors(points: Array, sets: Array, ridge: float) -> Array:
    """For each set, F of shape (size - 1, d) with F'F = log(covariance + ridge I) - log(ridge) I.

    ``sets`` holds row numbers, padded with -1. The constant term is the same for all sets,
    so it drops out of every distance.
    """
    size = sets.shape[1]
    factors = np.empty((len(sets), max(1, size - 1), points.shape[1]))
    for rows in blocks(len(sets), size * points.shape[1]):
        present = (sets[rows] >= 0)[..., None]
        counts = present.sum(axis=1, keepdims=True)
        deviations = points[sets[rows]] * present
        deviations = (deviations - deviations.sum(axis=1, keepdims=True) / counts) * present
        deviations /= np.sqrt(ridge * np.maximum(counts - 1, 1))
        ratios, axes = np.linalg.eigh(deviations @ deviations.transpose(0, 2, 1))
        ratios = np.maximum(ratios, 1e-300)
        mixing = (axes * np.sqrt(np.log1p(ratios) / ratios)[:, None]).transpose(0, 2, 1)
        factors[rows] = mixing[:, -factors.shape[1] :] @ deviations
    return factors


def squared_norms(factors: Array) -> Array:
    """|F'F|^2 for each factor."""
    return squared_lengths(factors @ factors.transpose(0, 2, 1)).sum(axis=1)


def inner_products(first: Array, second: Array) -> Array:
    """<Fi'Fi, Fj'Fj> for all pairs, which is |Fi Fj'|^2."""
    n, rank, d = first.shape
    total = np.zeros((n, len(second)))
    for axis in range(rank):
        products = (first.reshape(-1, d) @ second[:, axis].T).reshape(n, rank, -1)
        total += np.einsum("irj,irj->ij", products, products)
    return total
