"""Labelled matrices in MATLAB and NumPy files, and given splits of their rows."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from eigenlens.errors import DataError, EigenlensError
from eigenlens.numerics.arrays import Array

MATRIX_SUFFIXES = {".mat", ".npz"}
_KEY_PAIRS = [("fea", "gnd"), ("X", "Y"), ("X", "y")]


def read_matrix(path: Path) -> tuple[Array, Array, Array | None]:
    """Rows, labels and, if the file has a ``groups`` array, groups."""
    with _opened(path) as arrays:
        pair = next((pair for pair in _KEY_PAIRS if all(key in arrays for key in pair)), None)
        if pair is None:
            has = ", ".join(key for key in arrays if not key.startswith("__")) or "none"
            raise DataError(
                f"{path}: lacks the keys fea and gnd, X and Y, or X and y (its keys: {has})"
            )
        X, y = arrays[pair[0]], _vector(path, pair[1], arrays[pair[1]])
        groups = _vector(path, "groups", arrays["groups"]) if "groups" in arrays else None
    X = X.toarray() if hasattr(X, "toarray") else X
    if X.ndim != 2 or X.dtype.kind not in "biuf":
        raise DataError(f"{path}: {pair[0]} is {X.dtype} {X.shape}; it must be a matrix of numbers")
    if len(X) != len(y):
        remedy = "it is transposed; " if X.shape[1] == len(y) else ""
        raise DataError(
            f"{path}: {pair[0]} is {X.shape[0]} x {X.shape[1]} but there are {len(y)} labels; "
            f"{remedy}save one row for each sample"
        )
    return X, y, groups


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


def _vector(path: Path, key: str, values: Array) -> Array:
    if values.size != max(values.shape, default=0):
        raise DataError(f"{path}: {key} has shape {values.shape}; save one value for each sample")
    if values.dtype == object:  # a MATLAB cell array of names
        return np.array([np.ravel(cell)[0] for cell in values.ravel()])
    return values.ravel()


@contextmanager
def _opened(path: Path) -> Iterator[Mapping[str, Any]]:
    from scipy.io import loadmat

    if not path.is_file():
        raise DataError(f"{path}: no such file; check the path")
    try:
        with path.open("rb") as file:
            yield loadmat(file) if path.suffix.lower() == ".mat" else np.load(file)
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
