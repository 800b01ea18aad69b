"""Thumbnails of a model's own photos, found in folders by their content and never by name."""

import os
from collections import defaultdict
from contextlib import suppress
from copy import copy
from pathlib import Path
from threading import Lock
from typing import Self

from eigenlens.errors import DataError, PhotoError, warn
from eigenlens.files import Stamp, file_stamp
from eigenlens.imaging.photo import photo_digest, thumbnail_jpeg
from eigenlens.sources.folders import photos_under
from eigenlens.store.gallery import Gallery


class Thumbnails:
    def __init__(self, gallery: Gallery, *folders: Path) -> None:
        self._folders = _Folders(folders)
        self._take(gallery)
        self._search_once()
        if missing := self._wanted - self._folders.paths.keys():
            warn(
                f"{', '.join(map(str, folders))}: holds {len(self._wanted - missing):,} of the "
                f"model's {len(self._wanted):,} photos; give --photos again for each other folder"
            )

    def of(self, gallery: Gallery) -> Self:
        """The thumbnails of a changed gallery, from the same folders."""
        changed = copy(self)
        changed._take(gallery)
        return changed

    def jpeg(self, label: str | None, name: str) -> bytes | None:
        """Of photos with one name and label, the first found. Of several labels, none."""
        by_label = self._named.get(name, {})
        if label is None and len(by_label) == 1:
            [label] = by_label
        return next(filter(None, map(self.jpeg_of, by_label.get(label or "", []))), None)

    def jpeg_of(self, digest: str) -> bytes | None:
        if digest not in self._wanted:
            return None
        if jpeg := self._folders.jpeg(digest):
            return jpeg
        self._search_once()  # the photo may have arrived with this gallery
        return self._folders.jpeg(digest)

    def _take(self, gallery: Gallery) -> None:
        self._named: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self._wanted: set[str] = set()
        self._searched = False
        photos = gallery.photos
        for name, y, digest in zip(photos.name, photos.y, photos.digest, strict=True):
            if y >= 0:
                self._named[name][str(gallery.labels[y])].append(digest)
                self._wanted.add(digest)

    def _search_once(self) -> None:
        with self._folders.lock:
            if not self._searched:
                self._folders.search()
                self._searched = True


class _Folders:
    """Where each photo lies. A second search reads only the files that have changed."""

    def __init__(self, folders: tuple[Path, ...]) -> None:
        for folder in folders:
            if not folder.is_dir():
                raise DataError(
                    f"{folder}: not a folder; give the one that holds the training photos"
                )
        self._roots = [folder.resolve() for folder in folders]
        self._digests: dict[tuple[Path, Stamp], str] = {}
        self.paths: dict[str, Path] = {}
        self.lock = Lock()

    def search(self) -> None:
        digests = {}
        for root in self._roots:
            for path in filter(self._is_inside, photos_under(root)):
                with suppress(PhotoError):
                    file = path, file_stamp(path)
                    digests[file] = self._digests.get(file) or photo_digest(path)
        self._digests = digests
        self.paths = {digest: path for (path, _), digest in digests.items()}

    def jpeg(self, digest: str) -> bytes | None:
        path = self.paths.get(digest)
        with suppress(PhotoError):
            # The file may have been replaced since the folder was read.
            if path and self._is_inside(path) and photo_digest(path) == digest:
                return thumbnail_jpeg(path, 400)
        return None

    def _is_inside(self, path: Path) -> bool:
        return any(map(Path(os.path.realpath(path)).is_relative_to, self._roots))
