"""CSV manifests, which list photos."""

import os
import unicodedata
from pathlib import Path

from eigenlens.errors import DataError, warn
from eigenlens.sources.entry import Entry, clean_label
from eigenlens.sources.spreadsheet import read_table

_COLUMNS = "path", "label", "group"
# What identify --csv adds. Its output is meant to be corrected and fed back.
ANSWER_COLUMNS = "confidence", "best_guess", "nearest_photo", "error", "familiarity"


def read_manifest(path: Path, labelled: bool) -> list[Entry]:
    needed = ["path", "label"] if labelled else ["path"]
    header, rows = read_table(path, needed, _COLUMNS)
    if unused := [name for name in header if name not in _COLUMNS + ANSWER_COLUMNS]:
        advice = "; facts about a label go in a file for --details" * labelled
        warn(f"{path}: columns that are not used: {', '.join(dict.fromkeys(unused))}{advice}")
    entries = []
    for origin, row in rows:
        if empty := [name for name in needed if not row[name]]:
            warn(f"{origin}: skipped, as its {empty[0]} is empty")
            continue
        name = _existing_spelling(path.parent, row["path"])
        label = clean_label(row["label"]) if labelled else None
        entries.append(Entry(path.parent / name, label, row.get("group", ""), name, origin))
    if not entries:
        raise DataError(f"{path}: lists no photos; add rows under the header")
    return entries


def _existing_spelling(folder: Path, name: str) -> str:
    """Windows writes backslashes, and macOS may store accents apart from their letters."""
    slashed = name.replace("\\", "/")
    spellings = [name, *(unicodedata.normalize(form, slashed) for form in ("NFC", "NFD"))]
    return next((each for each in spellings if os.path.exists(folder / each)), slashed)
