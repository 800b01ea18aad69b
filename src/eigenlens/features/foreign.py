"""Someone else's transformer as a descriptor."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenlens.errors import PhotoError
from eigenlens.features.extractor import Description, Extractor
from eigenlens.imaging.photo import photo_digest


@dataclass
class ForeignExtractor(Extractor):
    """The transformer gets the photos as they came, and its rows are their identity."""

    transformer: Any
    can_be_saved = False

    def photos_in(self, given: Any) -> Any:
        """To a transformer a matrix is rows, though it could be one grey photo."""
        return list(given) if isinstance(given, np.ndarray) and given.ndim == 2 else given

    def describe(self, photos: Sequence[Any]) -> list[Description]:
        if not photos:
            return []
        rows = np.asarray(self.transformer.transform(list(photos)), np.float32)
        if rows.ndim != 2 or len(rows) != len(photos) or not np.isfinite(rows).all():
            raise PhotoError(
                "features.transform must return one row of finite numbers for each photo"
            )
        return [Description(row, digest=photo_digest(row)) for row in rows]
