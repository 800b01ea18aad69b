"""The add command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from eigenlens.cli import options
from eigenlens.cli.summaries import (
    contents,
    show_advice,
    show_lost_details,
    show_model,
)
from eigenlens.cli.terminal import say
from eigenlens.text import counted

if TYPE_CHECKING:
    from eigenlens.store.gallery import Gallery


def add(
    model: options.ModelFile,
    data: Annotated[
        Path | None, Argument(metavar="DATA", help="Label folders or a CSV, as for train.")
    ] = None,
    relabel: Annotated[
        bool, Option("--relabel", help="Give known photos their label in DATA, and keep MODEL.bak.")
    ] = False,
    unlabelled: options.Unlabelled = None,
    strangers: options.Strangers = None,
    details: options.Details = None,
    positions: options.Positions = False,
    weights: options.Weights = None,
    scheduler: options.Scheduler = None,
    no_cache: options.NoCache = False,
) -> None:
    """Add photos, labels or details to a model, without the old photos."""
    if data is None and not unlabelled and not strangers and not details:
        raise typer.BadParameter(
            "give DATA, --unlabelled PHOTOS, --strangers PHOTOS or --details FILE.csv"
        )
    from eigenlens.recognizer import Recognizer
    from eigenlens.store.writing import backup_path

    with Recognizer.editing(model, backup=relabel, weights=weights) as recognizer:
        before = recognizer.model.gallery
        with options.photo_runner(scheduler, no_cache, then="Learning") as runner:
            recognizer.add(
                data,
                unlabelled=unlabelled or None,
                strangers=strangers,
                details=details,
                positions=positions,
                relabel=relabel,
                runner=runner,
            )
    after = recognizer.model.gallery
    say(f"{_changes(before, after)}. {model} has {contents(recognizer.model)}.")
    show_lost_details(before, after)
    if relabel and after is not before:
        say(f"The previous model is {backup_path(model)}.")
    if after.photos is not before.photos:
        show_model(recognizer.model)
        had, has = before.sizes, after.sizes
        grown = [row for row, label in enumerate(after.labels) if has[label] > had.get(label, 0)]
        show_advice(recognizer.model, grown)


def _changes(before: Gallery, after: Gallery) -> str:
    """What ``add`` did."""

    def role(gallery: Gallery, row: int) -> object:
        return gallery.label_of(row), min(gallery.photos.y[row], 0)

    def position(gallery: Gallery, row: int) -> bytes:
        return gallery.photos.position[row].tobytes()  # as NaN differs from itself

    now = {digest: row for row, digest in enumerate(after.photos.digest)}
    rows = [(row, now[digest]) for row, digest in enumerate(before.photos.digest)]
    others = {
        "relabelled": sum(role(before, old) != role(after, new) for old, new in rows),
        "regrouped": sum(before.photos.group[old] != after.photos.group[new] for old, new in rows),
        "placed": sum(position(before, old) != position(after, new) for old, new in rows),
    }
    done = [f"{verb} {count:,}" for verb, count in others.items() if count]
    had = {building.label: building.details for building in before.buildings}
    if detailed := sum(not b.has_details(had.get(b.label, {})) for b in after.buildings):
        done.append(f"changed the details of {counted(detailed, 'label')}")
    if after.photos is not before.photos or not done:
        done.insert(0, f"added {counted(len(now) - len(rows), 'photo')}")
    return " and ".join(done).capitalize()
