"""Links to photos, in a folder for each name. Nothing that exists is ever replaced."""

import filecmp
import os
import re
import shutil
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from xxhash import xxh32_hexdigest

from eigenlens.errors import DataError
from eigenlens.files import replacing
from eigenlens.imaging.formats import PHOTO_SUFFIXES, suffix_of
from eigenlens.sources.entry import Entry

# What leads out of a folder, hides it, or is refused by some system, such as Windows' "CON".
_UNSAFE = re.compile(
    r'[\x00-\x1f/\\:*?"<>|]|%(?=[0-9A-F]{2})|^\.|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$)).',
    re.IGNORECASE,
)
_LONGEST_NAME = 200  # bytes


class Filing:
    def __init__(self, root: Path) -> None:
        nearest = next(filter(os.path.lexists, [root, *root.parents]))
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise DataError(f"{nearest}: not a folder that can be written; give another to --into")
        self.root, self.added = root, 0

    def outside(self, entries: Sequence[Entry]) -> list[Entry]:
        """Less what earlier runs filed, should the folder lie among the photos."""
        inside, folders = os.path.join(os.path.realpath(self.root), ""), {}
        for folder in {os.path.dirname(entry.photo) for entry in entries}:
            folders[folder] = os.path.join(os.path.realpath(folder), "").startswith(inside)
        if not (rest := [e for e in entries if not folders[os.path.dirname(e.photo)]]):
            raise DataError(f"{self.root}: holds all the photos; give another folder to --into")
        return rest

    def add(self, name: object, photo: str) -> None:
        folder = self._folder(name)
        places = _places(folder, photo)
        if any(_same(place, photo) for place in places):
            return
        if not (free := [place for place in places if not os.path.lexists(place)]):
            raise DataError(f"{places[-1]}: is another photo; move it away, and run this again")
        folder.mkdir(parents=True, exist_ok=True)
        _link_or_copy(os.path.realpath(photo), free[0])
        self.added += 1

    def check_holds_only(self, name: object, photos: Collection[str]) -> None:
        """A pile's number means nothing in another sorting, so two must not share a folder."""
        folder = self._folder(name)
        ours = {place for p in photos for place in _places(folder, p) if _same(place, p)}
        others = (path for path in folder.glob("[!.]*") if path not in ours)
        if other := next((path for path in others if suffix_of(path) in PHOTO_SUFFIXES), None):
            raise DataError(f"{other}: is from another sorting; give a new folder to --into")

    def _folder(self, name: object) -> Path:
        safe = _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", str(name))
        if len(raw := os.fsencode(safe)) > _LONGEST_NAME:
            safe = f"{raw[:_LONGEST_NAME].decode(errors='ignore')}-{xxh32_hexdigest(raw)}"
        if (folder := self.root / safe).is_symlink():
            raise DataError(f"{folder}: is a link, which leads out of {self.root}; move it away")
        return folder


def _places(folder: Path, photo: str) -> tuple[Path, Path]:
    """Under its own name, or if another photo has that, with a mark of where it lies."""
    own = folder / os.path.basename(photo)
    mark = xxh32_hexdigest(os.fsencode(os.path.realpath(photo)))
    return own, own.with_name(f"{own.stem[: _LONGEST_NAME // 4]}-{mark}{own.suffix}")


def _same(place: Path, photo: str) -> bool:
    with suppress(OSError):
        return place.samefile(photo) or (
            not place.is_symlink() and filecmp.cmp(place, photo, False)
        )
    return False


def _link_or_copy(photo: str, place: Path) -> None:
    for link in (os.symlink, os.link):  # Windows allows few users the first, and FAT has neither
        with suppress(OSError):
            return link(photo, place)
    with replacing(place) as new:
        shutil.copy2(photo, new)
