"""The option --into, which identify, sort and find share."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from eigenlens.text import counted, printable

if TYPE_CHECKING:
    from eigenlens.archive.filing import Filing
    from eigenlens.sources.entry import Entry

Into = Annotated[
    Path | None,
    Option(metavar="DIR", help="File links to the photos here, in a folder for each name."),
]


def photos_and_filing(
    photos: Sequence[str], into: Path | None
) -> tuple[list[Entry], Filing | None]:
    from eigenlens.archive.filing import Filing
    from eigenlens.sources.collection import listed_photos

    filing, entries = Filing(into) if into else None, listed_photos(photos)
    return filing.outside(entries) if filing else entries, filing


def report(filing: Filing | None) -> None:
    if filing:
        text = f"Filed {counted(filing.added, 'new photo')} in {filing.root}."
        print(printable(text), file=sys.stderr)
