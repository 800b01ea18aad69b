"""Labelled matrices in MATLAB and NumPy files, and given splits of their rows."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from eigenlens.errors import DataError, EigenlensError
from eigenlens.numerics.arrays import Array
from eigenlens.sources.feature_table import read_feature_table

MATRIX_SUFFIXES = {".mat", ".npz"}
_ROW_KEYS, _LABEL_KEYS = {"fea", "x"}, {"gnd", "y"}  # which win where other arrays would fit too


def read_rows(path: Path) -> tuple[Any, Array, Array | None, list[str] | None] | None:
    """As ``read_matrix`` or a CSV of features, with any column names. None for a list of photos."""
    if path.suffix.lower() in MATRIX_SUFFIXES:
        return *read_matrix(path), None
    return (
        read_feature_table(path)
        if path.suffix.lower() in (".csv", ".tsv") and path.is_file()
        else None
    )


def read_matrix(path: Path) -> tuple[Any, Array, Array | None]:
    """Rows (sparse if the file's are), labels and, if the file has a ``groups`` array, groups."""
    with _opened(path) as stored:
        arrays = {key: stored[key] for key in stored if not key.startswith("__")}
    groups = _vector(arrays.pop("groups")) if "groups" in arrays else None
    matrices = _preferred({k: a for k, a in arrays.items() if _is_numeric_matrix(a)}, _ROW_KEYS)
    labellings = {key: y for key, a in arrays.items() if (y := _labels(a)) is not None}
    readings = [
        (rows_key, labels_key, X if X.shape[0] == len(y) else X.T, y)
        for rows_key, X in matrices.items()
        for labels_key, y in _preferred(labellings, _LABEL_KEYS).items()
        if rows_key != labels_key and len(y) in X.shape
        if min(X.shape) > 1 or rows_key.lower() in _ROW_KEYS
    ]
    if len(readings) == 1:
        return *readings[0][2:], groups
    held = ", ".join(f"{key} {array.shape}" for key, array in arrays.items()) or "nothing"
    cause = "no matrix has a row or a column for each label"
    if readings:
        cause = "it could mean " + " or ".join(f"{X} with {y}" for X, y, *_ in readings[:4])
    raise DataError(f"{path}: {cause} (it holds {held}); save the rows as X and their labels as y")


def _preferred(arrays: dict[str, Any], keys: set[str]) -> dict[str, Any]:
    return {key: array for key, array in arrays.items() if key.lower() in keys} or arrays


def _is_numeric_matrix(array: Any) -> bool:
    return bool(array.ndim == 2 and array.dtype.kind in "biuf")


def _labels(array: Any) -> Array | None:
    """A vector as it is, or the place of each sample's one in a one-hot matrix."""
    if array.ndim <= 1 or (array.ndim == 2 and 1 in array.shape):
        return _vector(array) if max(array.shape, default=0) > 1 else None
    if _is_numeric_matrix(array) and array.min() == 0 and array.max() == 1:
        for one_hot in (array, array.T):
            samples, classes = one_hot.nonzero()
            if np.array_equal(np.sort(samples), np.arange(one_hot.shape[0])):
                return classes[np.argsort(samples)]
    return None


def _vector(array: Any) -> Array:
    values = array.toarray() if hasattr(array, "toarray") else array
    if values.dtype == object:  # a MATLAB cell array of names
        return np.array([next(iter(np.ravel(cell)), "") for cell in values.ravel()], object)
    return values.ravel()


def read_splits(spec: str) -> Array:
    """Training row numbers, one split a row, from ``FILE.npz`` or ``FILE.npz:KEY``."""
    name, _, key = (spec, "", "") if spec.lower().endswith(".npz") else spec.rpartition(":")
    with _opened(Path(name or spec)) as arrays:
        keys = [each for each in arrays if not each.startswith("__")]
        if not key and len(keys) == 1:
            key = keys[0]
        if key not in keys:
            raise DataError(f"{spec}: give FILE:KEY, with a key from {', '.join(sorted(keys))}")
        return np.atleast_2d(arrays[key])


@contextmanager
def _opened(path: Path) -> Iterator[Mapping[str, Any]]:
    from scipy.io import loadmat

    if not path.is_file():
        raise DataError(f"{path}: no such file; check the path")
    try:
        with path.open("rb") as file:
            yield loadmat(file, spmatrix=False) if path.suffix.lower() == ".mat" else np.load(file)
    except EigenlensError:
        raise
    except NotImplementedError:
        raise DataError(
            f"{path}: a MATLAB v7.3 file; save it again with save(..., '-v7')"
        ) from None
    except Exception as error:  # both readers raise many types on damaged files
        raise DataError(
            f"{path}: cannot be read as {path.suffix} ({error}); save plain arrays"
        ) from None
