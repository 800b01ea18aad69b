"""Telling from the rows whether their columns come in different units."""

from collections.abc import Sequence

import numpy as np

from eigenlens.numerics.arrays import Array
from eigenlens.numerics.sparse_rows import Rows, is_sparse

# How many times the widest column's range exceeds the median one's.
_WORTH_VALIDATING = 10
_DOMINANT = 30
# From about here, the narrow columns' squares are lost in the rounding of the widest one's.
_DROWNING = 1e5
# With fewer rows, a column in like units can be dominant by chance.
_ENOUGH_ROWS = 5


def column_units(X: Rows) -> tuple[Array, Array]:
    """What to divide each column by to put all in like units, and which columns vary.

    It is the range, because a standard deviation would blow up columns that are rarely set.
    """
    ends = X.min(axis=0), X.max(axis=0)
    low, high = ((end.toarray() if is_sparse(X) else end).astype(float) for end in ends)
    ranges, sizes = high - low, np.maximum(high, -low)
    varying = ranges > 4 * np.finfo(X.dtype).eps * sizes
    return np.where(varying, ranges, np.where(sizes > 0, sizes, 1)), varying


def candidate_units(X: Rows, can_validate: bool) -> Sequence[Array | None]:
    """The divisors worth trying, where None leaves the columns as they are."""
    units, varying = column_units(X)
    ranges = units[varying]
    if not len(ranges):
        return [None]
    # Among few rows, some column's range is tiny by chance.
    narrow = ranges.min() if X.shape[0] > len(ranges) else np.median(ranges)
    if ranges.max() > _DROWNING * narrow:
        return [units]
    if X.shape[0] < _ENOUGH_ROWS:
        return [None]
    dominance = ranges.max() / np.median(ranges)
    if can_validate:
        return [None, units] if dominance > _WORTH_VALIDATING else [None]
    return [units if dominance > _DOMINANT else None]
