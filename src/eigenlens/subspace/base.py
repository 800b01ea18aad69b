"""What every method shares: checks, centring, tuning, solving, signs and ``transform``."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import field
from typing import Any, ClassVar, Literal, Self, get_args

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from eigenlens import constants
from eigenlens.errors import DataError, ParameterError
from eigenlens.numerics.arrays import Array, unit_rows
from eigenlens.numerics.eigenproblem import Problem, count_for_share, fixed_signs, solve
from eigenlens.numerics.projection import Projection
from eigenlens.numerics.span import Span
from eigenlens.numerics.sparse_rows import Rows, column_means, in_units, is_sparse
from eigenlens.parameters import check_choice, check_count, check_number
from eigenlens.subspace.conventions import WithConventions, with_constructor
from eigenlens.subspace.labels import encode_labels
from eigenlens.subspace.tuning import SHRINKAGES, Settings, choose_settings
from eigenlens.subspace.units import candidate_units, column_units

Shrinkage = float | Literal["auto"]
Rescale = Literal["auto", "always", "never"]
DirectionScale = Literal["scatter", "unit"]
PCASize = int | Literal["n-c"] | None
FLOATS = [np.float64, np.float32]
VARIANCE_SHARE = 0.95
_DIRECTION_LADDER = (8, 12, 16, 24, 32, 48, 64)


class Projector(ClassNamePrefixFeaturesOutMixin, TransformerMixin, WithConventions, ABC):
    """A transformer whose fitted state is a ``Projection``."""

    eigenvalues_: Array

    @abstractmethod
    def projection(self) -> Projection:
        """The fitted map as plain arrays, which need no scikit-learn to apply."""

    def transform(self, X: ArrayLike) -> Array:
        """Project (n_samples, n_features) to (n_samples, n_components)."""
        check_is_fitted(self, "eigenvalues_")
        return self.projection()(self._rows(X, reset=False))

    def _rows(self, X: ArrayLike, **checks: Any) -> Rows:
        rows = validate_data(self, X, dtype=FLOATS, accept_sparse="csr", **checks)
        return csr_array(rows) if is_sparse(rows) else rows

    @property
    def _n_features_out(self) -> int:
        return len(self.eigenvalues_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        tags.input_tags.sparse = True
        return tags


@with_constructor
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
    units_ : ndarray of shape (n_features,) or None
        What the columns were divided by, if they were. ``components_`` applies to the raw ones.
    classes_ : ndarray of shape (n_classes,)
        For a method that takes labels.
    """

    labels: ClassVar[str] = "no"  # or "yes", or "some", where -1 marks a row without one
    max_rows: ClassVar[int | None] = None
    n_components: int | None = field(default=None, kw_only=False)

    @abstractmethod
    def _problem(self, span: Span, y: Array) -> Problem:
        """A and B for ``span.points``, whose classes ``y`` numbers from 0."""

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Learn the directions from (n_samples, n_features), and labels if the method uses any."""
        rows = self._rows(X, ensure_min_samples=2)
        self.check_size(rows.shape[0])
        labels = np.zeros(rows.shape[0], int)
        if self.labels != "no":
            name, partial = type(self).__name__, self.labels == "some"
            self.classes_, labels = encode_labels(rows, y, name, partial)
        return self._fit(rows, labels)

    def _fit(self, rows: Rows, labels: Array) -> Self:
        span, (shrinkage, count, _) = self._settle(rows, labels)
        problem = self._problem(span, labels).without_zeros(span)
        values, directions = self._solve(problem, count, shrinkage)
        count = self._keep(values)
        scale = 1 if problem.denominator is None else np.sqrt(len(labels))
        self.units_ = span.units
        mean = span.mean if span.units is None else column_means(rows)
        return self._store(values[:count], span.lift(scale * directions[:, :count]), mean, rows)

    def _solve(self, problem: Problem, count: int, shrinkage: float) -> tuple[Array, Array]:
        return solve(problem, count, shrinkage)

    def _store(self, values: Array, components: Array, mean: Array, rows: Rows) -> Self:
        self.components_ = np.ascontiguousarray(fixed_signs(components), rows.dtype)
        self.mean_ = mean.astype(rows.dtype)
        self.eigenvalues_ = values.astype(rows.dtype)
        self.n_components_ = len(values)
        return self

    def inverse_transform(self, X: ArrayLike) -> Array:
        """The rows nearest to the mean that have these (n_samples, n_components) projections."""
        check_is_fitted(self, "eigenvalues_")
        projected = check_array(X, dtype=FLOATS)
        if projected.shape[1] != self.n_components_:
            raise DataError(
                f"X has {projected.shape[1]} columns, but a projection has {self.n_components_}"
            )
        units = 1.0 if self.units_ is None else self.units_
        rebuilding = np.linalg.pinv(self.components_.astype(float) * units).T * units
        return (projected @ rebuilding + self.mean_).astype(projected.dtype)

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

    def _settle(self, rows: Rows, y: Array) -> tuple[Span, Settings]:
        """The points to work on, and the shrinkage and number of directions to solve for."""
        span = Span(rows)
        return span, Settings(0, self._counts(span, y)[0])

    def _keep(self, eigenvalues: Array) -> int:
        """How many of the solved directions to keep."""
        return len(eigenvalues)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.labels != "no"
        return tags


@with_constructor
class RatioMethod(SubspaceMethod):
    """A method with a denominator B, which becomes (1 - g) B + g (tr B / rank) I.

    ``shrinkage`` is g: 0 for the textbook method, or "auto" to choose it by validation inside
    the training rows (0.5 without labels).

    Every subclass takes these parameters too.

    Parameters
    ----------
    rescale : "auto", "always" or "never"
        Whether to divide each column by its range first. "auto" does where units differ widely.
    direction_scale : "scatter" or "unit"
        Directions have p'Bp = n_samples, or length one.
    pca_size : int, "n-c" or None
        Work in at most this many principal components; "n-c" is the rows less the classes.
    """

    _conventions: ClassVar[tuple[str, ...]] = (
        "shrinkage",
        "rescale",
        "direction_scale",
        "pca_size",
    )
    shrinkage: Shrinkage = "auto"
    rescale: Rescale = "auto"
    direction_scale: DirectionScale = "scatter"
    pca_size: PCASize = None

    def _textbook(self) -> dict[str, Any]:
        return {"shrinkage": 0, "rescale": "never", "direction_scale": "unit", "pca_size": "n-c"}

    def _settle(self, rows: Rows, y: Array) -> tuple[Span, Settings]:
        shrinkages: Sequence[float] = (
            [constants.DEFAULT_SHRINKAGE] if self.labels == "no" else SHRINKAGES
        )
        if self.shrinkage != "auto":
            shrinkages = [check_number('shrinkage, unless "auto",', self.shrinkage, 0, 1)]
        tried = []
        for units in self._candidate_units(rows, can_validate=len(shrinkages) > 1):
            span = Span(rows, units)
            span.keep_leading(self._pca_count(y) or span.rank)
            counts = self._counts(span, y)
            settings = Settings(shrinkages[0], counts[0])
            if len(shrinkages) > 1 or len(counts) > 1:
                settings = choose_settings(span, y, self._problem, shrinkages, counts)
            tried.append((span, settings))
        span, settings = max(tried, key=lambda pair: pair[1].score)
        self.shrinkage_ = settings.shrinkage
        return span, settings

    def _candidate_units(self, rows: Rows, can_validate: bool) -> Sequence[Array | None]:
        if check_choice("rescale", self.rescale, get_args(Rescale)) == "auto":
            return candidate_units(rows, can_validate)
        return [column_units(rows)[0] if self.rescale == "always" else None]

    def _pca_count(self, y: Array) -> int | None:
        if self.pca_size is None:
            return None
        if self.pca_size == "n-c":
            return max(1, len(y) - int(y.max()) - 1)
        return check_count('pca_size, unless "n-c" or None,', self.pca_size)

    @property
    def _unit_directions(self) -> bool:
        scales = get_args(DirectionScale)
        return check_choice("direction_scale", self.direction_scale, scales) == "unit"

    def _solve(self, problem: Problem, count: int, shrinkage: float) -> tuple[Array, Array]:
        return solve(problem, count, shrinkage, any_scale=self._unit_directions)

    def _store(self, values: Array, components: Array, mean: Array, rows: Rows) -> Self:
        if self._unit_directions:
            # The length is measured after rescaling, or it would depend on the columns' units.
            units = 1.0 if self.units_ is None else self.units_
            components = in_units(unit_rows(components * units), self.units_)
        return super()._store(values, components, mean, rows)


@with_constructor
class GraphMethod(RatioMethod):
    """A ratio method on a graph that joins each row to its ``n_neighbors`` nearest."""

    n_neighbors: int = 5

    @property
    def _k(self) -> int:
        return check_count("n_neighbors", self.n_neighbors)


class MultimodalMethod(RatioMethod):
    """A supervised method for classes with several modes, which need more than c - 1 directions."""

    labels = "yes"

    def _default_counts(self, span: Span, y: Array) -> Sequence[int]:
        fewest = int(y.max())
        return [fewest, *(count for count in _DIRECTION_LADDER if count > fewest)]


def check_components(n_components: Any, most: int) -> int:
    count = check_count("n_components", n_components)
    if count > most:
        raise ParameterError(f"n_components={count} is too many: this data gives at most {most}")
    return count
