"""Rows that may be a SciPy sparse matrix, and how far they may be made dense."""

from typing import Any

import numpy as np

from eigenlens.errors import DataError
from eigenlens.numerics.arrays import Array

type Rows = Any  # an array, or a sparse matrix in CSR form

MOST_DENSE = 50_000_000


def is_sparse(X: Rows) -> bool:
    return not isinstance(X, np.ndarray)  # so that applying a saved model need not load SciPy


def dense(X: Rows) -> Array:
    if not is_sparse(X):
        return X
    check_room(*X.shape)
    return X.toarray()


def check_room(height: int, width: int) -> None:
    """Refuse, before any work, a dense matrix that sparse input was meant to avoid."""
    if height * width > MOST_DENSE:
        raise DataError(
            f"this sparse X would need dense matrices of {height:,} x {width:,}, and the limit is "
            f"{MOST_DENSE:,} numbers; fit on a sample, use LDA without pca_size, reduce X with "
            "scikit-learn's TruncatedSVD first, or pass X.toarray() if it fits in memory"
        )


def column_units(X: Rows) -> tuple[Array, Array]:
    """What to divide each column by to put all in like units, and which columns vary.

    It is the range, because a standard deviation would blow up columns that are rarely set.
    """
    ends = X.min(axis=0), X.max(axis=0)
    low, high = ((end.toarray() if is_sparse(X) else end).astype(float) for end in ends)
    ranges, sizes = high - low, np.maximum(high, -low)
    varying = ranges > 4 * np.finfo(X.dtype).eps * sizes
    return np.where(varying, ranges, np.where(sizes > 0, sizes, 1)), varying


def in_units(X: Rows, units: Array | None) -> Rows:
    """Each column divided by its unit."""
    if units is None:
        return X
    return (X.multiply(1 / units).tocsr() if is_sparse(X) else X / units).astype(
        X.dtype, copy=False
    )


def column_means(X: Rows) -> Array:
    if is_sparse(X):
        return np.ones(X.shape[0]) @ X / X.shape[0]
    return X.mean(axis=0, dtype=np.float64)
