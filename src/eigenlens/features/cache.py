"""Descriptions kept on disk by content and settings, so that a long run need not start over."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import fields
from itertools import count
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from eigenlens.errors import warn
from eigenlens.features.extractor import Description, Extractor, View
from eigenlens.files import cache_folder, read_checksummed, write_checksummed

SIZE_LIMIT = 2**31
_SHELVES = 256  # folders with an equal share of the limit, so that a run tidies only its own
_TIDY_EVERY = 64  # entries, or a long run would fill the disk before it ends
_STORED = [field.name for field in fields(Description) if field.name != "digest"]


class DescriptionCache:
    """One checksummed file of plain arrays an entry. If it cannot be written, the work goes on."""

    def __init__(self, extractor: Extractor) -> None:
        self._settings = json.dumps([extractor.settings(), _STORED], sort_keys=True)
        self._folder = cache_folder() / "descriptions"
        self._written: set[Path] = set()
        self._puts = count(1)
        self._failure: OSError | None = None

    def get(self, digest: str, view: View) -> Description | None:
        with suppress(SafetensorError, KeyError):
            if content := read_checksummed(self._path(digest, view)):
                arrays = load(content)
                values = {k: arrays[k] if arrays[k].ndim else arrays[k].item() for k in _STORED}
                return Description(digest=digest, **values)  # type: ignore[arg-type]
        return None

    def put(self, description: Description, view: View) -> None:
        path = self._path(description.digest, view)
        arrays = {name: np.asarray(getattr(description, name), order="C") for name in _STORED}
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_checksummed(path, save(arrays))
            self._written.add(path.parent)
            if next(self._puts) % _TIDY_EVERY == 0:
                _tidy(path.parent)
        except OSError as error:
            self._failure = error

    def close(self) -> None:
        if self._failure:
            warn(f"{self._folder}: went on without the descriptor cache ({self._failure.strerror})")
        for shelf in list(self._written):
            _tidy(shelf)

    def _path(self, digest: str, view: View) -> Path:
        key = hashlib.sha256((self._settings + json.dumps(view) + digest).encode()).hexdigest()
        return self._folder / f"{int(key[:2], 16) % _SHELVES:02x}" / key[2:]


def _tidy(shelf: Path) -> None:
    """Drop the oldest entries past the limit."""
    with suppress(OSError):  # another run is tidying too
        room = SIZE_LIMIT // _SHELVES
        for entry in sorted(os.scandir(shelf), key=lambda entry: -entry.stat().st_mtime):
            if (room := room - entry.stat().st_size) < 0:
                os.unlink(entry)
