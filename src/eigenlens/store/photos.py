"""A model's photos, as named columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

import numpy as np

from eigenlens.features.extractor import Description
from eigenlens.numerics.arrays import Array

STRANGER = -2
NOWHERE = np.nan, np.nan
PATCH_COLUMNS = "patches", "attention", "grid"


def column(dtype: Any, bulky: bool = False) -> Any:
    """A column's type in the file. A ``bulky`` one may stay there until its rows are needed."""
    return field(metadata={"dtype": dtype, "bulky": bulky})


@dataclass(frozen=True, eq=False)
class Photos:
    """Row i of each column belongs to photo i. This class is the one list of the columns."""

    digest: Array = column(object)  # SHA-256 of the file
    name: Array = column(object)
    group: Array = column(object)  # the user's, or ""
    clip: Array = column(object)  # for a frame, the digest of its clip; otherwise ""
    y: Array = column(np.int64)  # a row of the buildings, UNLABELLED or STRANGER
    capture_slot: Array = column(np.int64)
    fingerprint: Array = column(np.uint8)  # zeros for a photo from before format 3
    position: Array = column(np.float64)  # lat and lon, or NOWHERE
    descriptor: Array = column(np.float32)
    parts: Array = column(np.float16, bulky=True)
    patches: Array = column(np.int8, bulky=True)
    attention: Array = column(np.float16, bulky=True)
    grid: Array = column(np.int64)

    @classmethod
    def from_rows(cls, rows: Sequence[Mapping[str, Any]]) -> Self:
        return cls(
            **{
                c.name: np.array([row[c.name] for row in rows], c.metadata["dtype"])
                for c in COLUMNS
            }
        )

    def __len__(self) -> int:
        return len(self.digest)

    @property
    def has_patches(self) -> bool:
        """All the photos have them, or none does."""
        return self.patches.size > 0

    @property
    def placed(self) -> Array:
        """Whether each photo has a position."""
        return np.isfinite(self.position.reshape(-1, 2)[:, 0])

    def description(self, row: int) -> Description:
        return Description(**{name: getattr(self, name)[row] for name in _DESCRIBED})

    def take(self, rows: Array) -> Self:
        if np.array_equal(rows, np.arange(len(self))):
            return self
        return type(self)(**{c.name: getattr(self, c.name)[rows] for c in COLUMNS})

    def in_memory(self) -> Self:
        """The same photos, with no column mapped from a file."""
        mapped = {k: v.copy() for k, v in vars(self).items() if isinstance(v.base, np.memmap)}
        return replace(self, **mapped) if mapped else self

    def merged(self, other: Self) -> Self:
        """Both sets of photos in order of digest, with each array written once."""
        if not len(self) or not len(other):
            return (only := self if len(self) else other).take(np.argsort(only.digest))
        if other.has_patches and not self.has_patches:
            other = replace(other, **blank_columns(PATCH_COLUMNS, len(other)))
        places = np.argsort(np.argsort(np.append(self.digest, other.digest)))
        columns = {}
        for each in COLUMNS:
            ours, theirs = getattr(self, each.name), getattr(other, each.name)
            joined = columns[each.name] = np.empty((len(places), *ours.shape[1:]), ours.dtype)
            joined[places[: len(self)]], joined[places[len(self) :]] = ours, theirs
        return type(self)(**columns)


COLUMNS = fields(Photos)
_DESCRIBED = {each.name for each in COLUMNS} & {each.name for each in fields(Description)}


def blank_columns(names: Sequence[str], n_photos: int) -> dict[str, Array]:
    empty = {name: getattr(Description(np.empty(0)), name) for name in names}
    return {name: np.zeros((n_photos, *a.shape), a.dtype) for name, a in empty.items()}
