"""Classical multidimensional scaling."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from eigenlens.errors import DataError, ParameterError
from eigenlens.numerics.arrays import Array
from eigenlens.numerics.eigenproblem import Problem, count_for_share, fixed_signs, top_eigenpairs
from eigenlens.numerics.projection import Projection
from eigenlens.numerics.span import Span
from eigenlens.parameters import check_choice
from eigenlens.subspace.base import FLOATS, VARIANCE_SHARE, SubspaceMethod, check_components
from eigenlens.subspace.conventions import with_constructor


@with_constructor
class MDS(SubspaceMethod):
    """Keep the distances between rows. On Euclidean rows that is PCA.

    Parameters
    ----------
    n_components : int or None
        By default, enough for 95% of the variance.
    metric : "euclidean" or "precomputed"
        With "precomputed", ``fit`` takes the n x n distances, and ``transform`` each new
        row's distances to those n, which it places by Gower's formula.

    Examples
    --------
    >>> from eigenlens import MDS
    >>> towns = MDS(1, metric="precomputed").fit([[0, 1, 5], [1, 0, 4], [5, 4, 0]])
    >>> towns.transform([[3, 2, 2]]).round(2)
    array([[1.]])
    """

    metric: Literal["euclidean", "precomputed"] = "euclidean"

    def _problem(self, span: Span, y: Array) -> Problem:
        return Problem(span.total)

    def fit(
        self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Learn from (n_samples, n_features), or from (n_samples, n_samples) distances."""
        if check_choice("metric", self.metric, ["euclidean", "precomputed"]) == "euclidean":
            return super().fit(X)
        squared = self._squared(X, ensure_min_samples=2)
        slack = 1e-5 * squared.max()
        if (
            squared.shape[0] != squared.shape[1]
            or np.abs(squared - squared.T).max() > slack
            or squared.diagonal().max() > slack
        ):
            raise DataError("precomputed distances must be square, symmetric and 0 on the diagonal")
        if slack == 0:
            raise DataError("all distances are zero, so there is no direction to learn")
        means = squared.mean(axis=0, dtype=float)
        inner = (means[:, None] + means - means.mean() - squared) / 2
        values, vectors = top_eigenpairs(inner, len(inner))
        most = int((values > 100 * np.finfo(squared.dtype).eps * values[0]).sum())
        self.n_components_ = (
            count_for_share(values[:most], VARIANCE_SHARE)
            if self.n_components is None
            else check_components(self.n_components, most)
        )
        values, axes = values[: self.n_components_], fixed_signs(vectors.T[: self.n_components_])
        self.eigenvalues_ = values.astype(squared.dtype)
        self._gower = Projection(means, axes / (-2 * np.sqrt(values))[:, None])
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Place rows, or their distances to the training rows, in the embedding."""
        if self.metric == "euclidean":
            return super().transform(X)
        check_is_fitted(self, "eigenvalues_")
        return self._gower(self._squared(X, reset=False))

    def inverse_transform(self, X: ArrayLike) -> Array:
        """Rebuild rows from their projections."""
        if self.metric != "euclidean":
            raise ParameterError("MDS on precomputed distances has no rows to rebuild")
        return super().inverse_transform(X)

    def _squared(self, X: ArrayLike, **checks: Any) -> Array:
        distances = validate_data(self, X, dtype=FLOATS, **checks)
        check_non_negative(distances, "MDS")
        return distances**2

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        tags.input_tags.sparse = not tags.input_tags.pairwise
        return tags
