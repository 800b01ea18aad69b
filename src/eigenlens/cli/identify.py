"""The identify command."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from eigenlens.cli import options
from eigenlens.cli.output import Output, chosen_format, path_from, results_to
from eigenlens.cli.summaries import hedged
from eigenlens.cli.terminal import csv_printer, say
from eigenlens.text import printable

if TYPE_CHECKING:
    from eigenlens.recognition.answers import Identification

Printer = Callable[["Identification"], None]


def identify(
    model: options.ModelFile,
    photos: options.Photos,
    top: Annotated[int, Option(min=1, metavar="K", help="Candidates for each photo.")] = 3,
    every_building: Annotated[
        bool, Option("--all", help="List every known building in a photo, with its box. Slower.")
    ] = False,
    within: Annotated[
        float | None,
        Option(metavar="METRES", help="Consider only buildings this near to the photo's GPS."),
    ] = None,
    at: Annotated[
        str | None, Option(metavar="LAT,LON", help="For --within: where the photos were taken.")
    ] = None,
    only: Annotated[
        list[str] | None, Option(metavar="LABEL", help="Consider only this label. May be repeated.")
    ] = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
    output: Output = None,
    threshold: options.Threshold = None,
    weights: options.Weights = None,
    scheduler: options.Scheduler = None,
    no_cache: options.NoCache = False,
) -> None:
    """Name each photo, or call it unknown."""
    form = chosen_format(output, json=as_json, csv=as_csv)
    from eigenlens.recognition.candidate_filter import CandidateFilter
    from eigenlens.recognition.persistence import load_model
    from eigenlens.sources.collection import listed_photos

    loaded = load_model(model, weights, threshold)
    if every_building:
        loaded.check_detects()  # before a CSV's header is printed
    with options.as_usage("--within or --at"):
        candidates = CandidateFilter(loaded.gallery.buildings, within, at, only or None)
    entries, failed = listed_photos(photos), False
    # Lines that arrive on the terminal are their own sign of progress.
    with (
        results_to(output, model, *photos),
        options.photo_runner(scheduler, no_cache, not sys.stdout.isatty()) as runner,
    ):
        show: Printer = _print_json if form else _print_line
        if form == "csv":
            show = (_buildings_csv_printer if every_building else _csv_printer)(output)
        answers = loaded.identify(entries, top, runner, candidates, every_building)
        for entry, answer in zip(entries, answers, strict=True):
            if answer.error and form != "json":
                print(printable(f"error: {entry}: {answer.error}"), file=sys.stderr)
            show(answer)
            failed |= answer.error is not None
    raise typer.Exit(int(failed))


def _print_json(answer: "Identification") -> None:
    print(json.dumps(answer.as_dict()))


def _print_line(answer: "Identification") -> None:
    if answer.error:
        return
    names = [str(candidate.label) for candidate in answer.candidates]
    turned = f"  turned {answer.rotation} degrees" if answer.rotation else ""
    if not names:
        say(f"{answer.photo}: (unknown)  no building is in range")
    elif answer.label is None:
        say(f"{answer.photo}: (unknown)  nearest: {', '.join(names)}")
    elif answer.buildings:
        for each in answer.buildings:
            box = " ".join(f"{side:.2f}" for side in each.box)
            say(f"{answer.photo}: {hedged(each.label, each.confidence)}{turned}  box: {box}")
    else:
        rest = f"  then: {', '.join(names[1:])}" if names[1:] else ""
        say(f"{answer.photo}: {hedged(answer.label, answer.confidence)}{turned}{rest}")


def _csv_printer(output: Path | None) -> Printer:
    from eigenlens.sources.manifest import ANSWER_COLUMNS

    write = csv_printer(["path", "label", *ANSWER_COLUMNS])

    def write_answer(answer: "Identification") -> None:
        path = path_from(output, answer.photo)
        if not answer.candidates:
            write([path, None, None, None, None, answer.error, None, None])
            return
        best = answer.candidates[0]
        guess = f"{answer.confidence:.4f}", best.label, best.nearest_photo
        write([path, answer.label, *guess, None, f"{answer.familiarity:.4f}", answer.rotation])

    return write_answer


def _buildings_csv_printer(output: Path | None) -> Printer:
    """A row for each building, or one with no label for a photo that has none."""
    sides = "left", "top", "right", "bottom"
    write = csv_printer(["path", "label", "confidence", *sides, "rotation", "error"])

    def write_answer(answer: "Identification") -> None:
        path = path_from(output, answer.photo)
        for each in answer.buildings or ():
            write([path, each.label, f"{each.confidence:.4f}", *each.box, answer.rotation, None])
        if not answer.buildings:
            write([path, *[None] * 7, answer.error])

    return write_answer
