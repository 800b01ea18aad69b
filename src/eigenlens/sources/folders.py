"""Finding photos in folders, and labels in folder names."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from eigenlens.errors import DataError, warn
from eigenlens.imaging.photo import looks_like_photo
from eigenlens.sources.clips import is_clip
from eigenlens.sources.entry import Entry, Label, clean_label
from eigenlens.sources.layout import LAYOUT, check_layout
from eigenlens.text import counted

PHOTO_SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".apng", ".webp", ".avif"),
    *(".heic", ".heif", ".hif", ".tif", ".tiff", ".bmp", ".gif", ".ppm", ".pgm", ".pbm", ".pnm"),
}
_UNREAD_SUFFIXES = {
    *(".arw", ".cr2", ".cr3", ".dng", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".srw"),
    *(".3fr", ".iiq", ".sr2", ".jp2", ".jxl", ".psd", ".tga"),
}
_SIDECAR_SUFFIXES = {".txt", ".db", ".thm"}  # notes, and thumbnails of other files
# A leading symbol alone is not enough, since people write labels such as "#1 Court" and "@home".
_SYSTEM_FOLDER = re.compile(
    r"[#@$~]\S*(recycle|trash|snapshot|thumb|te?mp\b|cache|transcode|syno|eadir|sharebin)\S*"
    r"|__macosx|lost\+found|lost\.dir|found\.\d{3}|recycler"
    r"|system volume information|network trash folder|temporary items",
    re.IGNORECASE,
)


def photos_under(folder: Path) -> list[Path]:
    return [path for path in media_under(folder) if not is_clip(path)]


def media_under(folder: Path, outside: Path | None = None) -> list[Path]:
    """Every photo and clip at any depth, by name. No link leads back to ``outside`` or above."""
    start = Path(os.path.realpath(outside or folder))
    seen = {start, *start.parents} - (set() if outside else {start})
    return list(_walk(folder, seen))


def label_folders(root: Path) -> list[Entry]:
    children = _children(root)
    found = {child: media_under(child, root) for child in children if child.is_dir()}
    filled = {folder: photos for folder, photos in found.items() if photos}
    loose = [child for child in children if child not in found and _is_photo(child)]
    if not filled:
        cause = "the photos are in no label folder" if loose else "no photos found"
        raise DataError(f"{root}: {cause}; {LAYOUT.format(root)}")
    check_layout(root, filled)
    if loose:
        warn(
            f"{root}: skipped {counted(len(loose), 'photo')} in no label folder, as {loose[0].name}"
        )
    for folder in sorted(found.keys() - filled.keys()):
        warn(f"{folder}: skipped, as it holds no photos")
    return [
        Entry(photo, label, name=photo.relative_to(root).as_posix())
        for folder, label in zip(filled, map(_label_of, filled), strict=True)
        for photo in filled[folder]
    ]


def _label_of(folder: Path) -> Label:
    try:
        return clean_label(folder.name)
    except DataError as error:
        raise DataError(f"{folder}: {error}; rename the folder") from None


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    real = Path(os.path.realpath(folder))
    if real in seen:
        return
    seen.add(real)
    for child in _children(folder):
        if os.path.isdir(child):
            yield from _walk(child, seen)
        elif is_clip(child) or _is_photo(child):
            yield child
        elif child.suffix.lower() in _UNREAD_SUFFIXES:
            warn(f"{child}: skipped, as this format is not read; export it as JPEG")


def _children(folder: Path) -> list[Path]:
    try:
        names = sorted(os.listdir(folder))
    except OSError as error:
        warn(f"{folder}: skipped: {error.strerror}")
        return []
    return [folder / name for name in names if not (name[0] == "." or _is_system(folder, name))]


def _is_system(folder: Path, name: str) -> bool:
    return bool(_SYSTEM_FOLDER.fullmatch(name)) and os.path.isdir(folder / name)


def _is_photo(path: Path) -> bool:
    """A photo's suffix is believed, so that a damaged photo is named when it is read."""
    suffix = path.suffix.lower()
    if suffix in _SIDECAR_SUFFIXES or suffix in _UNREAD_SUFFIXES:  # raw files start as TIFFs do
        return False
    return suffix in PHOTO_SUFFIXES or looks_like_photo(path)
