"""Local Fisher discriminant analysis."""

import numpy as np

from eigenlens.numerics.arrays import Array
from eigenlens.numerics.eigenproblem import Problem
from eigenlens.numerics.local_scaling import affinity_pulls
from eigenlens.numerics.scatter import between_scatter
from eigenlens.numerics.span import Span
from eigenlens.parameters import check_count
from eigenlens.subspace.base import Shrinkage
from eigenlens.subspace.multimodal import MultimodalMethod


class LFDA(MultimodalMethod):
    """LDA that lets distant classmates stay apart: local Sb p = lambda local Sw p (Sugiyama 2007).

    Of n rows, two in a class of m with the affinity a weigh a / m in local Sw, and a (1/n - 1/m)
    in local Sb. Two of different classes weigh 1/n in local Sb.

    Parameters
    ----------
    n_components : int or None
        By default chosen by validation inside the training rows, from one fewer than the
        classes upwards.
    n_neighbors : int
        The distance to this nearest classmate is a row's local scale.
    shrinkage : float or "auto"
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        n_neighbors: int = 7,
        shrinkage: Shrinkage = "auto",
    ) -> None:
        super().__init__(n_components, shrinkage=shrinkage)
        self.n_neighbors = n_neighbors

    def _problem(self, span: Span, y: Array) -> Problem:
        X, n, m = span.points, len(y), np.bincount(y)[y, None]
        pulls = affinity_pulls(X, y, check_count("n_neighbors", self.n_neighbors))
        means = between_scatter(X, y).factor / np.sqrt(np.bincount(y))[:, None]
        # The graph that joins all rows of different classes by 1/n has (D - W)X in closed form.
        apart = X - m / n * (X - means[y])
        between, within = X.T @ (apart + (1 / n - 1 / m) * pulls), X.T @ (pulls / m)
        return Problem((between + between.T) / 2, (within + within.T) / 2)
