"""The photos that a model knows: their descriptors, labels and names."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from eigenlens.errors import DataError, warn
from eigenlens.features.describe import Description
from eigenlens.numerics.arrays import UNLABELLED, Array
from eigenlens.sources.entry import Entry, Label, clean_label, composed


class Record(NamedTuple):
    digest: str
    label: Label | None
    name: str
    group: str
    moment: int


@dataclass(frozen=True, eq=False)
class Gallery:
    """Each photo once, in order of digest: the same photos make the same gallery, however
    they arrived. Labels that read the same as text, such as 7 and "7", are one label.
    """

    records: tuple[Record, ...]
    descriptors: Array  # float32 (n, d)
    parts: Array  # float16 (n, parts, d)

    @classmethod
    def empty(cls) -> "Gallery":
        return cls((), np.empty((0, 0), np.float32), np.empty((0, 0, 0), np.float16))

    @cached_property
    def classes(self) -> list[Label]:
        by_text = {str(r.label): r.label for r in self.records if r.label is not None}
        return sorted(by_text.values(), key=lambda label: (isinstance(label, str), label))

    @cached_property
    def numbers(self) -> Array:
        """Each photo's place in ``classes``, or -1 without a label."""
        place = {str(label): number for number, label in enumerate(self.classes)}
        return np.array(
            [UNLABELLED if r.label is None else place[str(r.label)] for r in self.records], int
        )

    @property
    def sizes(self) -> Array:
        return np.bincount(self.numbers[self.numbers >= 0], minlength=len(self.classes))

    def with_photos(
        self, described: Iterable[tuple[Entry, Description]], relabel: bool = False
    ) -> "Gallery":
        """Add photos. A known photo keeps its label, unless it had none or ``relabel`` is set."""
        rows = {row[0].digest: row for row in self._rows()}
        spelling = {str(label): label for label in self.classes}
        for entry, (digest, views, moment) in _without_conflicts(described):
            label = entry.label
            if label is not None:
                label = spelling.setdefault(str(label), label)
            if known := rows.get(digest):
                old = known[0].label
                if label is None or label == old:
                    continue
                if old is not None and not relabel:
                    warn(
                        f"{entry}: conflict: given as {label!r}, but the model has it as {old!r}; "
                        "it stays so unless you relabel (--relabel)"
                    )
                    continue
            record = Record(digest, label, entry.stored_name(digest), entry.group, moment)
            rows[digest] = record, *views
        return self._of([rows[digest] for digest in sorted(rows)])

    def without(self, label: Label | None, photo: str | None) -> "Gallery":
        """Drop a label's photos, or one photo, named as the model names it."""
        if label is None and photo is None:
            raise DataError("give a label, a photo's name, or both")
        found = list(self.records) if label is None else self._labelled(label)
        if photo is not None:
            name = composed(photo).replace("\\", "/")
            found = [r for r in found if name in (r.name, r.digest[:12])] or [
                r for r in found if PurePosixPath(r.name).name == name
            ]
            if not found:
                raise DataError(f"the model has no photo {photo!r}; info --photos lists them")
            if len(found) > 1:
                choices = ", ".join(f"{r.digest[:12]} ({r.name})" for r in found[:5])
                raise DataError(f"several photos are named {photo!r}; give one of {choices}")
        gone = {record.digest for record in found}
        rest = [row for row in self._rows() if row[0].digest not in gone]
        if all(row[0].label is None for row in rest):
            raise DataError("that would leave the model empty; delete its file instead")
        return self._of(rest)

    def renamed(self, old: Label, new: Label) -> "Gallery":
        """Give a label another name; if that name is in use, the two become one."""
        moved, new = {record.digest for record in self._labelled(old)}, clean_label(new)
        new = next((label for label in self.classes if str(label) == str(new)), new)
        records = (r._replace(label=new) if r.digest in moved else r for r in self.records)
        return replace(self, records=tuple(records))

    def _labelled(self, label: Label) -> list[Record]:
        text = str(clean_label(label))
        found = [r for r in self.records if r.label is not None and str(r.label) == text]
        if not found:
            from difflib import get_close_matches

            close = get_close_matches(text, map(str, self.classes), 1)
            hint = f"did you mean {close[0]!r}?" if close else "info lists its labels"
            raise DataError(f"the model has no label {text!r}; {hint}")
        return found

    def _rows(self) -> list[tuple[Record, Array, Array]]:
        return list(zip(self.records, self.descriptors, self.parts, strict=True))

    @staticmethod
    def _of(rows: Sequence[tuple[Record, Array, Array]]) -> "Gallery":
        if all(row[0].label is None for row in rows):
            raise DataError("no labelled photo could be used; check the paths and the warnings")
        records, descriptors, parts = zip(*rows, strict=True)
        return Gallery(records, np.array(descriptors), np.array(parts))


def _without_conflicts(
    described: Iterable[tuple[Entry, Description]],
) -> Iterable[tuple[Entry, tuple[str, tuple[Array, Array], int]]]:
    """Each photo once, and none that was given two labels."""
    copies: dict[str, list[Entry]] = {}
    contents = {}
    for entry, (digest, views, moment) in described:
        copies.setdefault(digest, []).append(entry)
        contents[digest] = digest, (views[0].copy(), views[1:].astype(np.float16)), moment
    for digest, entries in copies.items():
        by_label = {str(entry.label): entry for entry in entries if entry.label is not None}
        if len(by_label) > 1:
            claims = " and ".join(f"{entry} ({label})" for label, entry in by_label.items())
            warn(f"conflict: {claims} are the same photo; skipped until it has one label")
            continue
        first = min(entries, key=lambda entry: (entry.label is None, entry.stored_name(digest)))
        yield first, contents[digest]
