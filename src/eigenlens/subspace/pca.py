"""Principal component analysis."""

from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from eigenlens.numerics.arrays import Array
from eigenlens.numerics.eigenproblem import Problem, count_for_share
from eigenlens.numerics.span import Span
from eigenlens.parameters import check_number
from eigenlens.subspace.base import VARIANCE_SHARE, SubspaceMethod


class PCA(SubspaceMethod):
    """Maximise the variance p'St p. The result is exact, never randomised.

    Parameters
    ----------
    n_components : int, float, "all" or None
        A number of directions, or a share of the variance between 0 and 1. None is 0.95.

    Attributes
    ----------
    explained_variance_, explained_variance_ratio_ : ndarray of shape (n_components,)

    Examples
    --------
    >>> from eigenlens import PCA
    >>> PCA(1).fit([[0, 0], [3, 4], [6, 8]]).components_.round(2)
    array([[0.6, 0.8]])
    """

    def __init__(self, n_components: float | Literal["all"] | None = None) -> None:
        self.n_components = n_components  # type: ignore[assignment]

    def _problem(self, span: Span, y: Array) -> Problem:
        self._variation, self._degrees_of_freedom = span.variation, len(y) - 1
        return Problem(span.total)

    def fit(
        self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Learn the directions from (n_samples, n_features)."""
        super().fit(X)
        self.explained_variance_ = self.eigenvalues_ / self._degrees_of_freedom
        self.explained_variance_ratio_ = self.eigenvalues_ / self._variation
        return self

    def _textbook(self) -> dict[str, Any]:
        return {"n_components": "all"} if self.n_components is None else {}

    def _share(self) -> float | None:
        if isinstance(self.n_components, float | np.floating):
            return check_number("n_components, as a share,", self.n_components, 0, 1, strict=True)
        return VARIANCE_SHARE if self.n_components is None else None

    def _counts(self, span: Span, y: Array) -> Sequence[int]:
        every = self._share() or (isinstance(self.n_components, str) and self.n_components == "all")
        return [span.rank] if every else super()._counts(span, y)

    def _keep(self, eigenvalues: Array) -> int:
        share = self._share()
        return count_for_share(eigenvalues, share) if share else len(eigenvalues)
