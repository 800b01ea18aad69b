"""Thumbnails of a model's own labelled photos, and of no others."""

from functools import cached_property
from pathlib import PurePosixPath

import numpy as np

from eigenlens.numerics.arrays import class_members, unit_rows
from eigenlens.sources.clips import is_clip
from eigenlens.sources.entry import composed, split_frame_name
from eigenlens.store.gallery import Gallery
from eigenlens.web.serve.photo_folders import File, PhotoFolders


class Thumbnails:
    def __init__(self, gallery: Gallery, folders: PhotoFolders) -> None:
        self._gallery, self._photos, self.folders = gallery, gallery.photos, folders
        labelled = np.flatnonzero(self._photos.y >= 0).tolist()
        self._rows: dict[str, int] = {self._photos.digest[row]: row for row in labelled}

    def count(self) -> tuple[int, int]:
        """How many photos the folders hold, and how many there are."""
        return sum(bool(self._sources(row)) for row in self._rows.values()), len(self._rows)

    def jpeg(self, label: str | None, name: str) -> bytes | None:
        """Of photos with one name and label, the first found. Of several labels, none."""
        photos = self._photos
        named = np.flatnonzero((photos.name == name) & (photos.y >= 0)).tolist()
        rows = [row for row in named if label in (None, str(self._gallery.label_of(row)))]
        if len(set(photos.y[rows])) != 1:
            return None
        return next(filter(None, map(self.jpeg_of, photos.digest[rows])), None)

    def jpeg_of(self, digest: str) -> bytes | None:
        if (row := self._rows.get(digest)) is None:
            return None
        if jpeg := self._jpeg(row):
            return jpeg
        self.folders.search()  # it may have been copied or moved there since
        return self._jpeg(row)

    def of_building(self, building: int) -> str | None:
        """The digest of its most typical photo among those that the folders hold."""
        rows = filter(self._sources, self._typical_first[building])
        return next((self._photos.digest[row] for row in rows), None)

    @cached_property
    def _typical_first(self) -> list[list[int]]:
        labelled, ordered = np.flatnonzero(self._photos.y >= 0), []
        for members in class_members(self._photos.y[labelled]):
            X = unit_rows(self._photos.descriptor[rows := labelled[members]])
            ordered.append(rows[np.argsort(-X @ X.mean(axis=0), kind="stable")].tolist())
        return ordered

    def _sources(self, row: int) -> list[File]:
        """The photo's file, or its clip's. Before format 3, a frame knew only its clip's name."""
        photos, files = self._photos, self.folders.files
        if file := files.get(photos.clip[row] or photos.digest[row]):
            return [file]
        clip = PurePosixPath(split_frame_name(photos.name[row])[0]).name
        if photos.clip[row] or not is_clip(clip):
            return []
        return [file for file in files.values() if composed(file[0].name) == clip]

    def _jpeg(self, row: int) -> bytes | None:
        photos = self._photos
        # Another decoder gives other bytes, so in a clip that is surely its own the time will do.
        time = split_frame_name(photos.name[row])[1] if photos.clip[row] else ""
        for file in self._sources(row):
            if not is_clip(file[0]):
                return self.folders.photo(file)
            frames = self.folders.frames(file)
            if jpeg := frames.get(photos.digest[row]) or frames.get(time):
                return jpeg
        return None
