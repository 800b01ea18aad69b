"""An answer of identify as a line of text, of JSON, or of a CSV."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Any

from eigenlens.cli.output import path_from
from eigenlens.cli.summaries import hedged, position_text
from eigenlens.cli.terminal import csv_printer, say
from eigenlens.recognition.answers import Identification
from eigenlens.recognition.model import Model
from eigenlens.sources.entry import Entry
from eigenlens.sources.manifest import ANSWER_COLUMNS, BUILDING_COLUMNS, POSITION_COLUMNS

Printer = Callable[[Entry, Identification], None]
_Row = dict[str, Any]


def print_json(_: Entry, answer: Identification) -> None:
    print(json.dumps(answer.as_dict()))


def print_line(_: Entry, answer: Identification) -> None:
    if answer.error:
        return
    names = [str(candidate.label) for candidate in answer.candidates]
    turned = f"  turned {answer.rotation} degrees" if answer.rotation else ""
    at = position_text(answer.position)
    if not names:
        say(f"{answer.photo}: (unknown)  no building is in range")
    elif answer.label is None:
        say(f"{answer.photo}: (unknown)  nearest: {', '.join(names)}{at}")
    elif answer.buildings:
        for each in answer.buildings:
            box = " ".join(f"{side:.2f}" for side in each.box)
            say(f"{answer.photo}: {hedged(each.label, each.confidence)}{turned}  box: {box}{at}")
    else:
        rest = f"  then: {', '.join(names[1:])}" if names[1:] else ""
        say(f"{answer.photo}: {hedged(answer.label, answer.confidence)}{turned}{rest}{at}")


def table_printer(
    output: Path | None,
    entries: Sequence[Entry],
    model: Model,
    every_building: bool,
) -> Printer:
    """After our columns come a catalogue's own, and then the details of each row's label."""
    ours = ["path", "label", *(BUILDING_COLUMNS if every_building else ANSWER_COLUMNS)]
    ours += POSITION_COLUMNS * model.localises
    given = dict.fromkeys(name for entry in entries for name in entry.columns or ())
    earlier_answers = (
        {*ANSWER_COLUMNS, *POSITION_COLUMNS} if given.keys() >= {*ANSWER_COLUMNS[:4]} else set()
    )
    kept = [name for name in given if name not in earlier_answers]
    details = dict(zip(model.gallery.labels, model.gallery.details, strict=True))
    facts = [*dict.fromkeys(name for each in details.values() for name in each)]
    header = list(ours)
    for prefix, names in (("given_", kept), ("label_", facts)):
        for name in names:
            while name.lower() in map(str.lower, header):
                name = prefix + name
            header.append(name)
    write = csv_printer(header)

    def write_answer(entry: Entry, answer: Identification) -> None:
        path, theirs = path_from(output, answer.photo), [*map((entry.columns or {}).get, kept)]
        for row in _rows(answer):
            if answer.position:
                row.update(zip(POSITION_COLUMNS, astuple(answer.position), strict=True))
            its = details.get(row.get("label", ""), {})
            write([path, *map(row.get, ours[1:]), *theirs, *map(its.get, facts)])

    return write_answer


def _rows(answer: Identification) -> Iterator[_Row]:
    """One; or where every building was asked for, one for each."""
    for each in answer.buildings or ():
        row: _Row = {"label": each.label, "confidence": f"{each.confidence:.4f}"}
        yield row | each.box._asdict() | {"rotation": answer.rotation}
    if answer.buildings is None and answer.candidates:
        yield {
            "label": answer.label,
            "confidence": f"{answer.confidence:.4f}",
            "best_guess": answer.candidates[0].label,
            "nearest_photo": answer.candidates[0].nearest_photo,
            "familiarity": f"{answer.familiarity:.4f}",
            "rotation": answer.rotation,
        }
    elif not answer.buildings:
        yield {"error": answer.error}
