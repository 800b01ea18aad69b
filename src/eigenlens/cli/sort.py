"""The sort command."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from eigenlens.cli import options
from eigenlens.cli.into import Into, photos_and_filing, report
from eigenlens.cli.output import Output, chosen_format, path_from, results_to
from eigenlens.cli.terminal import csv_printer, say
from eigenlens.text import counted

if TYPE_CHECKING:
    from eigenlens.archive.filing import Filing
    from eigenlens.archive.piles import SortedPhoto

_EXAMPLES = 3


def sort(
    photos: options.Photos,
    model: Annotated[
        Path | None,
        Option("--model", metavar="MODEL", help="Give the buildings that it knows their names."),
    ] = None,
    into: Into = None,
    as_csv: options.Csv = False,
    output: Output = None,
    features: options.Features = options.DEFAULT_FEATURES,
    weights: options.Weights = None,
    scheduler: options.Scheduler = None,
    no_cache: options.NoCache = False,
) -> None:
    """Put unlabelled photos into piles. No file is moved."""
    from eigenlens.archive.piles import sort_photos
    from eigenlens.recognition.persistence import load_model

    known = load_model(model, weights) if model else None
    chosen = options.chosen_features(features, weights)
    entries, filing = photos_and_filing(photos, into)
    with results_to(output, model, *photos):
        with options.photo_runner(scheduler, no_cache, then="Sorting") as runner:
            piles = _by_label(sort_photos(entries, known, features=chosen, runner=runner))
        if filing:
            _file(piles, filing, set(map(str, known.gallery.labels if known else ())))
        report(filing)
        if chosen_format(output, csv=as_csv):
            write = csv_printer(["path", "label"])
            for label, paths in piles.items():
                for path in paths:
                    write([path_from(output, path), label])
            return
        for label, paths in piles.items():
            more = ", ..." * (len(paths) > _EXAMPLES)
            examples = ", ".join(Path(path).name for path in paths[:_EXAMPLES]) + more
            say(f"{label or '(no pile)'}: {counted(len(paths), 'photo')}  {examples}")
        say()
        say("These are guesses. To look at them and name them: eigenlens label MODEL PHOTOS")


def _file(piles: dict[str, list[str]], filing: Filing, known: set[str]) -> None:
    for pile in piles.keys() - known - {""}:
        filing.check_holds_only(pile, piles[pile])
    for name in filter(None, piles):
        for photo in piles[name]:
            filing.add(name, photo)


def _by_label(found: list[SortedPhoto]) -> dict[str, list[str]]:
    """The largest first, and last the photos that fit no pile."""
    piles = defaultdict(list)
    for photo, label in found:
        piles["" if label is None else str(label)].append(photo)
    order = sorted(piles, key=lambda label: (not label, -len(piles[label]), len(label), label))
    return {label: piles[label] for label in order}
