"""Discriminative sparsity preserving projections."""

import numpy as np

from eigenlens.numerics.arrays import Array, blocks, squared_distances, squared_lengths
from eigenlens.numerics.eigenproblem import Problem
from eigenlens.numerics.scatter import balanced_sum, class_scatters, graph_scatter
from eigenlens.numerics.span import Span
from eigenlens.subspace.sparse.base import ClassmateCoded


class DSPP(ClassmateCoded):
    """Discriminative sparsity preserving projections: (Sp + Sb) p = lambda (Sc + a Sw) p.

    Sc is the scatter of the graph of non-negative l1 codes over classmates. Sp is that of
    the graph which joins a sample to other-class samples nearer than the classmate with its
    largest code. This is a reconstruction of Gao et al. (2015) from a description in words,
    not the authors' algorithm.

    Parameters
    ----------
    n_components : int or None
        By default, one fewer than the classes.
    penalty : float
        As in SPP.
    weight : float
        a, applied once both terms have equal trace.
    shrinkage, rescale, direction_scale, pca_size : see ``RatioMethod``
    """

    def _problem(self, span: Span, y: Array) -> Problem:
        points, codes = span.points, self._codes(span, y, positive=True)
        between, within = class_scatters(span, y)
        partners = np.where(codes.sum(axis=1) > 0, codes.argmax(axis=1), np.arange(len(y)))
        intruders = intruder_scatter(points, y, squared_lengths(points - points[partners]))
        intrinsic = graph_scatter(points, (codes + codes.T) / 2)
        return Problem(
            balanced_sum(span, intruders, between.dense(), 1),
            balanced_sum(span, intrinsic, within, self._weight),
        )


def intruder_scatter(points: Array, labels: Array, radii: Array) -> Array:
    """The scatter of the graph that joins a row to other-class rows within its squared radius.

    On hard data that graph holds most pairs, so it is summed in blocks and never stored.
    """
    radii = radii * (1 - 1e-9)  # a row exactly on the radius is outside, whatever the rounding
    total = np.zeros((points.shape[1],) * 2)
    for rows in blocks(len(points), len(points)):
        near = squared_distances(points[rows], points) < np.maximum(radii[rows, None], radii)
        edges = (near & (labels[rows, None] != labels)).astype(float)
        total += points[rows].T @ (edges.sum(axis=1)[:, None] * points[rows] - edges @ points)
    return (total + total.T) / 2
