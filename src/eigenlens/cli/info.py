"""The info command."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from eigenlens.cli import options
from eigenlens.cli.output import Output, chosen_format, results_to
from eigenlens.cli.summaries import (
    contents,
    show_advice,
    show_model,
    why_no_accuracy,
)
from eigenlens.cli.terminal import say, show_table

if TYPE_CHECKING:
    from eigenlens.recognition.model import Model


def info(
    model: options.ModelFile,
    photos: Annotated[bool, Option("--photos", help="List every photo.")] = False,
    cross_validate: Annotated[
        bool, Option("--cross-validate", help="Measure the accuracy, if an edit left it out.")
    ] = False,
    as_json: options.Json = False,
    output: Output = None,
) -> None:
    """Show what a model holds."""
    from eigenlens.recognition.persistence import load_model

    loaded = load_model(model)
    with results_to(output, model):
        if cross_validate and loaded.awaits_cross_validation:
            from eigenlens.recognition.training import cross_validated

            loaded = cross_validated(loaded)
        if chosen_format(output, json=as_json):
            print(json.dumps(_facts(loaded, photos)))
            return
        say(f"{model}: {contents(loaded)}.")
        show_model(loaded)
        say()
        if photos:
            show_table(["Photo", "Label"], _photo_labels(loaded, stranger="(stranger)"))
        else:
            show_table(["Label", "Photos"], loaded.gallery.sizes.items())
        show_advice(loaded)


def _facts(model: Model, with_photos: bool) -> dict[str, Any]:
    gallery = model.gallery
    return {
        "features": model.features.settings(),
        **asdict(model.recipe),
        "threshold": model.threshold,
        "labels": {str(label): size for label, size in gallery.sizes.items()},
        "review": asdict(model.review),
        "no_accuracy": why_no_accuracy(model) if model.review.accuracy is None else None,
        "strangers": gallery.n_strangers,
        "details": {
            str(label): each
            for label, each in zip(gallery.labels, gallery.details, strict=True)
            if each
        },
        "positions": int(gallery.photos.placed.sum()),
    } | ({"photos": _photo_labels(model)} if with_photos else {})


def _photo_labels(model: Model, stranger: str = "") -> list[tuple[str, str]]:
    from eigenlens.store.photos import STRANGER

    labels, photos = model.gallery.labels, model.gallery.photos
    texts = (str(labels[y]) if y >= 0 else stranger * (y == STRANGER) for y in photos.y.tolist())
    return sorted(zip(photos.name, texts, strict=True))
