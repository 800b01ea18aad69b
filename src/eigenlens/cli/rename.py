"""The rename command."""

from typing import Annotated

from typer import Argument

from eigenlens.cli import options
from eigenlens.cli.terminal import say


def rename(
    model: options.ModelFile,
    old: Annotated[str, Argument(metavar="OLD", help="A label of the model.")],
    new: Annotated[str, Argument(metavar="NEW", help="Its new name.")],
) -> None:
    """Rename a label. If NEW is in use, merge the two and keep MODEL.bak."""
    from eigenlens.recognition.persistence import load_for_editing, save_model
    from eigenlens.store.writing import backup_path, locked_existing

    with locked_existing(model):
        if renamed := load_for_editing(model).renamed(old, new):
            save_model(renamed, model)
            say(f"Renamed {old} to {new}.")
            return
        from eigenlens.recognizer import Recognizer

        with Recognizer.editing(model, backup=True) as recognizer:
            recognizer.rename(old, new)
    say(f"Merged {old} into {new}. The previous model is {backup_path(model)}.")
