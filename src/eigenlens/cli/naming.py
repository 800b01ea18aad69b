"""The commands that read a model: identify, evaluate and info."""

import json
import sys
from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from eigenlens.cli import options
from eigenlens.cli.summaries import contents, hedged, show_advice, show_evaluation, show_model
from eigenlens.cli.terminal import csv_printer, say, show_table
from eigenlens.text import printable

if TYPE_CHECKING:
    from eigenlens.recognition.answers import Identification


def identify(
    model: options.ModelFile,
    photos: options.Photos,
    top: Annotated[int, Option(min=1, metavar="K", help="Candidates for each photo.")] = 3,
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
    threshold: options.Threshold = None,
    weights: options.Weights = None,
    scheduler: options.Scheduler = None,
    no_cache: options.NoCache = False,
) -> None:
    """Name each photo, or call it unknown."""
    options.one_format(json=as_json, csv=as_csv)
    from eigenlens.recognition.narrowing import Narrowing
    from eigenlens.recognition.persistence import load_model
    from eigenlens.sources.collection import listed_photos

    loaded = load_model(model, weights, threshold)
    with options.as_usage("--within or --at"):
        narrowing = Narrowing(loaded.gallery.buildings, within, at, only or None)
    entries, failed = listed_photos(photos), False
    show = _csv_printer() if as_csv else _print_json if as_json else _print_line
    # Lines that arrive on the terminal are their own sign of progress.
    with options.photo_runner(scheduler, no_cache, not sys.stdout.isatty()) as runner:
        answers = loaded.identify(entries, top, runner, narrowing)
        for entry, answer in zip(entries, answers, strict=True):
            if answer.error and not as_json:
                print(printable(f"error: {entry}: {answer.error}"), file=sys.stderr)
            show(answer)
            failed |= answer.error is not None
    raise typer.Exit(int(failed))


def evaluate(
    model: options.ModelFile,
    data: options.Data,
    as_json: options.Json = False,
    threshold: options.Threshold = None,
    weights: options.Weights = None,
    scheduler: options.Scheduler = None,
    no_cache: options.NoCache = False,
) -> None:
    """Measure a model on labelled photos that it has not seen."""
    from eigenlens.evaluation import scoring
    from eigenlens.recognition.persistence import load_model
    from eigenlens.sources.collection import labelled_photos

    loaded = load_model(model, weights, threshold)
    with options.photo_runner(scheduler, no_cache) as runner:
        found = scoring.evaluate(loaded, labelled_photos(data), runner)
    if as_json:
        print(json.dumps(found))
    else:
        show_evaluation(found)


def info(
    model: options.ModelFile,
    photos: Annotated[bool, Option("--photos", help="List every photo.")] = False,
    as_json: options.Json = False,
) -> None:
    """Show what a model holds."""
    from eigenlens.recognition.persistence import load_model
    from eigenlens.store.photos import STRANGER

    loaded = load_model(model)
    gallery = loaded.gallery
    sizes = {str(label): size for label, size in gallery.sizes.items()}
    labels = map(gallery.label_of, range(len(gallery.photos)))
    texts = ("" if label is None else str(label) for label in labels)
    listed = sorted(zip(gallery.photos.name, texts, strict=True))
    if as_json:
        facts = {"features": loaded.features.settings(), **asdict(loaded.recipe)}
        facts |= {"threshold": loaded.threshold, "labels": sizes, "review": asdict(loaded.review)}
        facts["strangers"] = gallery.n_strangers
        facts["details"] = {str(b.label): b.details for b in gallery.buildings if b.details}
        print(json.dumps(facts | ({"photos": listed} if photos else {})))
        return
    say(f"{model}: {contents(loaded)}.")
    show_model(loaded)
    say()
    if photos:
        strangers = set(gallery.photos.name[gallery.photos.y == STRANGER])
        rows = [(name, label or "(stranger)" * (name in strangers)) for name, label in listed]
        show_table(["Photo", "Label"], rows)
    else:
        show_table(["Label", "Photos"], sizes.items())
    show_advice(loaded)


def _print_json(answer: "Identification") -> None:
    print(json.dumps(answer.as_dict()))


def _print_line(answer: "Identification") -> None:
    if answer.error:
        return
    names = [str(candidate.label) for candidate in answer.candidates]
    if not names:
        say(f"{answer.photo}: (unknown)  no building is in range")
    elif answer.label is None:
        say(f"{answer.photo}: (unknown)  nearest: {', '.join(names)}")
    else:
        rest = f"  then: {', '.join(names[1:])}" if names[1:] else ""
        say(f"{answer.photo}: {hedged(answer.label, answer.confidence)}{rest}")


def _csv_printer() -> Callable[["Identification"], None]:
    from eigenlens.sources.manifest import ANSWER_COLUMNS

    write = csv_printer(["path", "label", *ANSWER_COLUMNS])

    def write_answer(answer: "Identification") -> None:
        if not answer.candidates:
            write([answer.photo, None, None, None, None, answer.error, None])
            return
        best = answer.candidates[0]
        guess = f"{answer.confidence:.4f}", best.label, best.nearest_photo
        write([answer.photo, answer.label, *guess, None, f"{answer.familiarity:.4f}"])

    return write_answer
