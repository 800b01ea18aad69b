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
from eigenlens.features.pipelines import resolve_features
from eigenlens.numerics.arrays import UNLABELLED, Array
from eigenlens.numerics.splits import merge_groups, row_identities
from eigenlens.recognition.groups import related_photos
from eigenlens.sources.collection import labelled_photos, listed_photos
from eigenlens.sources.entry import clean_label, label_key
from eigenlens.sources.matrices import read_rows
from eigenlens.store.copies import as_originals
from eigenlens.store.gallery import Gallery

_MOST_DENSE = 50_000_000  # numbers


@dataclass(frozen=True)
class Samples:
    X: Any  # dense, unless it is sparse and too large for that
    labels: list[str | None]
    groups: Array
    photos: list[Any] | None = None  # the source of each row
    features: str | None = None
    skipped: int = 0
    preprocessing: Any = None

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
        return replace(
            self,
            X=_stacked(self.X, other.X),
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
            X, y, stored_groups = stored
            return _from_rows(
                X, y if labelled else None, stored_groups if groups is None else groups
            )
    elif _is_matrix(data):
        if labelled and y is None:
            raise DataError("give y, with a label for each row")
        return _from_rows(data if sparse.issparse(data) else np.asarray(data), y, groups)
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
        extractor.name,
        len(entries) - len(kept),
        preprocessing,
    )


def _is_matrix(data: Any) -> bool:
    if hasattr(data, "ndim"):
        return bool(data.ndim == 2)
    return (
        len(data) > 0 and not isinstance(data[0], bytearray | memoryview) and np.ndim(data[0]) == 1
    )


def _from_rows(X: Any, y: Any, groups: Any) -> Samples:
    X = X if X.dtype == np.float32 else X.astype(float)
    if sparse.issparse(X):
        X = X.toarray() if np.prod(X.shape) <= _MOST_DENSE else sparse.csr_array(X).sorted_indices()
    n_rows = X.shape[0]
    if not X.size or not np.isfinite(X.data if sparse.issparse(X) else X).all():
        raise DataError("X is empty, or holds NaN or infinity; remove or fill those rows")
    for name, values in (("labels", y), ("groups", groups)):
        if values is not None and len(values) != n_rows:
            raise DataError(f"{n_rows} rows have {len(values)} {name}; give one for each")
    keys = [row_identities(X)]
    if groups is not None:
        keys.append(np.unique(np.asarray(groups, str), return_inverse=True)[1])
    labels: list[str | None] = [None] * n_rows
    if y is not None:
        cleaned = map(clean_label, y)
        labels = [f"{n:.15g}" if isinstance(n, float) else label_key(n) for n in cleaned]
    return Samples(X, labels, merge_groups(keys))
