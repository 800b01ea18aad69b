"""The index in the cache folder, which spares reading a file again until it changes."""

import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from itertools import islice
from typing import Any, cast

import numpy as np
from xxhash import xxh3_64_digest, xxh3_128_digest

from eigenlens.archive.summaries import layout, summary
from eigenlens.errors import warn
from eigenlens.features.describe import Runner, describe_readable
from eigenlens.features.extractor import Extractor, ImageExtractor, View
from eigenlens.files import cache_folder
from eigenlens.numerics.arrays import Array, blocks
from eigenlens.sources.entry import Entry

MOST_KEPT = 2_000_000  # records, after which the oldest go
_BATCH = 500  # photos; SQLite may take no more than 999 values in a statement
_CHECKSUM_BYTES = 8
_WAIT_SECONDS = 30  # for another run to finish writing
_SCHEMA = """
    PRAGMA page_size = 65536;
    CREATE TABLE IF NOT EXISTS photos (key BLOB UNIQUE, record BLOB);
"""
Batch = tuple[list[int], Array]  # places among the entries, and their summaries


def summarised(
    extractor: Extractor, entries: Sequence[Entry], view: View, runner: Runner
) -> Iterator[Batch]:
    """Each readable photo, from the index if the runner caches, and else by describing it."""
    missing = {entry: place for place, entry in enumerate(entries)}
    indexed = runner.cache and isinstance(extractor, ImageExtractor)
    index = Index(cast(ImageExtractor, extractor), view) if indexed else None
    for places, found in index.look_up(entries) if index else ():
        for place in places:
            del missing[entries[place]]
        yield places, found
    if not missing:
        return
    described = describe_readable(extractor, [*missing], runner, view, len(missing) < len(entries))
    while batch := {missing[entry]: summary(d) for entry, d in islice(described, _BATCH)}:
        if index:
            index.keep(batch)
        yield list(batch), np.concatenate(list(batch.values()))


class Index:
    """A record's key is a hash of the file's path, and its checksum covers the file's state too.

    So the index holds no name, and a record that is stale or damaged is simply not found.
    """

    def __init__(self, extractor: ImageExtractor, view: View) -> None:
        with_part = extractor.row_shapes()["parts"][0] > 0
        self._layout = layout(extractor.length, with_part, np.float16)
        self._settings = json.dumps([extractor.settings(), view, self._layout.descr]).encode()
        self._path = cache_folder() / "index.sqlite"
        self._missed: dict[int, tuple[bytes, bytes]] = {}
        self._usable = True

    def look_up(self, entries: Sequence[Entry]) -> Iterator[Batch]:
        here = os.getcwd()
        for block in blocks(len(entries), 1, _BATCH):
            # The state is taken before a file is read, so a change meanwhile shows in the next run.
            files = {
                place: file
                for place, entry in enumerate(entries[block], block.start)
                if entry.path and (file := self._key_and_state(os.path.join(here, entry.path)))
            }
            query = f"SELECT * FROM photos WHERE key IN ({','.join('?' * len(files))})"
            stored, found = dict(self._run((query, [key for key, _ in files.values()]))), {}
            for place, (key, state) in files.items():
                record = stored.get(key)
                content = record[_CHECKSUM_BYTES:] if isinstance(record, bytes) else b""
                if record == _checksummed(state, content):
                    found[place] = content
                else:
                    self._missed[place] = key, state
            if found:
                yield list(found), np.frombuffer(b"".join(found.values()), self._layout)

    def keep(self, summaries: dict[int, Array]) -> None:
        """For photos that ``look_up`` missed, by their places."""
        files = {place: self._missed[place] for place in summaries if place in self._missed}
        rows = [
            (key, _checksummed(state, summaries[place].tobytes()))
            for place, (key, state) in files.items()
        ]
        self._run(
            *(("REPLACE INTO photos VALUES (?, ?)", row) for row in rows),
            ("DELETE FROM photos WHERE rowid <= (SELECT max(rowid) FROM photos) - ?", [MOST_KEPT]),
        )

    def _key_and_state(self, path: str) -> tuple[bytes, bytes] | None:
        try:
            facts = os.stat(path)
        except OSError, ValueError:
            return None
        key = xxh3_128_digest(self._settings + os.fsencode(os.path.normpath(path)))
        return key, b"%b %d %d %d" % (key, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns)

    def _run(self, *statements: tuple[str, Sequence[object]]) -> list[Any]:
        """In one transaction, with the last one's rows. If that fails, the work goes on."""
        if not self._usable:
            return []
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            if self._path.is_symlink():  # never write through someone's link
                self._path.unlink()
            with closing(sqlite3.connect(self._path, timeout=_WAIT_SECONDS)) as database, database:
                database.executescript(_SCHEMA)
                return [database.execute(*each).fetchall() for each in statements][-1]
        except (OSError, sqlite3.Error) as error:
            self._usable = False
            if type(error) is sqlite3.DatabaseError:  # it is damaged, so start another
                with suppress(OSError):
                    self._path.unlink()
                    self._usable = True
            if not self._usable:
                warn(f"{self._path}: went on without the index ({error})")
            return []


def _checksummed(state: bytes, content: bytes) -> bytes:
    return xxh3_64_digest(state + content) + content
