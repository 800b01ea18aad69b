"""One photo of a collection, with what is known about it."""

import os
import unicodedata
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, TypeAlias

import numpy as np

from eigenlens.errors import DataError

Label: TypeAlias = str | int | float


@dataclass(frozen=True, eq=False)
class Entry:
    photo: Any
    label: Label | None = None
    group: str = ""
    name: str = ""  # within its folder or manifest
    origin: str = ""  # where to look, if something is wrong with it

    @property
    def path(self) -> str | None:
        return os.fspath(self.photo) if isinstance(self.photo, str | os.PathLike) else None

    def __str__(self) -> str:
        return ": ".join(filter(None, [self.origin, self.path]))

    def stored_name(self, digest: str) -> str:
        """A name for the model file, which must not give away where the photos are kept."""
        if self.path is None:
            return f"picture-{digest[:12]}"
        name = PurePath(self.name)
        if self.name and not name.is_absolute() and ".." not in name.parts:
            return composed(name.as_posix())
        parts = [composed(part) for part in PurePath(self.path).parts]
        return "/".join(parts[-2:] if parts[-2:-1] == [str(self.label)] else parts[-1:])


def clean_label(label: Any) -> Label:
    """A plain string or number, with each accented letter and each space written in one way."""
    if isinstance(label, np.generic):
        label = label.item()
    if isinstance(label, str) and label.strip():
        return composed(" ".join(label.split()))
    if isinstance(label, int) or (isinstance(label, float) and np.isfinite(label)):
        return label
    raise DataError(f"a label must be a name or a number; got {label!r}")


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
