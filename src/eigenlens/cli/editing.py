"""The commands that write a model: train, add, remove and rename."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from eigenlens.cli import options
from eigenlens.cli.summaries import changes, contents, show_advice, show_model
from eigenlens.cli.terminal import say
from eigenlens.subspace.catalogue import AUTO, METHODS
from eigenlens.text import counted


def train(
    data: options.Data,
    output: Annotated[Path, Option("-o", "--output", metavar="MODEL", help="The file to write.")],
    features: options.Features = options.DEFAULT_FEATURES,
    method: Annotated[
        str,
        Option(
            help=f"auto, none, {', '.join(METHODS)}, or kernel-NAME. Add parameters as in "
            "lda:shrinkage=0.5."
        ),
    ] = AUTO,
    unlabelled: options.Unlabelled = None,
    strangers: options.Strangers = None,
    details: options.Details = None,
    threshold: options.Threshold = None,
    seed: Annotated[int, Option(min=0, help="Deals the folds of the cross-validation.")] = 0,
    force: Annotated[
        bool, Option("--force", help="Replace a model, and keep it as MODEL.bak.")
    ] = False,
    weights: options.Weights = None,
    scheduler: options.Scheduler = None,
    no_cache: options.NoCache = False,
) -> None:
    """Learn to name the photos in DATA."""
    from eigenlens.store.writing import backup_path, check_new_model, locked

    check_new_model(output, force)
    from eigenlens.recognition.classifier import classifier_for
    from eigenlens.recognition.persistence import save_model
    from eigenlens.recognition.recognizer import Recognizer

    with options.as_usage("--method"):
        classifier_for(method)
    chosen = options.chosen_features(features, weights)
    recognizer = Recognizer(chosen, method, threshold=threshold, seed=seed)
    with options.photo_runner(scheduler, no_cache, then="Learning") as runner:
        recognizer.fit(
            data, unlabelled=unlabelled or None, strangers=strangers, details=details, runner=runner
        )
    with locked(output):
        check_new_model(output, force)  # the file may have appeared meanwhile
        replaces = output.exists() and output.stat().st_size > 0
        save_model(recognizer.model, output, backup=replaces)
    say(f"Wrote {output}: {contents(recognizer.model)}.")
    if replaces:
        say(f"The previous model is {backup_path(output)}.")
    show_model(recognizer.model)
    show_advice(recognizer.model)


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
    weights: options.Weights = None,
    scheduler: options.Scheduler = None,
    no_cache: options.NoCache = False,
) -> None:
    """Add photos, labels or details to a model, without the old photos."""
    if data is None and not unlabelled and not strangers and not details:
        raise typer.BadParameter(
            "give DATA, --unlabelled PHOTOS, --strangers PHOTOS or --details FILE.csv"
        )
    from eigenlens.recognition.recognizer import Recognizer
    from eigenlens.store.writing import backup_path

    with Recognizer.editing(model, backup=relabel, weights=weights) as recognizer:
        before = recognizer.model.gallery
        with options.photo_runner(scheduler, no_cache, then="Learning") as runner:
            recognizer.add(
                data,
                unlabelled=unlabelled or None,
                strangers=strangers,
                details=details,
                relabel=relabel,
                runner=runner,
            )
    after = recognizer.model.gallery
    say(f"{changes(before, after)}. {model} has {contents(recognizer.model)}.")
    if relabel and after is not before:
        say(f"The previous model is {backup_path(model)}.")
    if after.photos is not before.photos:
        show_model(recognizer.model)
        show_advice(recognizer.model)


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
    from eigenlens.recognition.recognizer import Recognizer
    from eigenlens.store.writing import backup_path

    with Recognizer.editing(model, backup=True) as recognizer:
        count = counted(len(recognizer.model.gallery.rows_of(label, photo)), "photo")
        recognizer.remove(label, photo=photo, as_strangers=as_strangers)
    done = f"Turned {count} into strangers" if as_strangers else f"Removed {count}"
    say(f"{done}. {model} has {contents(recognizer.model)}.")
    if photo is None and not as_strangers:
        say("If it may be photographed again, --as-strangers helps the model to call it unknown.")
    say(f"The previous model is {backup_path(model)}.")


def rename(
    model: options.ModelFile,
    old: Annotated[str, Argument(metavar="OLD", help="A label of the model.")],
    new: Annotated[str, Argument(metavar="NEW", help="Its new name.")],
) -> None:
    """Rename a label. If NEW is in use, merge the two and keep MODEL.bak."""
    from eigenlens.recognition.persistence import load_model, save_model
    from eigenlens.store.writing import backup_path, locked_existing

    with locked_existing(model):
        if renamed := load_model(model).renamed(old, new):
            save_model(renamed, model)
            say(f"Renamed {old} to {new}.")
            return
        from eigenlens.recognition.recognizer import Recognizer  # slow to load

        with Recognizer.editing(model, backup=True) as recognizer:
            recognizer.rename(old, new)
    say(f"Merged {old} into {new}. The previous model is {backup_path(model)}.")
