"""A model's buildings, as a table. A photo names its building by the row."""

from collections.abc import Sequence
from dataclasses import dataclass

from eigenlens.errors import DataError
from eigenlens.sources.entry import Label, clean_label


@dataclass(frozen=True)
class Building:
    label: Label


def rows_by_label(buildings: Sequence[Building]) -> dict[str, int]:
    """Labels that read the same as text, such as 7 and "7", are one label."""
    return {str(building.label): row for row, building in enumerate(buildings)}


def find_building(buildings: Sequence[Building], label: Label) -> int:
    rows, text = rows_by_label(buildings), str(clean_label(label))
    if text not in rows:
        from difflib import get_close_matches

        close = get_close_matches(text, rows, 1)
        hint = f"did you mean {close[0]!r}?" if close else "info lists its labels"
        raise DataError(f"the model has no label {text!r}; {hint}")
    return rows[text]


def label_order(label: Label) -> tuple[bool, Label]:
    return isinstance(label, str), label
