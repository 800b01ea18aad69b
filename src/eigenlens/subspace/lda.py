"""Linear discriminant analysis."""

from typing import Self

import numpy as np
from sklearn.base import clone

from eigenlens.numerics.arrays import Array
from eigenlens.numerics.eigenproblem import Problem
from eigenlens.numerics.scatter import class_scatters
from eigenlens.numerics.span import Span
from eigenlens.numerics.sparse_rows import (
    MOST_DENSE,
    Rows,
    column_means,
    column_units,
    in_units,
    is_sparse,
)
from eigenlens.subspace.base import RatioMethod, check_components
from eigenlens.subspace.folds import ENOUGH_ROWS, InnerFolds
from eigenlens.subspace.spectral_regression import discriminants


class LDA(RatioMethod):
    """Maximise between-class over within-class scatter: Sb p = lambda Sw p.

    Parameters
    ----------
    n_components : int or None
        At most, and by default, one fewer than the classes.
    shrinkage : float or "auto"
        0 is Fisher's method, which needs many more rows than columns.
    rescale, direction_scale, pca_size
        See ``RatioMethod``.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from eigenlens import LDA
    >>> LDA().fit_transform(*load_iris(return_X_y=True)).shape
    (150, 2)
    """

    labels = "yes"

    def _problem(self, span: Span, y: Array) -> Problem:
        return Problem(*class_scatters(span, y))

    def _most_components(self, span: Span, y: Array) -> int:
        return min(span.rank, int(y.max()))

    @property
    def _is_plain(self) -> bool:
        """Whether it solves LDA's own problem, on all the columns, and not a subclass's."""
        return type(self)._problem is LDA._problem and self.pca_size is None

    def _known_units(self, rows: Rows) -> Array | None:
        unitless = self._is_plain and self.shrinkage == 0 and not self._unit_directions
        if unitless and self.rescale == "auto":
            # Fisher's directions are the same in any units, so rescaling only saves digits. It
            # must not blow up a column that may be the rounding of the others.
            units, varying = column_units(rows)
            rounding = 1e3 * np.finfo(rows.dtype).eps * units[varying].max(initial=0)
            if (units[varying] > rounding).all():
                return units
        return super()._known_units(rows)

    def _fit(self, rows: Rows, labels: Array, groups: Array) -> Self:
        if self._is_plain and is_sparse(rows) and rows.shape[0] * min(rows.shape) > MOST_DENSE:
            return self._fit_by_regression(rows, labels, groups)
        return super()._fit(rows, labels, groups)

    def _fit_by_regression(self, rows: Rows, labels: Array, groups: Array) -> Self:
        folds = InnerFolds.of(rows, (rows * rows).sum(axis=1), labels, groups)
        sample = folds.thinned(ENOUGH_ROWS).rows
        sampled_labels = np.unique(labels[sample], return_inverse=True)[1]
        pilot = clone(self).set_params(n_components=None)
        span, settings = pilot._settle(rows[sample], sampled_labels, groups[sample])
        self.shrinkage_ = settings.shrinkage
        self.units_ = None if span.units is None else column_units(rows)[0]
        values, directions = discriminants(in_units(rows, self.units_), labels, self.shrinkage_)
        count = len(values)
        if self.n_components is not None:
            count = check_components(self.n_components, count)
        components = in_units(np.sqrt(len(labels)) * directions[:, :count].T, self.units_)
        return self._store(values[:count], components, column_means(rows), rows)
