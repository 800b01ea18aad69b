"""The remove command."""

from typing import Annotated

import typer
from typer import Argument, Option

from eigenlens.cli import options
from eigenlens.cli.summaries import contents, show_lost_details
from eigenlens.cli.terminal import say
from eigenlens.text import counted


def remove(
    model: options.ModelFile,
    label: Annotated[str | None, Argument(metavar="[LABEL]", help="The label to forget.")] = None,
    photo: Annotated[
        str | None, Option(metavar="NAME", help="Forget only this photo; info --photos lists them.")
    ] = None,
    as_strangers: Annotated[
        bool, Option("--as-strangers", help="Keep the photos, as things not to be named.")
    ] = False,
) -> None:
    """Forget a label or one photo. The previous model stays as MODEL.bak."""
    if label is None and photo is None:
        raise typer.BadParameter("give a LABEL, --photo NAME, or both")
    from eigenlens.recognizer import Recognizer
    from eigenlens.store.writing import backup_path

    with Recognizer.editing(model, backup=True) as recognizer:
        before = recognizer.model.gallery
        count = counted(len(before.rows_of(label, photo)), "photo")
        recognizer.remove(label, photo=photo, as_strangers=as_strangers)
    done = f"Turned {count} into strangers" if as_strangers else f"Removed {count}"
    say(f"{done}. {model} has {contents(recognizer.model)}.")
    show_lost_details(before, recognizer.model.gallery)
    if photo is None and not as_strangers:
        say("If it may be photographed again, --as-strangers helps the model to call it unknown.")
    say(f"The previous model is {backup_path(model)}.")
