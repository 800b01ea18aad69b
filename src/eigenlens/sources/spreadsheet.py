"""CSV tables, as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from eigenlens.errors import DataError
from eigenlens.text import from_spreadsheet_cell

_HEADER_WITHIN = 20
_SEPARATORS = ",;\t|"
_NumberedRows = Iterator[tuple[int, list[str]]]


class Row(NamedTuple):
    origin: str  # the file and the row's number, for messages
    cells: dict[str, str]  # one for each named column


def read_table(
    path: Path,
    needed: Sequence[str],
    optional: Sequence[str] | None = None,
    synonyms: Mapping[str, re.Pattern[str]] | None = None,
) -> tuple[list[str], list[Row]]:
    """The columns' names, and the rows that hold anything.

    The ``needed`` and ``optional`` names are found in any case, and may stand only once.
    Without ``optional``, no name may stand twice. A needed column that is absent may go by
    one of its ``synonyms``.
    """
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise DataError(f"{path}: not UTF-8 text; save it as 'CSV UTF-8'") from None
    header_number, spelt, numbered = _header(path, text, needed, synonyms or {})
    lines = [(number, cells) for number, cells in numbered if any(cells)]
    width, spelt = len(spelt), spelt[: max(i for i, name in enumerate(spelt) if name) + 1]
    titles = [name.lower() for name in spelt]
    for name in needed:
        first, *others = _columns_for(name, spelt, synonyms or {})
        if others and name not in titles:
            raise DataError(
                f"{path}, row {header_number}: both {spelt[first]} and {spelt[others[0]]} could "
                f"be the {name}; name one of them {name}"
            )
        spelt[first] = name
    known, lowered = [*needed, *(optional or ())], [name.lower() for name in spelt]
    single = filter(None, lowered) if optional is None else known
    if twice := [name for name in single if lowered.count(name) > 1]:
        raise DataError(f"{path}, row {header_number}: two columns are named {twice[0]}; keep one")
    header = [name.lower() if name.lower() in known else name for name in spelt]
    for place, name in enumerate(header):
        while name and header[place] in header[:place]:
            header[place] += "_"
    # Some programs end every row with a separator. Otherwise a spare empty cell means that a
    # comma has pushed text into the optional columns.
    if len(lines) > 1 and ", " not in text:
        width = max(width, min(len(cells) for _, cells in lines))
    optional_from = max(2, max(map(header.index, needed)) + 1)
    rows = []
    for number, cells in lines:
        origin = f"{path}, row {number}"
        if any(cells[len(header) :]) or (len(cells) > width and any(cells[optional_from:])):
            raise DataError(
                f"{origin}: more cells than the header has; put quotes round a cell with a comma"
            )
        padded = map(from_spreadsheet_cell, cells + [""] * len(header))
        named = {name: cell for name, cell in zip(header, padded, strict=False) if name}
        # Files that were joined repeat their header.
        if any(
            cell.lower() not in ("", titles[header.index(name)]) for name, cell in named.items()
        ):
            rows.append(Row(origin, named))
    return list(filter(None, header)), rows


def _columns_for(name: str, cells: list[str], synonyms: Mapping[str, re.Pattern[str]]) -> list[int]:
    exact = [i for i, cell in enumerate(cells) if cell.lower() == name]
    if exact or name not in synonyms:
        return exact
    return [i for i, cell in enumerate(cells) if synonyms[name].fullmatch(cell)]


def _header(
    path: Path, text: str, needed: Sequence[str], synonyms: Mapping[str, re.Pattern[str]]
) -> tuple[int, list[str], _NumberedRows]:
    """Its row, found under any titles and with any usual separator; its names; and the rest."""
    closest: tuple[int, list[str]] = (1, [])
    bad_quotes = []
    for separator in _SEPARATORS:
        rows = _rows(path, text, separator)
        try:
            for _, (number, cells) in zip(range(_HEADER_WITHIN), rows, strict=False):
                found = [name for name in needed if _columns_for(name, cells, synonyms)]
                if len(found) == len(needed):
                    return number, cells, rows
                if found:
                    closest = number, found
        except DataError as error:  # with the wrong separator, good quotes look bad too
            bad_quotes.append(error)
    if len(bad_quotes) == len(_SEPARATORS) and not closest[1]:
        raise bad_quotes[0]
    missing = " or ".join(name for name in needed if name not in closest[1])
    raise DataError(
        f"{path}, row {closest[0]}: the header has no column {missing}; "
        f"it should read {','.join(needed)}"
    )


def _rows(path: Path, text: str, separator: str) -> _NumberedRows:
    def reader(text: str, strict: bool) -> Iterator[list[str]]:
        file = io.StringIO(text, newline="")
        return csv.reader(file, delimiter=separator, skipinitialspace=True, strict=strict)

    # Strict reading finds a quote that is never closed, but would refuse a space after one that is.
    tidied, number = re.sub(rf'" +(?=[{separator}\r\n]|\Z)', '"', text), 0
    both = zip(reader(tidied, strict=True), reader(text, strict=False), strict=True)
    try:
        for number, (_, cells) in enumerate(both, 1):
            yield number, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise DataError(
            f"{path}, row {number + 1}: a quote is never closed ({error}); close it, and write a "
            'quote within a quoted cell as ""'
        ) from None
