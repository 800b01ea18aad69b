"""Finding photos in folders, and labels in folder names."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from eigenlens.errors import DataError, warn
from eigenlens.imaging.formats import PHOTO_START, PHOTO_SUFFIXES, suffix_of
from eigenlens.imaging.photo import first_bytes
from eigenlens.sources.clips import is_clip
from eigenlens.sources.entry import Entry, Label, clean_label
from eigenlens.sources.layout import LAYOUT, check_layout
from eigenlens.text import counted

_HOUSEKEEPING = {".txt", ".csv", ".ini", ".xmp", ".db", ".thm"}  # notes, lists and thumbnails
_PLACEHOLDER = ".icloud"  # a hidden file that stands for one that is not downloaded
# A leading symbol alone is not enough, since people write labels such as "#1 Court" and "@home".
_SYSTEM_FOLDER = re.compile(
    r"[#@$~]\S*(recycle|trash|snapshot|thumb|te?mp\b|cache|transcode|syno|eadir|sharebin)\S*"
    r"|__macosx|lost\+found|lost\.dir|found\.\d{3}|recycler"
    r"|system volume information|network trash folder|temporary items",
    re.IGNORECASE,
)
_KINDS_SHOWN = 8


def media_under(folder: Path, quiet: bool = False) -> list[str]:
    """Every photo and clip at any depth, by its path from ``folder``, with forward slashes."""
    passed_over: Counter[str] = Counter()
    found = list(_walk(str(folder), "", _above(folder), passed_over))
    if not quiet:
        _warn_of(passed_over, folder)
    return found


def label_folders(root: Path) -> list[Entry]:
    passed_over: Counter[str] = Counter()
    folders, loose = _contents(str(root), passed_over)
    loose = [name for name in loose if not is_clip(name)]
    outside = {os.path.realpath(root), *_above(root)}
    found = {
        folder: [folder / name for name in _walk(str(folder), "", set(outside), passed_over)]
        for folder in map(root.joinpath, sorted(folders))
    }
    _warn_of(passed_over, root)
    filled = {folder: photos for folder, photos in found.items() if photos}
    if not filled:
        cause = "the photos are in no label folder" if loose else "no photos found"
        raise DataError(f"{root}: {cause}; {LAYOUT.format(root)}")
    check_layout(root, filled)
    if loose:
        warn(f"{root}: skipped {counted(len(loose), 'photo')} in no label folder, as {min(loose)}")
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


def _above(folder: Path) -> set[str]:
    """The folders to which no link may lead back."""
    return set(map(str, Path(os.path.realpath(folder)).parents))


def _walk(folder: str, prefix: str, seen: set[str], passed_over: Counter[str]) -> Iterator[str]:
    """In plain strings, since a Path for each of 100,000 files would take a second."""
    if (real := os.path.realpath(folder)) in seen:
        return
    seen.add(real)
    folders, media = _contents(folder, passed_over)
    for name in sorted([*folders, *media]):
        if name in folders:
            yield from _walk(os.path.join(folder, name), f"{prefix}{name}/", seen, passed_over)
        else:
            yield prefix + name


def _contents(folder: str, passed_over: Counter[str]) -> tuple[set[str], list[str]]:
    """The names of its folders, and of its photos and clips. Other files are counted by suffix."""
    try:
        with os.scandir(folder) as listing:
            children = list(listing)
    except OSError as error:
        warn(f"{folder}: skipped: {error.strerror}")
        children = []
    folders, media, others = set(), [], {}
    for child in children:
        name, suffix = child.name, suffix_of(child.name)
        if name[0] == ".":
            passed_over[suffix] += suffix == _PLACEHOLDER
        elif os.path.isdir(child) if child.is_symlink() else child.is_dir():
            if not _SYSTEM_FOLDER.fullmatch(name):
                folders.add(name)
        elif suffix in PHOTO_SUFFIXES or is_clip(name):
            media.append(name)  # a suffix is believed, so that a damaged photo is named when read
        elif suffix not in _HOUSEKEEPING and os.path.exists(child):
            if PHOTO_START.match(start := first_bytes(child.path)):
                media.append(name)
            else:
                others[name] = start
    passed_over.update(map(suffix_of, _less_sidecars(others, media)))
    return folders, media


def _less_sidecars(starts: dict[str, bytes], media: list[str]) -> Iterable[str]:
    """A sidecar is text that is named after a photo, as IMG.jpg.json and IMG.AAE are."""
    stems = {name.partition(".")[0] for name in media} if starts else set()
    for name, start in starts.items():
        is_text = bool(start) and b"\0" not in start and not start.startswith(b"%PDF")
        if not (is_text and name.partition(".")[0] in stems):
            yield name


def _warn_of(passed_over: Counter[str], folder: Path) -> None:
    if kinds := sorted((+passed_over).items(), key=lambda kind: (-kind[1], kind[0])):
        shown = [f"{count:,} {suffix or 'with no suffix'}" for suffix, count in kinds]
        shown[_KINDS_SHOWN:] = ["..."] * (len(kinds) > _KINDS_SHOWN)
        remedy = "download those in iCloud, and " * bool(passed_over[_PLACEHOLDER])
        warn(
            f"{folder}: skipped {counted(passed_over.total(), 'file')} whose format is not read "
            f"({', '.join(shown)}); {remedy}export any pictures as JPEG or TIFF"
        )
