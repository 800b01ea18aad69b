"""A photo as it was at one instant, so that its digest and its pixels are of the same bytes."""

import os

from eigenlens.errors import PhotoError
from eigenlens.imaging.appearance import resized
from eigenlens.imaging.box import Box
from eigenlens.imaging.photo import Fit, Photo, photo_bytes, photo_digest, read_photo
from eigenlens.numerics.arrays import Array

_MOST_HELD = 64_000_000  # a larger file stays on disk, and is hashed again after each reading


class Snapshot:
    def __init__(self, photo: Photo) -> None:
        if isinstance(photo, str | os.PathLike):
            content = photo_bytes(photo, _MOST_HELD)
            photo = photo if content is None else content
        self._photo = photo
        self.digest = photo_digest(photo)
        self.n_bytes = len(photo) if isinstance(photo, bytes) else _MOST_HELD
        self.n_pixels = 0  # known once it has been read

    def read(self, fit: Fit) -> tuple[Array, int]:
        """As ``read_photo``."""

        def noting_size(width: int, height: int) -> tuple[int, int]:
            self.n_pixels = width * height
            return fit(width, height)

        result = read_photo(self._photo, noting_size)
        if isinstance(self._photo, str | os.PathLike) and photo_digest(self._photo) != self.digest:
            raise PhotoError("it changed while it was being read; try again")
        return result

    def read_box(self, box: Box, fit: Fit) -> tuple[Array, int]:
        """Part of the picture, decoded again at whatever detail that part needs."""

        def enough(width: int, height: int) -> tuple[int, int]:
            wanted = fit(width, height)
            scale = min(1, 1.5 * (wanted[0] * wanted[1] / (width * height * box.area)) ** 0.5)
            return max(1, round(scale * width)), max(1, round(scale * height))

        pixels, slot = self.read(enough)
        height, width = pixels.shape[:2]
        left, top = (
            min(round(box.left * width), width - 1),
            min(round(box.top * height), height - 1),
        )
        right, bottom = (
            max(round(box.right * width), left + 1),
            max(round(box.bottom * height), top + 1),
        )
        return resized(pixels[top:bottom, left:right], fit(right - left, bottom - top)), slot
