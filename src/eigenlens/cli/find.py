"""The find command."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from eigenlens.cli import options
from eigenlens.cli.into import Into, photos_and_filing, report
from eigenlens.cli.output import Output, chosen_format, path_from, results_to
from eigenlens.cli.terminal import csv_printer, say


def find(
    photos: options.Photos,
    like: Annotated[
        list[str] | None,
        Option(metavar="PHOTO", help="An example, from anywhere. May be repeated."),
    ] = None,
    model: Annotated[
        Path | None, Option("--model", metavar="MODEL", help="Take the examples from this model.")
    ] = None,
    label: Annotated[
        str | None, Option(metavar="NAME", help="For --model: the building to look for.")
    ] = None,
    top: Annotated[int, Option(min=1, metavar="N", help="How many photos to list.")] = 20,
    into: Into = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
    output: Output = None,
    features: options.Features = options.DEFAULT_FEATURES,
    weights: options.Weights = None,
    scheduler: options.Scheduler = None,
    no_cache: options.NoCache = False,
) -> None:
    """List the photos of one thing, best first. The first search indexes the photos."""
    if bool(like) == bool(model) or bool(model) != (label is not None):
        raise typer.BadParameter("give either --like PHOTO, or --model MODEL with --label NAME")
    form = chosen_format(output, json=as_json, csv=as_csv)
    from eigenlens.archive.search import find_photos
    from eigenlens.recognition.persistence import load_model

    known = load_model(model, weights) if model else None
    chosen = options.chosen_features(features, weights)
    entries, filing = photos_and_filing(photos, into)
    with results_to(output, model, *photos, *like or ()):
        with options.photo_runner(scheduler, no_cache, then="Searching") as runner:
            found = find_photos(
                entries,
                like or None,
                model=known,
                label=label,
                top=top,
                features=chosen,
                runner=runner,
            )
        write = csv_printer(["path", "score"]) if form == "csv" else None
        for photo, score in found:
            if write:
                write([path_from(output, photo), f"{score:.4f}"])
            elif form:
                print(json.dumps({"photo": photo, "score": round(score, 4)}))
            else:
                say(f"{score:.2f}  {photo}")
    if filing:
        for photo, _ in found:
            filing.add(f"like {Path(like[0]).stem}" if like else label, photo)
    report(filing)
