"""A model's buildings, as a table. A photo names its building by the row."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from eigenlens.errors import DataError, warn
from eigenlens.imaging.positions import degrees
from eigenlens.sources.details import Details, DetailsRow, column_key
from eigenlens.sources.entry import Label, clean_label, label_key
from eigenlens.text import folded

_WORD_GAP = re.compile(r"(?<=[^\W\d])[ _-]+|(?<=\d)[ _-]+(?=[^\W\d])")


@dataclass(frozen=True)
class Building:
    label: Label
    details: Details = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if self.details.keys() & {"lat", "lon"}:  # a file may hold anything
            for axis in ("lat", "lon"):
                if degrees(axis, self.details.get(axis)) != self.details[axis]:
                    raise ValueError(f"{axis} is not a number")

    def has_details(self, details: Details) -> bool:
        """Their order counts too, as pages show them in it."""
        return [*self.details.items()] == [*details.items()]


def rows_by_label(buildings: Sequence[Building]) -> dict[str, int]:
    """Labels that read the same as text, such as 7 and "7", are one label."""
    return {str(building.label): row for row, building in enumerate(buildings)}


class LabelIndex:
    """Finds a label's row. An exact spelling wins, as a saved model may hold both 2 and 2.0."""

    def __init__(self, buildings: Sequence[Building]) -> None:
        self._rows = {label_key(b.label): row for row, b in enumerate(buildings)}
        self._rows |= rows_by_label(buildings)

    def row_of(self, label: Label) -> int | None:
        return self._rows.get(str(label), self._rows.get(label_key(label)))


def find_building(buildings: Sequence[Building], label: Label) -> int:
    if (row := LabelIndex(buildings).row_of(label := clean_label(label))) is None:
        raise DataError(_no_such_label(str(label), rows_by_label(buildings)))
    return row


def with_labels(buildings: Sequence[Building], labels: Iterable[Label]) -> list[Building]:
    """A further building for each new label, in its shortest spelling. Near twins are named."""
    known = LabelIndex(buildings)
    new: dict[str, Label] = {}
    for label in sorted(labels, key=lambda label: (len(str(label)), str(label))):
        if known.row_of(label) is None:
            new.setdefault(label_key(label), label)
    for label, twin in near_twins(buildings, new.values()):
        warn(
            f"the label {label!r} is nearly the same as {twin!r}, and is kept apart; "
            "if they are one, rename merges them"
        )
    return [*buildings, *map(Building, new.values())]


def near_twins(
    buildings: Sequence[Building], new: Iterable[Label]
) -> Iterator[tuple[Label, Label]]:
    """Each new label that a person would read as a known or an earlier one, with that one."""
    seen = {_loosely(building.label): building.label for building in buildings}
    for label in new:
        if (twin := seen.setdefault(_loosely(label), label)) != label:
            yield label, twin


def _loosely(label: Label) -> str:
    return _WORD_GAP.sub("", folded(str(label))).rstrip(".\0")


def detailed(buildings: Sequence[Building], rows: Iterable[DetailsRow]) -> tuple[Building, ...]:
    """Each given column replaces the one of its name. Other columns and labels stay as they are."""
    table, known = list(buildings), LabelIndex(buildings)
    spelling = {column_key(name): name for each in reversed(table) for name in each.details}
    for origin, label, columns in rows:
        if (row := known.row_of(label)) is None:
            warn(f"{origin}: skipped: {_no_such_label(str(label), rows_by_label(buildings))}")
            continue
        given = {spelling.setdefault(column_key(name), name): v for name, v in columns.items()}
        table[row] = replace(table[row], details=_updated(table[row].details, given))
    return tuple(table)


def _updated(old: Details, given: Details) -> Details:
    """The given columns come in their own order, in the places of those that they replace."""
    keys, waiting = set(map(column_key, given)), iter(given.items())
    merged = [next(waiting, None) if column_key(k) in keys else (k, v) for k, v in old.items()]
    return {name: value for name, value in filter(None, [*merged, *waiting]) if value != ""}


def _no_such_label(text: str, labels: Iterable[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(text, labels, 1)
    hint = f"did you mean {close[0]!r}?" if close else "info lists its labels"
    return f"the model has no label {text!r}; {hint}"


def label_order(label: Label) -> tuple[bool, Label]:
    return isinstance(label, str), label
