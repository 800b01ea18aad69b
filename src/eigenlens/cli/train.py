"""The train command."""

from pathlib import Path
from typing import Annotated

from typer import Option

from eigenlens.cli import options
from eigenlens.cli.summaries import (
    contents,
    show_advice,
    show_model,
)
from eigenlens.cli.terminal import say
from eigenlens.subspace.catalogue import AUTO, METHODS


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
    positions: options.Positions = False,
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
    from eigenlens.recognizer import Recognizer

    with options.as_usage("--method"):
        classifier_for(method)
    chosen = options.chosen_features(features, weights)
    recognizer = Recognizer(chosen, method, threshold=threshold, seed=seed)
    with options.photo_runner(scheduler, no_cache, then="Learning") as runner:
        recognizer.fit(
            data,
            unlabelled=unlabelled or None,
            strangers=strangers,
            details=details,
            positions=positions,
            runner=runner,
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
