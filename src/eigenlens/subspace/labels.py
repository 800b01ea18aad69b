"""Turning a user's labels and groups into numbers."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_consistent_length, column_or_1d, has_fit_parameter

from eigenlens.errors import DataError
from eigenlens.numerics.arrays import UNLABELLED, Array
from eigenlens.numerics.sparse_rows import Rows


def missing_labels(y: Array) -> Array:
    """Where y holds NaN, None or pd.NA. In a list of names, NumPy has turned NaN into text."""
    if y.dtype.kind == "O":
        return np.array([label is None or str(label) in ("nan", "<NA>", "NaT") for label in y])
    return y == "nan" if y.dtype.kind == "U" else y != y


def encode_labels(X: Rows, y: Any, method: str, partial: bool) -> tuple[Array, Array]:
    """The classes, and each row's class number. With ``partial``, -1 or a gap is no label."""
    if y is None:
        raise DataError(f"{method} requires y to be passed, but the target y is None")
    y = column_or_1d(np.asarray(y), warn=True)
    check_consistent_length(X, y)
    labelled = ~missing_labels(y)
    if partial:
        # NumPy turns the -1 in a list of names into text, so compare as text.
        labelled &= ~np.isin(y.astype(str), ["-1", "-1.0", "None"])
    elif not labelled.all():
        raise DataError(
            f"y has a missing label (NaN, None or NA) at row {labelled.argmin()}, and {method} "
            "needs one for every row; drop those rows, or use SDA"
        )
    if y.dtype.kind == "f" and not (np.isfinite(y) & (y == np.round(y)))[labelled].all():
        raise DataError("y holds infinite or continuous values; labels must name classes")
    try:
        classes, numbers = np.unique(y[labelled], return_inverse=True)
    except TypeError:
        raise DataError("y mixes names with numbers") from None
    if len(classes) < 2:
        found = "1 class" if len(classes) else "no labelled row"
        raise DataError(f"{method} needs at least two classes, but y has {found}")
    labels = np.full(len(y), UNLABELLED)
    labels[labelled] = numbers
    return classes, labels


def encode_groups(X: Rows, groups: Any) -> Array:
    """A number for each row's group. A row with a missing or empty one is alone in its own."""
    alone = np.arange(X.shape[0])
    if groups is None:
        return alone
    groups = np.asarray(groups)
    if groups.shape != alone.shape:
        raise DataError(f"{len(alone)} rows have {groups.size} groups; give one for each")
    names = groups.astype(str)
    _, first, which = np.unique(names, return_index=True, return_inverse=True)
    return np.where(missing_labels(groups) | (names == ""), alone, first[which])


def fit_with_groups(estimator: Any, X: Any, y: Any, groups: Any) -> Any:
    """Fit anyone's estimator, with the groups if it takes them."""
    if has_fit_parameter(estimator, "groups"):
        return estimator.fit(X, y, groups=groups)
    return estimator.fit(X, y)
