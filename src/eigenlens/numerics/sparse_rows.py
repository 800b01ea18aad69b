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
