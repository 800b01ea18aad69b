"""What every method shares: checks, centring, tuning, solving, signs and ``transform``."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from eigenlens.errors import DataError, ParameterError
from eigenlens.numerics.arrays import Array
from eigenlens.numerics.eigenproblem import Problem, count_for_share, fixed_signs, solve
from eigenlens.numerics.projection import Projection
from eigenlens.numerics.span import Span
from eigenlens.numerics.tuning import DEFAULT_SHRINKAGE, SHRINKAGES, choose_settings
from eigenlens.parameters import check_count, check_number
from eigenlens.subspace.labels import encode_labels

Shrinkage = float | Literal["auto"]
FLOATS = [np.float64, np.float32]
VARIANCE_SHARE = 0.95


class Projector(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator, ABC):
    """A transformer whose fitted state is a ``Projection``."""

    eigenvalues_: Array

    @abstractmethod
    def projection(self) -> Projection:
        """The fitted map as plain arrays, which need no scikit-learn to apply."""

    def transform(self, X: ArrayLike) -> Array:
        """Project (n_samples, n_features) to (n_samples, n_components)."""
        check_is_fitted(self, "eigenvalues_")
        return self.projection()(validate_data(self, X, dtype=FLOATS, reset=False))

    @property
    def _n_features_out(self) -> int:
        return len(self.eigenvalues_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class SubspaceMethod(Projector):
    """A linear method. A subclass states its two matrices in ``_problem``, and no more.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        The directions, best first: orthonormal, or with p'Bp = n_samples where there is a B.
    mean_ : ndarray of shape (n_features,)
    eigenvalues_ : ndarray of shape (n_components,)
    n_components_ : int
    shrinkage_ : float
        The shrinkage used, for a method with a B.
    classes_ : ndarray of shape (n_classes,)
        For a method that takes labels.
    """

    labels: ClassVar[str] = "no"  # or "yes", or "some", where -1 marks a row without one
    max_rows: ClassVar[int | None] = None

    def __init__(self, n_components: int | None = None) -> None:
        self.n_components = n_components

    @abstractmethod
    def _problem(self, span: Span, y: Array) -> Problem:
        """A and B for ``span.points``, whose classes ``y`` numbers from 0."""

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Learn the directions from (n_samples, n_features), and labels if the method uses any."""
        rows = validate_data(self, X, dtype=FLOATS, ensure_min_samples=2)
        self.check_size(len(rows))
        labels = np.zeros(len(rows), int)
        if self.labels != "no":
            name, partial = type(self).__name__, self.labels == "some"
            self.classes_, labels = encode_labels(rows, y, name, partial)
        return self._fit(rows, labels)

    def _fit(self, rows: Array, labels: Array) -> Self:
        span = Span(rows)
        shrinkage, count = self._settle(span, labels, self._counts(span, labels))
        problem = self._problem(span, labels).without_zeros(span)
        values, directions = solve(problem, count, shrinkage)
        count = self._keep(values)
        scale = 1 if problem.denominator is None else np.sqrt(len(rows))
        components = fixed_signs(span.lift(scale * directions[:, :count]))
        self.components_ = np.ascontiguousarray(components, rows.dtype)
        self.mean_ = span.mean.astype(rows.dtype)
        self.eigenvalues_ = values[:count].astype(rows.dtype)
        self.n_components_ = count
        return self

    def projection(self) -> Projection:
        return Projection(self.mean_, self.components_)

    def check_size(self, n_rows: int) -> None:
        """Refuse, before any work, more rows than the method can take."""
        if self.max_rows is not None and n_rows > self.max_rows:
            raise DataError(
                f"{type(self).__name__} takes at most {self.max_rows:,} rows, and X has "
                f"{n_rows:,}; fit it on a sample and transform the rest, or use LPP or NPE"
            )

    def _counts(self, span: Span, y: Array) -> Sequence[int]:
        """The numbers of directions to choose among."""
        most = self._most_components(span, y)
        if self.n_components is None:
            return sorted({min(count, most) for count in self._default_counts(span, y)})
        return [check_components(self.n_components, most)]

    def _most_components(self, span: Span, y: Array) -> int:
        return span.rank

    def _default_counts(self, span: Span, y: Array) -> Sequence[int]:
        if self.labels == "no":
            return [count_for_share(np.linalg.eigvalsh(span.total), VARIANCE_SHARE)]
        return [int(y.max())]

    def _settle(self, span: Span, y: Array, counts: Sequence[int]) -> tuple[float, int]:
        """The shrinkage and the number of directions to solve for."""
        return 0, counts[0]

    def _keep(self, eigenvalues: Array) -> int:
        """How many of the solved directions to keep."""
        return len(eigenvalues)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.labels != "no"
        return tags


class RatioMethod(SubspaceMethod):
    """A method with a denominator B, which becomes (1 - g) B + g (tr B / rank) I.

    ``shrinkage`` is g: 0 for the textbook method, or "auto" to choose it by validation inside
    the training rows (0.5 without labels).
    """

    def __init__(self, n_components: int | None = None, *, shrinkage: Shrinkage = "auto") -> None:
        self.n_components = n_components
        self.shrinkage = shrinkage

    def _settle(self, span: Span, y: Array, counts: Sequence[int]) -> tuple[float, int]:
        shrinkages: Sequence[float] = [DEFAULT_SHRINKAGE] if self.labels == "no" else SHRINKAGES
        if self.shrinkage != "auto":
            shrinkages = [check_number('shrinkage, unless "auto",', self.shrinkage, 0, 1)]
        self.shrinkage_, count = shrinkages[0], counts[0]
        if len(shrinkages) > 1 or len(counts) > 1:
            self.shrinkage_, count = choose_settings(
                span.points, y, self._problem, shrinkages, counts
            )
        return self.shrinkage_, count


class GraphMethod(RatioMethod):
    """A ratio method on a graph that joins each row to its ``n_neighbors`` nearest."""

    def __init__(
        self,
        n_components: int | None = None,
        *,
        n_neighbors: int = 5,
        shrinkage: Shrinkage = "auto",
    ) -> None:
        super().__init__(n_components, shrinkage=shrinkage)
        self.n_neighbors = n_neighbors

    @property
    def _k(self) -> int:
        return check_count("n_neighbors", self.n_neighbors)


def check_components(n_components: Any, most: int) -> int:
    count = check_count("n_components", n_components)
    if count > most:
        raise ParameterError(f"n_components={count} is too many: this data gives at most {most}")
    return count
