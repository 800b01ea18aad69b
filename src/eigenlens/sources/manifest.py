"""CSV manifests, as spreadsheets save them."""

import csv
import io
import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from eigenlens.errors import DataError, warn
from eigenlens.sources.entry import Entry, clean_label
from eigenlens.sources.folders import PHOTO_SUFFIXES
from eigenlens.text import from_spreadsheet_cell

_HEADER_WITHIN = 20


def read_manifest(path: Path, labelled: bool) -> list[Entry]:
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise DataError(f"{path}: not UTF-8 text; save it as 'CSV UTF-8'") from None
    needed = ["path", "label"] if labelled else ["path"]
    header, rows = _table(path, text, needed)
    entries = []
    for number, cells in rows:
        origin = f"{path}, row {number}"
        if any(cells[len(header) :]):
            raise DataError(
                f"{origin}: more cells than the header has; put quotes round a name with a comma"
            )
        row = dict(zip(header, map(from_spreadsheet_cell, cells), strict=False))
        if not any(cells) or all(row.get(name, "").lower() == name for name in needed):
            continue
        if empty := [name for name in needed if not row.get(name)]:
            warn(f"{origin}: skipped, as its {empty[0]} is empty")
            continue
        name = _existing_spelling(path.parent, row["path"])
        label = clean_label(row["label"]) if labelled else None
        entries.append(Entry(path.parent / name, label, row.get("group", ""), name, origin))
    if not entries:
        raise DataError(f"{path}: lists no photos; add rows under the header")
    return entries


def _table(
    path: Path, text: str, needed: list[str]
) -> tuple[list[str], Iterator[tuple[int, list[str]]]]:
    """The header, found under any title rows and with any usual separator, and the rest."""
    closest: tuple[int, list[str]] = (1, [])
    for separator in ",;\t|":
        rows = _rows(path, text, separator)
        for _, (number, cells) in zip(range(_HEADER_WITHIN), rows, strict=False):
            header = [cell.lower() for cell in cells]
            if twice := [name for name in ("path", "label", "group") if header.count(name) > 1]:
                raise DataError(f"{path}, row {number}: two columns are named {twice[0]}; keep one")
            if all(name in header for name in needed):
                return header[: max(i for i, name in enumerate(header) if name) + 1], rows
            if any(name in header for name in needed):
                closest = number, header
    missing = " or ".join(name for name in needed if name not in closest[1])
    raise DataError(
        f"{path}, row {closest[0]}: the header has no column {missing}; "
        f"it should read {','.join(needed)}"
    )


def _rows(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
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


def _existing_spelling(folder: Path, name: str) -> str:
    """Windows writes backslashes, and macOS may store accents apart from their letters."""
    slashed = name.replace("\\", "/")
    spellings = [name, *(unicodedata.normalize(form, slashed) for form in ("NFC", "NFD"))]
    return next((each for each in spellings if os.path.exists(folder / each)), slashed)
