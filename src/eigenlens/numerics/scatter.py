"""Scatter matrices, as sums over centred points."""

import numpy as np
from scipy import sparse

from eigenlens.numerics.arrays import Array, blocks, squared_lengths, unit_rows
from eigenlens.numerics.eigenproblem import Factored, top_eigenpairs
from eigenlens.numerics.span import Span
from eigenlens.numerics.whitening import Whitening


def _class_means(points: Array, labels: Array) -> tuple[Array, Array]:
    """Means and sizes of classes 0, 1, ...; rows labelled -1 belong to none."""
    rows = np.flatnonzero(labels >= 0)
    sizes = np.bincount(labels[rows])
    shares = (1 / sizes[labels[rows]]).astype(points.dtype)
    averaging = sparse.csr_array((shares, (labels[rows], rows)), shape=(len(sizes), len(points)))
    return averaging @ points, sizes


def between_scatter(points: Array, labels: Array) -> Factored:
    """Sb of the labelled rows."""
    means, sizes = _class_means(points, labels)
    return Factored(np.sqrt(sizes)[:, None] * (means - sizes @ means / sizes.sum()))


def class_scatters(span: Span, labels: Array) -> tuple[Factored, Array]:
    """Sb and Sw of the labelled rows."""
    between = between_scatter(span.points, labels)
    labelled = labels >= 0
    if labelled.all() and squared_lengths(between.factor).sum() < 0.999 * span.variation:
        # St is already known, and the subtraction loses at most three digits.
        return between, span.total - between.dense()
    deviations = span.points[labelled] - _class_means(span.points, labels)[0][labels[labelled]]
    return between, deviations.T @ deviations


def graph_scatter(points: Array, graph: sparse.csr_array) -> Array:
    """X'(D - W)X: the weighted sum over edges of their differences' outer products."""
    laplacian = (sparse.diags_array(graph.sum(axis=1)) - graph).tocsr()
    total = np.zeros((points.shape[1],) * 2)
    for rows in blocks(*points.shape):
        total += points[rows].T @ (laplacian[rows] @ points)
    return (total + total.T) / 2


def degree_scatter(points: Array, graph: sparse.csr_array) -> Array:
    """X'DX, with D the diagonal of the graph's row sums."""
    return _product_scatter(sparse.diags_array(np.sqrt(graph.sum(axis=1))).tocsr(), points)


def residual_scatter(points: Array, codes: sparse.csr_array) -> Array:
    """(X - SX)'(X - SX): the scatter of what the codes fail to rebuild."""
    return _product_scatter((sparse.eye_array(len(points)) - codes).tocsr(), points)


def _product_scatter(operator: sparse.csr_array, points: Array) -> Array:
    total = np.zeros((points.shape[1],) * 2)
    for rows in blocks(*points.shape):
        mapped = operator[rows] @ points
        total += mapped.T @ mapped
    return total


def balanced_sum(span: Span, first: Array, second: Array, weight: float) -> Array:
    """first + weight x second, at equal trace. A term that is zero is left out."""
    if span.negligible(second):
        return first
    if span.negligible(first):
        return weight * second
    return first + weight * np.trace(first) / np.trace(second) * second


def within_whitening(X: Array, labels: Array, shrinkage: float, most: int = 256) -> Whitening:
    """The whitening by shrunk Sw, over its ``most`` strongest directions."""
    means = _class_means(X, labels)[0]
    # The centre is the mean of the class means. One class is not centred, which would erase it.
    mean = means.mean(axis=0) * (len(means) > 1)
    deviations = means[labels]
    deviations -= X
    variation = float(squared_lengths(deviations).sum())
    if variation <= 1e-10 * float(squared_lengths(X).sum()):
        return Whitening(mean, np.zeros((0, X.shape[1]), X.dtype))
    wide = len(X) < X.shape[1]
    gram = deviations @ deviations.T if wide else deviations.T @ deviations
    values, axes = top_eigenpairs(gram, min(most, len(gram)))
    real = values > 1e-5 * values[0]
    values, axes = values[real], axes[:, real].T
    if wide:
        axes = unit_rows(axes @ deviations)
    floor = shrinkage / (1 - shrinkage) * variation / X.shape[1]
    return Whitening(mean, axes * np.sqrt(1 - np.sqrt(floor / (values + floor)))[:, None])
