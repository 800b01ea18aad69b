"""The folders of --photos, whose files are known by their content."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from threading import Lock

from eigenlens.errors import DataError, EigenlensError, PhotoError
from eigenlens.files import Stamp, file_stamp
from eigenlens.imaging.photo import photo_digest, thumbnail_jpeg
from eigenlens.sources.clips import frame_entries
from eigenlens.sources.entry import Entry, split_frame_name
from eigenlens.sources.folders import media_under

type File = tuple[Path, Stamp]  # one state of a file

_QUICK_SEARCH = 0.1  # seconds


def small_jpeg(photo: Path | bytes) -> bytes:
    """Two of these, one as base64, are all that a visitor downloads for a photo."""
    return thumbnail_jpeg(photo, 400, quality=65)


class PhotoFolders:
    """``files`` has each by its digest. A second search reads only those that have changed."""

    def __init__(self, folders: Sequence[Path]) -> None:
        for folder in folders:
            if not folder.is_dir():
                raise DataError(
                    f"{folder}: not a folder; give the one that holds the training photos"
                )
        self._roots = [folder.resolve() for folder in folders]
        self._digests: dict[File, str] = {}
        self.files: dict[str, File] = {}
        self._searching, self._decoding, self._rests_until = Lock(), Lock(), 0.0
        self.search(quiet=False)
        self._rests_until = 0.0  # that one read every file, so its time says nothing of the next

    def search(self, quiet: bool = True) -> None:
        """Any visitor can ask for a missing photo, so slow searches take a fifth of the time."""
        with self._searching:
            if (started := time.monotonic()) < self._rests_until:
                return
            digests = {}
            for root in self._roots:
                for path in filter(self._is_inside, map(root.joinpath, media_under(root, quiet))):
                    with suppress(PhotoError):
                        file = path, file_stamp(path)
                        digests[file] = self._digests.get(file) or photo_digest(path)
            self._digests, self.files = digests, {digest: file for file, digest in digests.items()}
            if (seconds := time.monotonic() - started) > _QUICK_SEARCH:
                self._rests_until = started + 5 * seconds

    def photo(self, file: File) -> bytes | None:
        jpeg = _of_photo(file) if self._is_unchanged(file) else None
        return jpeg if self._is_unchanged(file) else None

    def frames(self, clip: File) -> dict[str, bytes]:
        """Those that training takes from it, each by its digest and by its time."""
        with self._decoding:  # or each request that comes meanwhile would decode it again
            frames = _of_clip(clip) if self._is_unchanged(clip) else {}
        return frames if self._is_unchanged(clip) else {}

    def _is_unchanged(self, file: File) -> bool:
        return self._is_inside(file[0]) and file_stamp(file[0]) == file[1]

    def _is_inside(self, path: Path) -> bool:
        return any(map(Path(os.path.realpath(path)).is_relative_to, self._roots))


@lru_cache(1000)
def _of_photo(file: File) -> bytes | None:
    with suppress(PhotoError):
        return small_jpeg(file[0])
    return None


@lru_cache(100)
def _of_clip(file: File) -> dict[str, bytes]:
    frames = {}
    with suppress(EigenlensError):
        for frame in frame_entries(Entry(file[0]), str(file[0])):
            _, at = split_frame_name(frame.name)
            frames[at] = frames[photo_digest(frame.photo)] = small_jpeg(frame.photo)
    return frames
