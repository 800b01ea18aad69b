"""Linear discriminant analysis."""

from eigenlens.numerics.arrays import Array
from eigenlens.numerics.eigenproblem import Problem
from eigenlens.numerics.scatter import class_scatters
from eigenlens.numerics.span import Span
from eigenlens.subspace.base import RatioMethod


class LDA(RatioMethod):
    """Maximise between-class over within-class scatter: Sb p = lambda Sw p.

    Parameters
    ----------
    n_components : int or None
        At most, and by default, one fewer than the classes.
    shrinkage : float or "auto"
        0 is Fisher's method, which needs many more rows than columns.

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
