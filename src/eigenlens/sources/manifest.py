"""CSV manifests, which list photos."""

import os
import re
import unicodedata
from pathlib import Path

from eigenlens.errors import DataError, warn
from eigenlens.sources.details import AXES
from eigenlens.sources.entry import Entry, clean_label
from eigenlens.sources.spreadsheet import read_table
from eigenlens.text import with_raw_bytes

_COLUMNS = "path", "label", "group"
SYNONYMS = {
    "path": re.compile(
        r"(file|image|img|photo|picture)([ _-]?file)?([ _-]?(name|path))?", re.IGNORECASE
    ),
    "label": re.compile(r"(label|class|category)([ _-]?name)?", re.IGNORECASE),
}
# What identify --csv adds. Its output is meant to be corrected and fed back.
ANSWER_COLUMNS = "confidence", "best_guess", "nearest_photo", "error", "familiarity", "rotation"
BUILDING_COLUMNS = "confidence", "left", "top", "right", "bottom", "rotation", "error"  # with --all
# Not lat and lon, or an estimate that is fed back would be kept as where the photo was taken.
POSITION_COLUMNS = "position_lat", "position_lon"


def read_manifest(path: Path, labelled: bool) -> list[Entry]:
    """A row whose label is empty gives an entry with none."""
    needed = ["path", "label"] if labelled else ["path"]
    header, rows = read_table(path, needed, _COLUMNS, SYNONYMS)
    expected = *_COLUMNS, *ANSWER_COLUMNS, *POSITION_COLUMNS, *AXES
    unused = [name for name in header if name.lower() not in expected]
    if labelled and unused:
        warn(
            f"{path}: columns that are not used: {', '.join(unused)}; "
            "facts about a label go in a file for --details"
        )
    entries = []
    for origin, row in rows:
        if not (given := row.pop("path")):
            warn(f"{origin}: skipped, as its path is empty")
            continue
        name = _existing_spelling(path.parent, given)
        label = clean_label(row["label"]) if labelled and row["label"] else None
        group = row.get("group", "")
        entries.append(Entry(path.parent / name, label, group, name, origin, columns=row))
    if not entries:
        raise DataError(f"{path}: lists no photos; add rows under the header")
    return entries


def _existing_spelling(folder: Path, name: str) -> str:
    """Windows writes backslashes, and macOS may store accents apart from their letters."""
    name = with_raw_bytes(name)
    slashed = name.replace("\\", "/")
    spellings = [name, *(unicodedata.normalize(form, slashed) for form in ("NFC", "NFD"))]
    return next((each for each in spellings if os.path.exists(folder / each)), slashed)
