"""The maximum margin criterion."""

from eigenlens.numerics.arrays import Array
from eigenlens.numerics.eigenproblem import Problem
from eigenlens.numerics.scatter import class_scatters
from eigenlens.numerics.span import Span
from eigenlens.subspace.base import SubspaceMethod


class MMC(SubspaceMethod):
    """Maximise p'(Sb - Sw)p over orthonormal directions, which needs no inverse.

    Parameters
    ----------
    n_components : int or None
        By default, one fewer than the classes.
    """

    labels = "yes"

    def _problem(self, span: Span, y: Array) -> Problem:
        between, within = class_scatters(span, y)
        return Problem(between.dense() - within)
