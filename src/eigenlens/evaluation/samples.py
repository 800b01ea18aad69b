"""The rows of a comparison, from arrays, a matrix file or photos described once."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone

from eigenlens.errors import DataError
from eigenlens.features.describe import Runner, describe_readable
from eigenlens.features.extractor import Extractor
from eigenlens.features.pipelines import resolve_features
from eigenlens.numerics.arrays import UNLABELLED, Array
from eigenlens.numerics.sparse_rows import MOST_DENSE
from eigenlens.numerics.splits import merge_groups, row_identities
from eigenlens.recognition.groups import related_photos
from eigenlens.sources.collection import labelled_photos, listed_photos
from eigenlens.sources.entry import clean_label, label_key
from eigenlens.sources.matrices import read_rows
from eigenlens.store.copies import as_originals
from eigenlens.store.gallery import Gallery
from eigenlens.subspace.labels import encode_groups


@dataclass(frozen=True)
class Samples:
    X: Any  # dense, unless it is sparse and too large for that
    labels: list[str | None]
    groups: Array
    photos: list[Any] | None = None  # the source of each row
    extractor: Extractor | None = None
    skipped: int = 0
    preprocessing: Any = None
    columns: list[str] | None = None
    frame_type: Any = None  # pandas's or polars's, if the rows came as a data frame

    def as_given(self, rows: Any) -> Any:
        """Rows in the user's kind of data frame, for transformers that pick columns by name."""
        if self.frame_type is None or self.columns is None:
            return rows
        return self.frame_type(dict(zip(self.columns, rows.T, strict=True)))

    def rows_for(self, train: Array, y: Array) -> Array:
        """All rows, through whatever steps of ``features`` learn, fitted on the training rows."""
        if self.preprocessing is None:
            return self.X
        return np.asarray(clone(self.preprocessing).fit(self.X[train], y[train]).transform(self.X))

    def numbered(self) -> tuple[list[str], Array]:
        """The classes, with numbers in their natural order, and each row's place among them."""
        names = {label for label in self.labels if label is not None}
        classes = sorted(names, key=lambda name: name.zfill(20) if name.isdigit() else name)
        place = {name: number for number, name in enumerate(classes)}
        return classes, np.array([UNLABELLED if n is None else place[n] for n in self.labels])

    def followed_by(self, other: Samples) -> Samples:
        if other.X.shape[1] != self.X.shape[1]:
            raise DataError(
                f"one set has {self.X.shape[1]} columns, and another {other.X.shape[1]}"
            )
        X = other.X
        if self.columns and other.columns:
            if odd := sorted({*self.columns} ^ {*other.columns}):
                raise DataError(f"only one of the sets has the column {odd[0]}; name them alike")
            place = {name: number for number, name in enumerate(other.columns)}
            X = X[:, [place[name] for name in self.columns]]
        return replace(
            self,
            X=_stacked(self.X, X),
            labels=self.labels + other.labels,
            groups=np.append(self.groups, other.groups + self.groups.max() + 1),
            skipped=self.skipped + other.skipped,
            photos=self.photos + other.photos if self.photos and other.photos else None,
        )


def _stacked(first: Any, second: Any) -> Any:
    if sparse.issparse(first) or sparse.issparse(second):
        return sparse.vstack([sparse.csr_array(first), sparse.csr_array(second)], format="csr")
    return np.vstack([first, second])


def gather(
    data: Any, y: Any, groups: Any, features: Any, runner: Runner | None, labelled: bool = True
) -> Samples:
    if isinstance(data, str | os.PathLike):
        if stored := read_rows(Path(data)):
            X, y, stored_groups, columns = stored
            groups = stored_groups if groups is None else groups
            return replace(_from_rows(X, y if labelled else None, groups), columns=columns)
    elif _is_matrix(data):
        if labelled and y is None:
            raise DataError("give y, with a label for each row")
        samples = _from_rows(data if sparse.issparse(data) else np.asarray(data), y, groups)
        columns = list(getattr(data, "columns", ()))
        if len({name for name in columns if isinstance(name, str)}) == samples.X.shape[1]:
            return replace(samples, columns=columns, frame_type=type(data))
        return samples
    entries = labelled_photos(data, y, groups) if labelled else listed_photos(data)
    extractor, preprocessing = resolve_features(features)
    described = list(describe_readable(extractor, entries, runner))
    if not labelled:
        rows = np.array([description.descriptor for _, description in described])
        return replace(_from_rows(rows, None, None), photos=[e.photo for e, _ in described])
    described = as_originals(described, Gallery.empty())
    gallery = Gallery.empty().with_photos(described)
    gallery.check_named()
    photos = gallery.photos
    place = {digest: row for row, digest in enumerate(photos.digest)}
    kept = [(entry, place[found.digest]) for entry, found in described if found.digest in place]
    # Rows stay in the order given, copies too, because given splits refer to that order.
    order = np.array([row for _, row in kept])
    return Samples(
        photos.descriptor[order],
        [label_key(str(entry.label)) for entry, _ in kept],
        related_photos(photos)[order],
        [entry.photo for entry, _ in kept],
        extractor,
        len(entries) - len(kept),
        preprocessing,
    )


def _is_matrix(data: Any) -> bool:
    if hasattr(data, "shape"):
        return len(data.shape) == 2
    return (
        len(data) > 0 and not isinstance(data[0], bytearray | memoryview) and np.ndim(data[0]) == 1
    )


def _from_rows(X: Any, y: Any, groups: Any) -> Samples:
    try:
        X = X if X.dtype == np.float32 else X.astype(float)
    except (TypeError, ValueError) as error:
        raise DataError(f"X must hold only numbers ({error}); encode or drop the rest") from None
    if sparse.issparse(X):
        X = X.toarray() if np.prod(X.shape) <= MOST_DENSE else sparse.csr_array(X).sorted_indices()
    n_rows = X.shape[0]
    if not X.size or not np.isfinite(X.data if sparse.issparse(X) else X).all():
        raise DataError("X is empty, or holds NaN or infinity; remove or fill those rows")
    if y is not None and len(y) != n_rows:
        raise DataError(f"{n_rows} rows have {len(y)} labels; give one for each")
    labels: list[str | None] = [None] * n_rows
    if y is not None:
        cleaned = map(clean_label, y)
        labels = [f"{n:.15g}" if isinstance(n, float) else label_key(n) for n in cleaned]
    return Samples(X, labels, merge_groups([row_identities(X), encode_groups(X, groups)]))
