"""Turning a user's labels into class numbers."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_consistent_length, column_or_1d

from eigenlens.errors import DataError
from eigenlens.numerics.arrays import UNLABELLED, Array


def encode_labels(X: Array, y: Any, method: str, partial: bool) -> tuple[Array, Array]:
    """The classes, and each row's class number. With ``partial``, -1 or None is no label."""
    if y is None:
        raise DataError(f"{method} requires y to be passed, but the target y is None")
    y = column_or_1d(np.asarray(y), warn=True)
    check_consistent_length(X, y)
    if y.dtype.kind == "f" and not (np.isfinite(y) & (y == np.round(y))).all():
        raise DataError("y holds NaN, infinite or continuous values; labels must name classes")
    labelled = np.ones(len(y), bool)
    if partial:
        # NumPy turns the -1 in a list of names into text, so compare as text.
        labelled = ~np.isin(y.astype(str), ["-1", "-1.0", "None"])
    try:
        classes, numbers = np.unique(y[labelled], return_inverse=True)
    except TypeError:
        raise DataError("y holds missing labels, or mixes names with numbers") from None
    if len(classes) < 2:
        found = "1 class" if len(classes) else "no labelled row"
        raise DataError(f"{method} needs at least two classes, but y has {found}")
    labels = np.full(len(y), UNLABELLED)
    labels[labelled] = numbers
    return classes, labels
