"""The DINOv2 descriptor: a class token and pooled patches, for a picture and for its parts."""

import os
from functools import cache
from typing import Any

import numpy as np

from eigenlens.features.dinov2_network import REPOSITORY, REVISION, network
from eigenlens.features.extractor import Extractor, Priors
from eigenlens.numerics.arrays import Array, unit_rows

_PATCH = 14
_PATCHES = 300  # 20 x 15 for a 4:3 photo
_WIDEST = 4
# Left, right, top and bottom, as shares of the picture. The parts cost next to nothing, and
# show a method how a building's descriptor moves when the view does.
_REGIONS = (
    (0, 1, 0, 1),
    (0, 0.5, 0, 1),
    (0.5, 1, 0, 1),
    (0, 1, 0, 0.5),
    (0, 1, 0.5, 1),
    (0.25, 0.75, 0.2, 0.7),
)


class DinoV2Extractor(Extractor):
    name = "dinov2"
    length = 768
    parts = len(_REGIONS) - 1
    priors = Priors(stranger_level=0.44, lone_level=0.52, temperature=0.04)

    def __init__(self, weights: str | os.PathLike[str] | None = None) -> None:
        self.weights = os.path.abspath(weights) if weights else None

    def fit_size(self, width: int, height: int) -> tuple[int, int]:
        """Keep the shape, in at most 300 patches."""
        aspect = min(max(width, height) / min(width, height), _WIDEST)
        short = round((_PATCHES / aspect) ** 0.5)
        sides = _PATCHES // short * _PATCH, short * _PATCH
        return sides if width >= height else sides[::-1]

    def __call__(self, pixels: Array) -> Array:
        # One photo a run: the 8-bit scales are taken from the whole input, so a batch would leak.
        masks = _masks(pixels.shape[0] // _PATCH, pixels.shape[1] // _PATCH)
        halves = network(self.weights).run(None, {"pixels": pixels[None], "masks": masks})
        return np.hstack([unit_rows(half[0]) for half in halves])

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"weights": REPOSITORY, "revision": REVISION}

    def prepare(self) -> None:
        network(self.weights)


@cache
def _masks(rows: int, columns: int) -> Array:
    y, x = (np.indices((rows, columns)).reshape(2, -1) + 0.5) / [[rows], [columns]]
    inside = [
        [True, *((left <= x) & (x <= right) & (top <= y) & (y <= bottom))]
        for left, right, top, bottom in _REGIONS
    ]
    return np.where(inside, 0, -1e4).astype(np.float32)
