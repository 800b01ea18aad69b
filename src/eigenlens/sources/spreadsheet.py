"""CSV tables, as spreadsheets save them."""

import csv
import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from eigenlens.errors import DataError
from eigenlens.sources.folders import PHOTO_SUFFIXES
from eigenlens.text import from_spreadsheet_cell

_HEADER_WITHIN = 20
_NumberedRows = Iterator[tuple[int, list[str]]]


class Row(NamedTuple):
    origin: str  # the file and the row's number, for messages
    cells: dict[str, str]  # one for each named column


def read_table(
    path: Path, needed: Sequence[str], optional: Sequence[str] | None = None
) -> tuple[list[str], list[Row]]:
    """The columns' names, and the rows that hold anything.

    The ``needed`` and ``optional`` names are found in any case, and may stand only once.
    Without ``optional``, no name may stand twice.
    """
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise DataError(f"{path}: not UTF-8 text; save it as 'CSV UTF-8'") from None
    header_number, spelt, numbered = _header(path, text, needed)
    known, lowered = [*needed, *(optional or ())], [name.lower() for name in spelt]
    single = filter(None, lowered) if optional is None else known
    if twice := [name for name in single if lowered.count(name) > 1]:
        raise DataError(f"{path}, row {header_number}: two columns are named {twice[0]}; keep one")
    header = [name.lower() if name.lower() in known else name for name in spelt]
    rows = []
    for number, cells in numbered:
        origin = f"{path}, row {number}"
        if any(cells[len(header) :]):
            raise DataError(
                f"{origin}: more cells than the header has; put quotes round a cell with a comma"
            )
        padded = map(from_spreadsheet_cell, cells + [""] * len(header))
        named = {name: cell for name, cell in zip(header, padded, strict=False) if name}
        if any(cells) and not all(named[name].lower() == name for name in needed):
            rows.append(Row(origin, named))
    return list(filter(None, header)), rows


def _header(path: Path, text: str, needed: Sequence[str]) -> tuple[int, list[str], _NumberedRows]:
    """Its row, found under any titles and with any usual separator; its names; and the rest."""
    closest: tuple[int, list[str]] = (1, [])
    for separator in ",;\t|":
        rows = _rows(path, text, separator)
        for _, (number, cells) in zip(range(_HEADER_WITHIN), rows, strict=False):
            header = [cell.lower() for cell in cells]
            if all(name in header for name in needed):
                return number, cells[: max(i for i, name in enumerate(cells) if name) + 1], rows
            if any(name in header for name in needed):
                closest = number, header
    missing = " or ".join(name for name in needed if name not in closest[1])
    raise DataError(
        f"{path}, row {closest[0]}: the header has no column {missing}; "
        f"it should read {','.join(needed)}"
    )


def _rows(path: Path, text: str, separator: str) -> _NumberedRows:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            # A cell that has swallowed the names of later photos was never closed.
            if any(separator in cell.partition("\n")[2] and _names_photo(cell) for cell in cells):
                raise DataError(f"{path}, row {number}: a quote is never closed; close it")
            yield number, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise DataError(f"{path}, row {number + 1}: not valid CSV ({error})") from None


def _names_photo(cell: str) -> bool:
    return any(suffix in cell.lower() for suffix in PHOTO_SUFFIXES)
