"""Where each training photo was taken, for a model that is to keep that."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from eigenlens.errors import PhotoError, warn
from eigenlens.imaging.photo import photo_position
from eigenlens.imaging.positions import Position
from eigenlens.sources.details import AXES, parsed_columns
from eigenlens.sources.entry import Entry
from eigenlens.text import counted


def with_positions(entries: Sequence[Entry]) -> list[Entry]:
    """From a manifest's ``lat`` and ``lon``, or else from the photo's own GPS."""
    placed = [replace(entry, position=_position(entry)) for entry in entries]
    if lacking := [entry for entry in placed if not entry.position and not entry.stranger]:
        warn(
            f"no position for {counted(len(lacking), 'photo')}, such as {lacking[0]}; "
            "for photos without GPS, give a CSV with the columns path,label,lat,lon"
        )
    return placed


def warn_of_unused_positions(entries: Sequence[Entry]) -> None:
    if stating := next(filter(_position_cells, entries), None):
        warn(f"{stating.origin}: lat and lon are not used; to keep them, give --positions")


def _position_cells(entry: Entry) -> dict[str, str]:
    cells = entry.columns or {}
    if cells.keys() >= {"confidence", "rotation"}:  # identify wrote it, so they may be a label's
        return {}
    return {name: cell for name, cell in cells.items() if name.lower() in AXES}


def _position(entry: Entry) -> Position | None:
    stated = parsed_columns(entry.origin, _position_cells(entry))
    if isinstance(lat := stated.get("lat"), float):
        return Position(lat, float(stated["lon"]))
    with suppress(PhotoError):  # it is named when it is described
        return photo_position(entry.photo)
    return None
