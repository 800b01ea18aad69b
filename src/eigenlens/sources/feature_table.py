"""A CSV with one sample a row: its features as numbers, and a label."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from eigenlens.errors import DataError, warn
from eigenlens.numerics.arrays import Array
from eigenlens.sources.manifest import SYNONYMS
from eigenlens.sources.spreadsheet import Row, read_table

_LABEL_NAMES = "label", "class", "target", "category", "species", "y"
_ROW_NUMBERS = {"id", "index"}  # in a sorted file they would give the label away


def read_feature_table(path: Path) -> tuple[Array, Array, Array | None, list[str]] | None:
    """Rows, labels, groups and column names; None if it lists photos, or has no label column."""
    for label in _LABEL_NAMES:
        try:
            header, rows = read_table(path, [label], ["group", "path"])
            break
        except DataError:
            continue
    else:
        return None
    columns = [name for name in header if name not in (label, "group")]
    numeric = [name for name in columns if rows and not np.isnan(_number(rows[0].cells[name]))]
    lists_photos = any(SYNONYMS["path"].fullmatch(name) for name in {*columns} - {*numeric})
    if "path" in header or lists_photos or 2 * len(numeric) <= len(columns):
        return None
    if twins := [name for name in columns if name.lower() in _LABEL_NAMES[:-1]]:
        raise DataError(f"{path}: both {label} and {twins[0]} could be the label; remove one")
    if counters := [name for name in columns if name.lower() in _ROW_NUMBERS]:
        warn(f"{path}: left out the column {counters[0]}, which is no feature")
    features = [name for name in columns if name not in counters]
    X = np.array([_features(row, label, features) for row in rows])
    groups = (
        np.array([row.cells["group"] or row.origin for row in rows]) if "group" in header else None
    )
    return X, np.array([row.cells[label] for row in rows]), groups, features


def _features(row: Row, label: str, names: list[str]) -> Array:
    values = np.array([_number(row.cells[name]) for name in names])
    if not row.cells[label]:
        raise DataError(f"{row.origin}: its {label} is empty; fill it, or remove the row")
    if not np.isfinite(values).all():
        name = names[np.isfinite(values).argmin()]
        raise DataError(
            f"{row.origin}: {name} is {row.cells[name]!r}; give a number such as 1234.5 or 1234,5"
        )
    return values


def _number(cell: str) -> float:
    """NaN for anything else, and for "1,234", which may be a thousand times "1.234"."""
    whole, comma, decimals = cell.partition(",")
    if not (comma and len(decimals) == 3 and 0 < len(whole.lstrip("-0")) <= 3):
        with suppress(ValueError):
            return float(cell.replace(",", "."))
    return np.nan
