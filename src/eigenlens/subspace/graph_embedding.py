"""The linear embedding of a user's own graphs."""

from collections.abc import Callable
from dataclasses import field
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils.validation import check_array

from eigenlens.errors import DataError, ParameterError
from eigenlens.numerics.arrays import Array
from eigenlens.numerics.eigenproblem import Problem
from eigenlens.numerics.scatter import degree_scatter, graph_scatter
from eigenlens.numerics.span import Span
from eigenlens.numerics.sparse_rows import Rows
from eigenlens.parameters import check_choice
from eigenlens.subspace.base import RatioMethod
from eigenlens.subspace.conventions import with_constructor

type Weights = ArrayLike | sparse.sparray | sparse.spmatrix
type Graph = Weights | Callable[[Any, Array], Weights]


@with_constructor
class GraphEmbedding(RatioMethod):
    """Keep one graph's edges short and another's long: S(penalty) p = lambda S(intrinsic) p.

    This is the linear graph embedding of Yan et al. (2007), with S(W) = X'(D - W)X. A graph is
    a square matrix of weights, dense or sparse, of which (W + W') / 2 is used.

    Parameters
    ----------
    intrinsic : matrix, or function of (X, y) that returns one
        A function gets rows in the columns given to ``fit``, and their classes numbered from 0.
        It is called afresh for each inner fold. A matrix covers the rows given to ``fit``, and
        each inner fold takes its own rows and columns from it.
    penalty : the same, or None
        Its weights may be negative. None puts X'DX of the intrinsic graph in its place, as in LPP.
    n_components : int or None
        By default one fewer than the classes, or without labels as many as PCA needs for 95% of
        the variance.
    labels : "yes", "no" or "some"
        With "no", y is ignored and a function gets zeros. With "some", -1 is no label.
    shrinkage, rescale, direction_scale, pca_size : see ``RatioMethod``

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from eigenlens import GraphEmbedding
    >>> X, y = load_iris(return_X_y=True)
    >>> GraphEmbedding(lambda X, y: y[:, None] == y).fit_transform(X, y).shape
    (150, 2)
    """

    intrinsic: Graph = field(kw_only=False)
    penalty: Graph | None = field(default=None, kw_only=False)
    n_components: int | None = None
    labels: Literal["yes", "no", "some"] = "yes"  # type: ignore[misc]  # elsewhere a ClassVar

    def fit(
        self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Learn the directions from (n_samples, n_features), and labels unless ``labels="no"``."""
        check_choice("labels", self.labels, ["yes", "no", "some"])
        return super().fit(X, y, groups)

    def _fit(self, rows: Rows, labels: Array, groups: Array) -> Self:
        for name, graph in [("intrinsic", self.intrinsic), ("penalty", self.penalty)]:
            if graph is not None and not callable(graph):
                _check_size(name, _weights(name, graph), len(labels))
        return super()._fit(rows, labels, groups)

    def _problem(self, span: Span, y: Array) -> Problem:
        X, intrinsic = span.points, self._graph("intrinsic", span, y)
        if (intrinsic.data < 0).any():
            raise ParameterError("intrinsic has negative weights; put what repels into penalty")
        if self.penalty is None:
            return Problem(degree_scatter(X, intrinsic), graph_scatter(X, intrinsic))
        penalty = self._graph("penalty", span, y)
        return Problem(graph_scatter(X, penalty), graph_scatter(X, intrinsic))

    def _graph(self, name: str, span: Span, y: Array) -> sparse.csr_array:
        """The named graph on the span's rows."""
        graph = getattr(self, name)
        if callable(graph):
            weights = _weights(name, graph(span.X, y.copy()))
            _check_size(name, weights, len(y))
        else:
            weights = _weights(name, graph)[span.rows][:, span.rows]
        return sparse.csr_array((weights + weights.T) / 2)


def _weights(name: str, graph: Any) -> sparse.csr_array:
    try:
        return sparse.csr_array(check_array(graph, accept_sparse="csr", dtype=np.float64))
    except (TypeError, ValueError) as error:
        raise ParameterError(
            f"{name} must be a square matrix of finite weights, or a function of (X, y) that "
            "returns one"
        ) from error


def _check_size(name: str, weights: sparse.csr_array, n_rows: int) -> None:
    if weights.shape != (n_rows, n_rows):
        raise DataError(
            f"{name} is {weights.shape[0]:,} x {weights.shape[1]:,}, but there are {n_rows:,} "
            "rows; where the rows are split, as in a comparison, build it in a function of (X, y)"
        )
