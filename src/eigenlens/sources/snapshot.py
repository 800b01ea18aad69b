"""A photo as it was at one instant, so that its digest and its pixels are of the same bytes."""

import os

from eigenlens.errors import PhotoError
from eigenlens.numerics.arrays import Array
from eigenlens.sources.photo import Fit, Photo, photo_bytes, photo_digest, read_photo

_MOST_HELD = 64_000_000  # a larger file stays on disk, and is hashed again after each reading


class Snapshot:
    def __init__(self, photo: Photo) -> None:
        if isinstance(photo, str | os.PathLike):
            content = photo_bytes(photo, _MOST_HELD)
            photo = photo if content is None else content
        self._photo = photo
        self.digest = photo_digest(photo)

    def read(self, fit: Fit) -> tuple[Array, int]:
        """As ``read_photo``."""
        result = read_photo(self._photo, fit)
        if isinstance(self._photo, str | os.PathLike) and photo_digest(self._photo) != self.digest:
            raise PhotoError("it changed while it was being read; try again")
        return result
