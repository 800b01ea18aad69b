"""Describing photos with someone else's transformer."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from eigenlens.errors import PhotoError
from eigenlens.features.extractor import Description
from eigenlens.sources.entry import Entry
from eigenlens.sources.photo import photo_digest


def described_by(transformer: Any, entries: Sequence[Entry]) -> Iterator[Description]:
    """It gets the photos as they came, and its rows are their identity."""
    if not entries:
        return
    rows = np.asarray(transformer.transform([entry.photo for entry in entries]), np.float32)
    if rows.ndim != 2 or len(rows) != len(entries) or not np.isfinite(rows).all():
        raise PhotoError("features.transform must return one row of finite numbers for each photo")
    for row in rows:
        yield Description(row, digest=photo_digest(row))
