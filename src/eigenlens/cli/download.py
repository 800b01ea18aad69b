"""The download command."""

from pathlib import Path
from typing import Annotated

from typer import Option

from eigenlens.cli import options
from eigenlens.cli.terminal import say
from eigenlens.features.dinov2.backbones import BACKBONES


def download(
    features: options.Features = options.DEFAULT_FEATURES,
    to: Annotated[
        Path | None,
        Option(metavar="DIR", help="Put the weights here, to be named later with --weights."),
    ] = None,
) -> None:
    """Fetch a descriptor's weights ahead, so that later commands need no network."""
    if (backbone := BACKBONES.get(features)) is None:
        say(f"{features} needs no download.")
        return
    from eigenlens.features.dinov2.network import network
    from eigenlens.features.dinov2.weights import copy_weights
    from eigenlens.files import cache_folder

    if to:
        say(f"Wrote {copy_weights(backbone, to)}. Name its folder with --weights.")
    else:
        network(backbone, None)
        say(f"{features} is ready in {cache_folder()}, and needs no network from now on.")
