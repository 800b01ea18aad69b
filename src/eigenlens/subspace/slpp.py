"""Supervised locality preserving projections."""

from typing import Any

from eigenlens.numerics.arrays import Array
from eigenlens.numerics.neighbours import Neighbours, nearest_classmates
from eigenlens.subspace.lpp import LPP


class SLPP(LPP):
    """Supervised LPP: the graph joins each row to its nearest classmates only.

    Parameters
    ----------
    n_components : int or None
        By default, one fewer than the classes. Ask for more where a class has several modes.
    n_neighbors : int or None
        None joins every pair of classmates.
    edge_weights, heat_width, shrinkage, rescale, direction_scale, pca_size
        As in LPP.
    """

    labels = "yes"

    def _neighbours(self, points: Array, y: Array) -> Neighbours:
        return nearest_classmates(points, y, len(y) if self.n_neighbors is None else self._k)

    def _textbook(self) -> dict[str, Any]:
        laplacianfaces = {"n_neighbors": None, "edge_weights": "cosine", "pca_size": None}
        return super()._textbook() | laplacianfaces
