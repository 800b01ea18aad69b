"""Thumbnails of a model's own photos, found in a folder by their content and never by name."""

import os
from contextlib import suppress
from pathlib import Path

from eigenlens.errors import DataError, PhotoError, warn
from eigenlens.sources.folders import photos_under
from eigenlens.sources.photo import photo_digest, thumbnail_jpeg
from eigenlens.store.gallery import Gallery


class Thumbnails:
    def __init__(self, gallery: Gallery, folder: Path) -> None:
        if not folder.is_dir():
            raise DataError(f"{folder}: not a folder; give the one that holds the training photos")
        self._folder = folder.resolve()
        photos = gallery.photos
        labelled = [row for row, y in enumerate(photos.y) if y >= 0]
        self._digests: dict[tuple[str | None, str], str | None] = {}
        for row in labelled:
            for key in ((str(gallery.label_of(row)), photos.name[row]), (None, photos.name[row])):
                # Where two photos share a name, showing none is better than the wrong one.
                self._digests[key] = None if key in self._digests else photos.digest[row]
        wanted, self._paths = set(photos.digest[labelled]), {}
        for path in filter(self._is_inside, photos_under(folder)):
            with suppress(PhotoError):
                if (digest := photo_digest(path)) in wanted:
                    self._paths[digest] = path
        if len(self._paths) < len(wanted):
            warn(f"{folder}: holds {len(self._paths):,} of the model's {len(wanted):,} photos")

    def jpeg(self, label: str | None, name: str) -> bytes | None:
        digest = self._digests.get((label, name))
        path = self._paths.get(digest or "")
        with suppress(PhotoError):
            # The file may have been replaced since the folder was read.
            if path and self._is_inside(path) and photo_digest(path) == digest:
                return thumbnail_jpeg(path, 400)
        return None

    def _is_inside(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self._folder)
