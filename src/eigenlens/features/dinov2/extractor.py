"""The DINOv2 descriptor: a class token and pooled patches, for a picture and for its parts."""

import os
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from eigenlens.features.dinov2.backbones import PATCH_LENGTH, Backbone
from eigenlens.features.dinov2.network import network
from eigenlens.features.extractor import PATCH_SCALE, Description, ImageExtractor, View
from eigenlens.numerics.arrays import Array, unit_rows

_PATCH = 14
_PATCHES = 300  # 20 x 15 for a 4:3 photo
_COARSE_PATCHES = 108  # 12 x 9, in a third of the time
_WIDEST = 4
# Left, right, top and bottom, as shares of the picture. The parts need no extra pass, and serve
# as data augmentation: they show how a descriptor changes with the view.
_REGIONS = (
    (0, 1, 0, 1),
    (0, 0.5, 0, 1),
    (0.5, 1, 0, 1),
    (0, 1, 0, 0.5),
    (0, 1, 0.5, 1),
    (0.25, 0.75, 0.2, 0.7),
)


@dataclass
class DinoV2Extractor(ImageExtractor):
    backbone: Backbone = field(repr=False)
    weights: str | None = None  # a folder
    family = "dinov2"
    training_view = View(box=None)

    def __post_init__(self) -> None:
        self.weights = os.path.abspath(self.weights) if self.weights else None

    @property
    def length(self) -> int:
        return 2 * self.backbone.width

    def fit_size(self, width: int, height: int) -> tuple[int, int]:
        return _size_in_patches(width, height, _PATCHES)

    def coarse_size(self, width: int, height: int) -> tuple[int, int]:
        return _size_in_patches(width, height, _COARSE_PATCHES)

    def __call__(self, pixels: Array) -> Description:
        # One photo a run: the 8-bit scales are taken from the whole input, so in a batch one photo
        # would change another's numbers.
        grid = pixels.shape[0] // _PATCH, pixels.shape[1] // _PATCH
        given = {"pixels": pixels[None], "masks": _masks(*grid)}
        *halves, found, shares = network(self.backbone, self.weights).run(None, given)
        whole, *parts = np.hstack([unit_rows(half[0]) for half in halves])
        patches = np.zeros((_PATCHES, PATCH_LENGTH), np.int8)
        attention = np.zeros(_PATCHES, np.float16)
        patches[: shares.size] = np.rint(PATCH_SCALE * unit_rows(found[0]))
        attention[: shares.size] = shares.ravel()
        return Description(
            whole.copy(), np.array(parts, np.float16), patches, attention, np.array(grid)
        )

    def row_shapes(self) -> dict[str, tuple[int, ...]]:
        return super().row_shapes() | {
            "parts": (len(_REGIONS) - 1, self.length),
            "patches": (_PATCHES, PATCH_LENGTH),
            "attention": (_PATCHES,),
            "grid": (2,),
        }

    def settings(self) -> dict[str, Any]:
        source = {"weights": self.backbone.repository, "revision": self.backbone.revision}
        return super().settings() | source

    def prepare(self) -> None:
        network(self.backbone, self.weights)


def _size_in_patches(width: int, height: int, most: int) -> tuple[int, int]:
    """Keep the shape."""
    aspect = min(max(width, height) / min(width, height), _WIDEST)
    short = round((most / aspect) ** 0.5)
    sides = most // short * _PATCH, short * _PATCH
    return sides if width >= height else sides[::-1]


@cache
def _masks(rows: int, columns: int) -> Array:
    y, x = (np.indices((rows, columns)).reshape(2, -1) + 0.5) / [[rows], [columns]]
    inside = [
        [True, *((left <= x) & (x <= right) & (top <= y) & (y <= bottom))]
        for left, right, top, bottom in _REGIONS
    ]
    return np.where(inside, 0, -1e4).astype(np.float32)
