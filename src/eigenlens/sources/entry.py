"""One photo of a collection, with what is known about it."""

import os
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

import numpy as np

from eigenlens.errors import DataError, warn
from eigenlens.imaging.positions import Position

type Label = str | int | float
FRAME_MARK = "@"  # between a clip's name and a frame's time
_WHOLE_NUMBER = re.compile(r"(-?(?:0|[1-9]\d*))\.0+")
_FRAME_NAME = re.compile(rf"(.*){FRAME_MARK}(\d+\.\d+s)", re.DOTALL)
_RAW_BYTE = re.compile("[\ud800-\udfff]")  # how Python holds a name that is not UTF-8


@dataclass(frozen=True, eq=False, slots=True)
class Entry:
    photo: Any
    label: Label | None = None
    group: str = ""
    name: str = ""  # within its folder or manifest
    origin: str = ""  # where to look, if something is wrong with it
    stranger: bool = False  # it has no label, and must never be given one
    columns: Mapping[str, str] | None = None  # the other cells in its row of a catalogue
    position: Position | None = None  # where it was taken, only if that is to be kept
    clip: str = ""  # the digest of the clip whose frame it is

    @property
    def path(self) -> str | None:
        return os.fspath(self.photo) if isinstance(self.photo, str | os.PathLike) else None

    def __str__(self) -> str:
        return ": ".join(filter(None, [self.origin, self.path]))

    def stored_name(self, digest: str) -> str:
        """A name for the model file, which must not give away where the photos are kept."""
        if self.path is None:
            return self.name or f"picture-{digest[:12]}"
        name = PurePath(self.name)
        if self.name and not name.is_absolute() and ".." not in name.parts:
            return composed(name.as_posix())
        parts = [composed(part) for part in PurePath(self.path).parts]
        return "/".join(parts[-2:] if parts[-2:-1] == [str(self.label)] else parts[-1:])


def split_frame_name(name: str) -> tuple[str, str]:
    """A frame's clip and time, as in Hall/walk.mp4@3.5s. Both are empty for a photo."""
    found = _FRAME_NAME.fullmatch(name)
    return (found[1], found[2]) if found else ("", "")


def distinct_photos(digested: Iterable[tuple[Entry, str]]) -> dict[str, Entry]:
    """One entry for each digest, and none for a photo that was given two labels."""
    copies: dict[str, list[Entry]] = {}
    for entry, digest in digested:
        copies.setdefault(digest, []).append(entry)
    distinct = {}
    for digest, entries in copies.items():
        by_label = {label_key(entry.label): entry for entry in entries if entry.label is not None}
        if len(by_label) > 1:
            claims = " and ".join(f"{entry} ({entry.label})" for entry in by_label.values())
            warn(f"conflict: {claims} are the same photo; skipped until it has one label")
        elif len(entries) == 1:
            distinct[digest] = entries[0]
        else:
            first = min(
                entries, key=lambda e: (e.label is None, not e.stranger, e.stored_name(digest))
            )
            if first.label is not None and any(entry.stranger for entry in entries):
                warn(f"{first}: conflict: also given as a stranger; it keeps its label")
            group = first.group or max(e.group for e in entries)
            position = first.position or min(
                (e.position for e in entries if e.position), default=None
            )
            distinct[digest] = replace(first, group=group, position=position)
    return distinct


def clean_label(label: Any) -> Label:
    """A plain string or number, with each accented letter and each space written in one way."""
    if isinstance(label, np.generic):
        label = label.item()
    if isinstance(label, str) and _RAW_BYTE.search(label):
        raise DataError(f"a label must be UTF-8 text; got {label!r}")
    if isinstance(label, str) and label.strip():
        return composed(" ".join(label.split()))
    if isinstance(label, int) or (isinstance(label, float) and np.isfinite(label)):
        return label
    raise DataError(f"a label must be a name or a number; got {label!r}")


def label_key(label: Label) -> str:
    """The same for one label however a table typed it: 2, "2" and "2.0", but not "02"."""
    whole = _WHOLE_NUMBER.fullmatch(text := str(label))
    return whole[1] if whole else text


def composed(text: str) -> str:
    """In the one form in which a model stores it."""
    return unicodedata.normalize("NFC", _RAW_BYTE.sub("\ufffd", text))
