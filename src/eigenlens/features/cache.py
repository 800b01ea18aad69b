"""Descriptors kept on disk by content and settings, so that a long run need not start over."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

import diskcache
import numpy as np

from eigenlens.errors import warn
from eigenlens.features.extractor import Extractor
from eigenlens.files import cache_folder
from eigenlens.numerics.arrays import Array

SIZE_LIMIT = 2**31


class DescriptorCache:
    """Holds plain bytes, and drops the oldest past 2 GB. If it fails, the work goes on."""

    def __init__(self, extractor: Extractor) -> None:
        self._prefix = json.dumps(extractor.settings(), sort_keys=True)
        self._shape = (1 + extractor.parts, extractor.length)
        self._store: diskcache.Cache | None = None
        with self._forgiving():
            self._store = diskcache.Cache(cache_folder() / "descriptors", size_limit=SIZE_LIMIT)

    def get(self, digest: str) -> tuple[Array, int] | None:
        with self._forgiving():
            value = None if self._store is None else self._store.get(self._prefix + digest)
            if isinstance(value, bytes) and len(value) == 4 * (np.prod(self._shape) + 1):
                numbers = np.frombuffer(value, "<f4")
                return numbers[1:].reshape(self._shape), int(numbers[0])
        return None

    def put(self, digest: str, views: Array, moment: int) -> None:
        with self._forgiving():
            if self._store is not None:
                self._store.set(
                    self._prefix + digest, np.append(moment, views).astype("<f4").tobytes()
                )

    def close(self) -> None:
        if self._store is not None:
            self._store.close()

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, diskcache.Timeout) as error:
            self._store = None
            warn(f"{cache_folder()}: going on without the descriptor cache ({error})")
