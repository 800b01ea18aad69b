"""DATA and PHOTOS: whatever a user gives, as a list of entries."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from eigenlens.errors import DataError, warn
from eigenlens.imaging.formats import PHOTO_SUFFIXES, suffix_of
from eigenlens.sources.clips import is_clip, live_photo_clips, with_clips_as_frames
from eigenlens.sources.entry import Entry, clean_label
from eigenlens.sources.folders import label_folders, media_under
from eigenlens.sources.manifest import read_manifest
from eigenlens.text import counted

_TABLE_SUFFIXES = {".csv", ".tsv"}
_MANIFEST_SUFFIXES = {*_TABLE_SUFFIXES, ".txt"}  # among PHOTOS, a .txt is more often a note


def labelled_photos(
    photos: Any, labels: Any = None, groups: Any = None, *, keep_unlabelled: bool = False
) -> list[Entry]:
    """Photos with their labels; or, without ``labels``, a folder of label folders or a CSV.

    A CSV's rows with an empty label are left out, unless ``keep_unlabelled``.
    """
    if labels is None:
        if not isinstance(photos, str | os.PathLike) or groups is not None:
            raise DataError("give a label for each photo, or the path of a folder or CSV")
        return with_clips_as_frames(_settle_unlabelled(_read_data(Path(photos)), keep_unlabelled))
    # A list of labels has one for each photo of a folder, and none for its clips.
    listed = listed_photos(photos, with_clips=isinstance(labels, str))
    labels = [labels] * len(listed) if isinstance(labels, str) else list(labels)
    groups = [None] * len(listed) if groups is None else list(groups)
    for kind, values in (("labels", labels), ("groups", groups)):
        if len(values) != len(listed):
            raise DataError(f"{len(listed)} photos have {len(values)} {kind}; give one for each")
    entries = [
        # A missing group is None, or pandas' NaN, which differs from itself.
        replace(
            e,
            label=clean_label(label),
            group="" if group is None or group != group else str(group),
            name="",
        )
        for e, label, group in zip(listed, labels, groups, strict=True)
    ]
    return with_clips_as_frames(entries)


def unlabelled_photos(photos: Any) -> list[Entry]:
    """As ``listed_photos``, for training, where a clip stands for some of its frames."""
    return with_clips_as_frames(listed_photos(photos, with_clips=True))


def listed_photos(photos: Any, with_clips: bool = False) -> list[Entry]:
    """One photo or many. A folder, or a CSV with a ``path`` column, stands for all it holds."""
    if _is_one_photo(photos):
        photos = [photos]
    entries = []
    for position, photo in enumerate(photos):
        if isinstance(photo, Entry):
            entries.append(photo)
        elif not isinstance(photo, str | os.PathLike):
            entries.append(Entry(plain_photo(photo, origin := f"photo {position}"), origin=origin))
        elif os.path.isdir(photo):
            found = media_under(Path(photo))
            if not (found := found if with_clips else _without_clips(photo, found)):
                raise DataError(f"{photo}: no photos found in this folder")
            start = str(Path(photo, "_"))[:-1]  # as pathlib writes it, with no "./"
            entries += [Entry(start + name.replace("/", os.sep), name=name) for name in found]
        elif suffix_of(photo) in _TABLE_SUFFIXES and os.path.isfile(photo):
            entries += read_manifest(Path(photo), labelled=False)
        else:
            entries.append(Entry(photo))
    return entries


def _is_one_photo(given: Any) -> bool:
    """Files, bytes and arrays can be iterated too, but not into photos."""
    if isinstance(given, np.ndarray):
        return (
            given.shape[2] in (1, 3, 4)
            if given.ndim == 3
            else given.ndim < 3 and given.dtype == np.uint8
        )
    is_content = isinstance(given, bytes | bytearray | memoryview | Image.Image)
    return is_content or isinstance(given, str | os.PathLike) or hasattr(given, "read")


def plain_photo(photo: Any, origin: str) -> Any:
    """A photo in memory, in a form that can be read twice and sent to a worker."""
    if isinstance(photo, bytearray | memoryview):
        return bytes(photo)
    if isinstance(photo, np.ndarray) and photo.shape[2:] == (1,):
        return photo[:, :, 0]
    if not hasattr(photo, "read"):
        return photo
    file = getattr(photo, "file", photo)  # an upload wraps its file
    try:
        with suppress(AttributeError, OSError):  # a pipe cannot rewind
            file.seek(0)  # one that has just been written stands at its end
        return bytes(memoryview(file.read()))
    except OSError, TypeError, ValueError:
        raise DataError(
            f"{origin}: the file is closed, or not open for bytes; open it with 'rb'"
        ) from None


def _settle_unlabelled(entries: list[Entry], keep: bool) -> list[Entry]:
    if not (empty := [entry for entry in entries if entry.label is None]):
        return entries
    if len(empty) == len(entries) and not keep:
        raise DataError(f"{empty[0].origin}: its label is empty, as all are; fill them in")
    rows = f"{counted(len(empty), 'row')} with an empty label"
    outcome = f"took {rows} as unlabelled" if keep else f"skipped {rows}"
    warn(f"{empty[0].origin}{' and on' * (len(empty) > 1)}: {outcome}")
    return entries if keep else [entry for entry in entries if entry.label is not None]


def _without_clips(folder: object, found: list[str]) -> list[str]:
    if not (clips := {name for name in found if is_clip(name)}):
        return found
    if count := len(clips) - len(live_photo_clips(found)):
        warn(f"{folder}: skipped {counted(count, 'video')}; for those use eigenlens video")
    return [name for name in found if name not in clips]


def _read_data(path: Path) -> list[Entry]:
    if path.is_dir():
        return label_folders(path)
    if not path.exists():
        raise DataError(f"{path}: no such folder or file; check the path")
    if path.suffix.lower() not in _MANIFEST_SUFFIXES:
        kind = "one photo" if path.suffix.lower() in PHOTO_SUFFIXES else "not a CSV file"
        raise DataError(
            f"{path}: {kind}; give a folder with one folder for each label, "
            "or a CSV with the columns path,label"
        )
    return read_manifest(path, labelled=True)
