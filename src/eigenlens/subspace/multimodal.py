"""Methods for classes that have several modes, and so need more directions than LDA gives."""

from collections.abc import Sequence

from eigenlens.numerics.arrays import Array
from eigenlens.numerics.span import Span
from eigenlens.subspace.base import RatioMethod

_DIRECTION_LADDER = (8, 12, 16, 24, 32, 48, 64)


class MultimodalMethod(RatioMethod):
    """A supervised method that chooses its number of directions, from c - 1 upwards."""

    labels = "yes"

    def _default_counts(self, span: Span, y: Array) -> Sequence[int]:
        fewest = int(y.max())
        return [fewest, *(count for count in _DIRECTION_LADDER if count > fewest)]
