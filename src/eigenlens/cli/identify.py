"""The identify command."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from eigenlens.cli import options
from eigenlens.cli.into import Into, photos_and_filing, report
from eigenlens.cli.output import Output, chosen_format, results_to
from eigenlens.errors import DataError
from eigenlens.text import printable

if TYPE_CHECKING:
    from eigenlens.recognition.answers import Identification


def identify(
    model: options.ModelFile,
    photos: options.Photos,
    top: Annotated[int, Option(min=1, metavar="K", help="Candidates for each photo.")] = 3,
    every_building: Annotated[
        bool, Option("--all", help="List every known building in a photo, with its box. Slower.")
    ] = False,
    within: options.Within = None,
    at: options.At = None,
    only: options.Only = None,
    xmp: Annotated[
        bool, Option("--xmp", help="Write the names as keywords, in a sidecar IMG.jpg.xmp.")
    ] = False,
    into: Into = None,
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
    from eigenlens.cli.answers import Printer, print_json, print_line, table_printer
    from eigenlens.recognition.candidate_filter import CandidateFilter
    from eigenlens.recognition.persistence import load_model

    loaded = load_model(model, weights, threshold)
    if every_building:
        loaded.check_detects()  # before a CSV's header is printed
    with options.as_usage("--within or --at"):
        candidates = CandidateFilter(loaded.gallery, within, at, only or None)
    (entries, filing), failed = photos_and_filing(photos, into), False
    # Lines that arrive on the terminal are their own sign of progress.
    with (
        results_to(output, model, *photos),
        options.photo_runner(scheduler, no_cache, not sys.stdout.isatty()) as runner,
    ):
        show: Printer = print_json if form else print_line
        if form == "csv":
            show = table_printer(output, entries, loaded, every_building)
        answers = loaded.identify(entries, top, runner, candidates, every_building)
        for entry, answer in zip(entries, answers, strict=True):
            if answer.error and form != "json":
                print(printable(f"error: {entry}: {answer.error}"), file=sys.stderr)
            show(entry, answer)
            failed |= answer.error is not None or (xmp and _write_sidecar(answer))
            if filing:
                for each in answer.named:
                    filing.add(each.label, answer.photo)
    report(filing)
    raise typer.Exit(int(failed))


def _write_sidecar(answer: Identification) -> bool:
    """Says whether it failed."""
    from eigenlens.archive.sidecars import keywords_for, write_keywords

    try:
        write_keywords(answer.photo, keywords_for(answer))
    except DataError as error:
        print(printable(f"error: {error}"), file=sys.stderr)
        return True
    return False
