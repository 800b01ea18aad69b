"""A model's buildings, as a table. A photo names its building by the row."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from eigenlens.errors import DataError, warn
from eigenlens.sources.details import Details, DetailsRow
from eigenlens.sources.entry import Label, clean_label
from eigenlens.sources.positions import degrees


@dataclass(frozen=True)
class Building:
    label: Label
    details: Details = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if self.details.keys() & {"lat", "lon"}:  # a file may hold anything
            for axis in ("lat", "lon"):
                if degrees(axis, self.details.get(axis)) != self.details[axis]:
                    raise ValueError(f"{axis} is not a number")


def rows_by_label(buildings: Sequence[Building]) -> dict[str, int]:
    """Labels that read the same as text, such as 7 and "7", are one label."""
    return {str(building.label): row for row, building in enumerate(buildings)}


def find_building(buildings: Sequence[Building], label: Label) -> int:
    rows, text = rows_by_label(buildings), str(clean_label(label))
    if text not in rows:
        raise DataError(_no_such_label(text, rows))
    return rows[text]


def detailed(buildings: Sequence[Building], rows: Iterable[DetailsRow]) -> tuple[Building, ...]:
    """Each given column replaces the one of its name. Other columns and labels stay as they are."""
    table, known = list(buildings), rows_by_label(buildings)
    for origin, label, columns in rows:
        if (row := known.get(str(label))) is None:
            warn(f"{origin}: skipped: {_no_such_label(str(label), known)}")
            continue
        merged = (table[row].details | columns).items()
        table[row] = replace(table[row], details={k: v for k, v in merged if v != ""})
    return tuple(table)


def _no_such_label(text: str, labels: Iterable[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(text, labels, 1)
    hint = f"did you mean {close[0]!r}?" if close else "info lists its labels"
    return f"the model has no label {text!r}; {hint}"


def label_order(label: Label) -> tuple[bool, Label]:
    return isinstance(label, str), label
