"""What every method shares: checks, centring, tuning, solving, signs and ``transform``."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import field, replace
from typing import Any, ClassVar, Literal, Self, get_args

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from eigenlens import constants
from eigenlens.errors import DataError, TooManyComponentsError
from eigenlens.numerics.arrays import Array, squared_lengths, unit_rows
from eigenlens.numerics.eigenproblem import Problem, count_for_share, fixed_signs, solve
from eigenlens.numerics.projection import Projection
from eigenlens.numerics.span import Span
from eigenlens.numerics.sparse_rows import Rows, column_means, column_units, in_units, is_sparse
from eigenlens.parameters import check_choice, check_count, check_number
from eigenlens.subspace.conventions import WithConventions, with_constructor
from eigenlens.subspace.folds import ENOUGH_ROWS, InnerFolds
from eigenlens.subspace.labels import encode_groups, encode_labels
from eigenlens.subspace.tuning import SHRINKAGES, Settings, Tuning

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

    def fit(
        self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Learn the directions from (n_samples, n_features), and labels if the method uses any.

        Rows with the same value in ``groups``, such as one recording's, share an inner fold.
        """
        rows = self._rows(X, ensure_min_samples=2)
        self.check_size(rows.shape[0])
        labels = np.zeros(rows.shape[0], int)
        if self.labels != "no":
            name, partial = type(self).__name__, self.labels == "some"
            self.classes_, labels = encode_labels(rows, y, name, partial)
        return self._fit(rows, labels, encode_groups(rows, groups))

    def _fit(self, rows: Rows, labels: Array, groups: Array) -> Self:
        span, (shrinkage, count) = self._settle(rows, labels, groups)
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
        if self.n_components is not None:
            check_components(self.n_components, most)
        return self._counts_up_to(most, span, y)

    def _counts_up_to(self, most: int, span: Span, y: Array) -> Sequence[int]:
        if self.n_components is not None:
            return [min(most, check_count("n_components", self.n_components))]
        return sorted({min(count, most) for count in self._default_counts(span, y)})

    def _most_components(self, span: Span, y: Array) -> int:
        return span.rank

    def _default_counts(self, span: Span, y: Array) -> Sequence[int]:
        if self.labels == "no":
            return [count_for_share(np.linalg.eigvalsh(span.total), VARIANCE_SHARE)]
        return [int(y.max())]

    def _settle(self, rows: Rows, y: Array, groups: Array) -> tuple[Span, Settings]:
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
        Whether to divide each column by its range first. "auto" does where the labels show,
        on inner folds, that it helps.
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

    def _settle(self, rows: Rows, y: Array, groups: Array) -> tuple[Span, Settings]:
        rescale = check_choice("rescale", self.rescale, get_args(Rescale))
        span = self._span(rows, y, self._known_units(rows))

        def folds(most: int) -> InnerFolds:
            return InnerFolds.of(rows, squared_lengths(span.points), y, groups).thinned(most)

        tuning = Tuning(self._problem, self._shrinkages(), counts=())
        if rescale == "auto" and self.labels != "no" and span.units is None:
            units = column_units(rows)[0]
            if self._rescaling_helps(tuning, span, units, folds(constants.RESCALING_ROWS)):
                span = self._span(rows, y, units)
        tuning = replace(tuning, counts=self._counts(span, y))
        settings = Settings(tuning.shrinkages[0], tuning.counts[0])
        if len(tuning.shrinkages) > 1 or len(tuning.counts) > 1:
            settings = tuning.best(span, folds(ENOUGH_ROWS))
        self.shrinkage_ = settings.shrinkage
        return span, settings

    def _shrinkages(self) -> Sequence[float]:
        if self.shrinkage != "auto":
            return [check_number('shrinkage, unless "auto",', self.shrinkage, 0, 1)]
        return [constants.DEFAULT_SHRINKAGE] if self.labels == "no" else SHRINKAGES

    def _known_units(self, rows: Rows) -> Array | None:
        """What to divide the columns by, where that needs no trial."""
        return column_units(rows)[0] if self.rescale == "always" else None

    def _rescaling_helps(self, tuning: Tuning, raw: Span, units: Array, folds: InnerFolds) -> bool:
        y = folds.labels
        try:
            rescaled = self._span(raw.X, y, units, folds.rows)
        except DataError:  # the sampled rows are all alike
            return False
        counts = self._counts_up_to(rescaled.rank, rescaled, y)
        return replace(tuning, counts=counts).favours(rescaled, raw, folds)

    def _span(self, X: Rows, y: Array, units: Array | None, rows: Array | None = None) -> Span:
        span = Span(X, units, rows)
        span.keep_leading(self._pca_count(y[span.rows]) or span.rank)
        return span

    def _pca_count(self, y: Array) -> int | None:
        if self.pca_size is None:
            return None
        if self.pca_size == "n-c":
            return max(1, len(y) - len(np.unique(y[y >= 0])))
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
        error = TooManyComponentsError(
            f"n_components={count} is too many: this data gives at most {most}"
        )
        error.most = most
        raise error
    return count
