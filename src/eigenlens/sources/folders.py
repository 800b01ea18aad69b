"""Finding photos in folders, and labels in folder names."""

import os
from collections.abc import Iterator
from pathlib import Path

from eigenlens.errors import DataError, warn
from eigenlens.sources.clips import is_clip
from eigenlens.sources.entry import Entry, clean_label
from eigenlens.text import counted

PHOTO_SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".apng", ".webp", ".avif"),
    *(".heic", ".heif", ".hif", ".tif", ".tiff", ".bmp", ".gif", ".ppm", ".pgm", ".pbm", ".pnm"),
}
_UNREAD_SUFFIXES = {".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".raf", ".rw2", ".jp2", ".jxl"}
_CLUTTER = {"__macosx", "@eadir", "$recycle.bin", "system volume information"}
_SPLIT_NAMES = {"train", "training", "test", "testing", "val", "valid", "validation", "dev"}
_LAYOUT = "expected one folder for each label, as in {0}/Town Hall/1.jpg and {0}/Old Mill/1.jpg"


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
        raise DataError(f"{root}: {cause}; {_LAYOUT.format(root)}")
    nested = [
        folder for folder, photos in filled.items() if all(p.parent != folder for p in photos)
    ]
    splits = [folder for folder in nested if folder.name.lower() in _SPLIT_NAMES]
    if len(splits) > 1 or len(splits) == len(filled):
        raise DataError(
            f"{root}: holds splits ({', '.join(split.name for split in splits)}), not labels; "
            f"give one of them: {_LAYOUT.format(splits[-1])}"
        )
    if len(filled) == 1 and nested and len({p.parent for p in filled[nested[0]]}) > 1:
        raise DataError(
            f"{root}: its only folder holds further folders; if those are the labels, give "
            f"{nested[0]}; if {nested[0].name} is the label, put a photo directly in it"
        )
    if loose:
        warn(
            f"{root}: skipped {counted(len(loose), 'photo')} in no label folder, as {loose[0].name}"
        )
    for folder in sorted(found.keys() - filled.keys()):
        warn(f"{folder}: skipped, as it holds no photos")
    return [
        Entry(photo, clean_label(folder.name), name=photo.relative_to(root).as_posix())
        for folder, photos in filled.items()
        for photo in photos
    ]


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    real = Path(os.path.realpath(folder))
    if real in seen:
        return
    seen.add(real)
    for child in _children(folder):
        if os.path.isdir(child):
            yield from _walk(child, seen)
        elif _is_photo(child) or is_clip(child):
            yield child
        elif child.suffix.lower() in _UNREAD_SUFFIXES:
            warn(f"{child}: skipped, as this format is not read; export it as JPEG")


def _children(folder: Path) -> list[Path]:
    try:
        names = sorted(os.listdir(folder))
    except OSError as error:
        warn(f"{folder}: skipped: {error.strerror}")
        return []
    return [folder / name for name in names if name[0] != "." and name.lower() not in _CLUTTER]


def _is_photo(path: Path) -> bool:
    return path.suffix.lower() in PHOTO_SUFFIXES
