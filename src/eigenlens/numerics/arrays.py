"""Small array operations that several modules share."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]

UNLABELLED = -1
BLOCK_ELEMENTS = 4_000_000
FEW_ROWS = 16
_ONE_THREAD_UP_TO = 2**18  # multiplications in a product, in OpenBLAS


def blocks(n_rows: int, row_size: int, elements: int = BLOCK_ELEMENTS) -> Iterator[slice]:
    """Cut rows into slices, so that work on one slice holds about ``elements`` numbers."""
    step = max(1, elements // max(1, row_size))
    for start in range(0, n_rows, step):
        yield slice(start, min(start + step, n_rows))


def product(rows: Array, matrix: Array) -> Array:
    """rows @ matrix, where ``FEW_ROWS`` or fewer wake none of BLAS's threads.

    Those spin long after a call, on the cores that are describing other photos.
    """
    if len(rows) > FEW_ROWS or not 0 < matrix.size <= BLOCK_ELEMENTS:
        return rows @ matrix
    if len(rows) <= 1:
        return np.einsum("ij,jk->ik", rows, matrix)
    strips = blocks(matrix.shape[1], rows.size, _ONE_THREAD_UP_TO)
    return np.hstack([rows @ matrix[:, strip] for strip in strips])


def squared_lengths(rows: Array) -> Array:
    return np.einsum("...i,...i->...", rows, rows)


def unit_rows(rows: Array) -> Array:
    """Scale each row to length one; a row of zeros stays as it is."""
    lengths = np.sqrt(squared_lengths(rows))[..., None]
    return rows / np.where(lengths > 0, lengths, 1)


def squared_distances(first: Array, second: Array) -> Array:
    distances = product(first, second.T)
    distances *= -2
    distances += squared_lengths(first)[:, None]
    distances += squared_lengths(second)
    return np.maximum(distances, 0, out=distances)


def class_members(labels: Array) -> list[Array]:
    """The row numbers of each distinct label, in the labels' sorted order."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(labels[order][1:] != labels[order][:-1]) + 1)


def smallest(values: Array, k: int) -> Array:
    """The columns of each row's ``k`` smallest values, smallest first."""
    if k == 1:
        return values.argmin(axis=1)[:, None]
    if k >= values.shape[1]:
        return np.argsort(values, axis=1, kind="stable")
    columns = np.argpartition(values, k - 1, axis=1)[:, :k]
    order = np.argsort(np.take_along_axis(values, columns, 1), axis=1, kind="stable")
    return np.take_along_axis(columns, order, 1)


def spread_sample(order: Array, size: int) -> Array:
    """At most ``size`` entries of ``order``, evenly spaced."""
    if len(order) <= size:
        return order
    return order[np.linspace(0, len(order) - 1, size).round().astype(int)]
