"""What a user tells about each label: a position, and any other columns."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from eigenlens.errors import DataError, ParameterError, warn
from eigenlens.imaging.positions import degrees
from eigenlens.sources.entry import Label, clean_label, composed
from eigenlens.sources.spreadsheet import read_table

type Details = dict[str, str | float]  # lat and lon are numbers, and the rest is text
AXES = {"lat": "lat", "latitude": "lat"} | dict.fromkeys(["lon", "long", "lng", "longitude"], "lon")


class DetailsRow(NamedTuple):
    origin: str
    label: Label
    columns: Details  # an empty text takes that detail away


def read_details(source: Any) -> list[DetailsRow]:
    """From a CSV file with a ``label`` column, or a mapping from each label to its columns."""
    if source is None:
        return []
    if isinstance(source, str | os.PathLike):
        return _from_file(Path(source))
    if isinstance(source, Mapping) and all(isinstance(row, Mapping) for row in source.values()):
        return [_row(f"details of {label}", label, cells) for label, cells in source.items()]
    raise DataError("details must be a CSV's path, or a mapping such as {'Mill': {'built': 1820}}")


def _from_file(path: Path) -> list[DetailsRow]:
    if not path.is_file():
        raise DataError(f"{path}: no such file; give a CSV with columns such as label,lat,lon")
    header, table = read_table(path, ["label"])
    if len(header) == 1 or not table:
        raise DataError(f"{path}: holds no details; give rows under a header such as label,lat,lon")
    rows: dict[Label, DetailsRow] = {}
    for origin, cells in table:
        if not (label := cells.pop("label")):
            warn(f"{origin}: skipped, as its label is empty")
            continue
        row = _row(origin, label, cells)
        if rows.setdefault(row.label, row).columns != row.columns:
            raise DataError(f"{origin}: {label} has other details in an earlier row; keep one")
    return list(rows.values())


def column_key(name: str) -> str:
    """The same for names that a visitor would read as one: Opening hours, and opening_hours."""
    return " ".join(composed(name).casefold().replace("_", " ").split())


def _row(origin: str, label: Any, cells: Mapping[Any, Any]) -> DetailsRow:
    return DetailsRow(origin, clean_label(label), parsed_columns(origin, cells))


def parsed_columns(origin: str, cells: Mapping[Any, Any]) -> Details:
    """As text, but for a position, which is checked and goes by the names lat and lon."""
    columns: Details = {}
    for name, value in cells.items():
        # A missing value is None, or pandas' NaN, which differs from itself.
        text = "" if value is None or value != value else str(value).strip()
        axis = AXES.get(str(name).lower())
        if (key := axis or column_key(str(name))) in map(column_key, columns):
            raise DataError(f"{origin}: two columns give {key}; keep one")
        try:
            columns[axis or str(name)] = degrees(axis, text) if axis and text else text
        except ParameterError as error:
            raise DataError(f"{origin}: {error}; got {text!r}") from None
    if type(columns.get("lat")) is not type(columns.get("lon")):
        raise DataError(f"{origin}: half a position; give both lat and lon, or neither")
    return columns
