"""The DINOv2 descriptor: a class token and pooled patches, for a picture and for its parts."""

import os
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from eigenlens import constants
from eigenlens.features.dinov2.backbones import PATCH_LENGTH, Backbone
from eigenlens.features.dinov2.network import network
from eigenlens.features.extractor import PATCH_SCALE, Description, ImageExtractor, View
from eigenlens.features.windows import sliding_windows
from eigenlens.numerics.arrays import Array, unit_rows

_PATCH = 14
_PATCHES = 300  # 20 x 15 for a 4:3 photo
_COARSE_PATCHES = 108  # 12 x 9, in a third of the time
_WIDEST = 4
# The parts need no extra pass, and serve as data augmentation: they show how a descriptor changes
# with the view. The first four are the left, right, top and bottom halves.
_PARTS = np.array(
    [(0, 0, 0.5, 1), (0.5, 0, 1, 1), (0, 0, 1, 0.5), (0, 0.5, 1, 1), (0.25, 0.2, 0.75, 0.7)]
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

    def windows_size(self, width: int, height: int) -> tuple[int, int]:
        return _size_in_patches(width, height, constants.WINDOW_PATCHES)

    def __call__(self, pixels: Array) -> Description:
        (whole, *parts), found, shares = self._run(pixels, _PARTS)
        patches = np.zeros((_PATCHES, PATCH_LENGTH), np.int8)
        attention = np.zeros(_PATCHES, np.float16)
        patches[: shares.size] = np.rint(PATCH_SCALE * unit_rows(found[0]))
        attention[: shares.size] = shares.ravel()
        return Description(
            whole.copy(), np.array(parts, np.float16), patches, attention, _grid(pixels)
        )

    def describe_windows(self, pixels: Array) -> Description:
        rows = self._run(pixels, sliding_windows(*_grid(pixels)))[0]
        return Description(rows[0].copy(), rows[1:].astype(np.float16), grid=_grid(pixels))

    def _run(self, pixels: Array, boxes: Array) -> tuple[Array, Array, Array]:
        """The descriptors of the picture and of each box; the patches; and their attention."""
        # One photo a run: the 8-bit scales are taken from the whole input, so in a batch one photo
        # would change another's numbers.
        given = {"pixels": pixels[None], "masks": _masks(_grid(pixels), boxes)}
        *halves, patches, attention = network(self.backbone, self.weights).run(None, given)
        return np.hstack([unit_rows(half[0]) for half in halves]), patches, attention

    def row_shapes(self) -> dict[str, tuple[int, ...]]:
        return super().row_shapes() | {
            "parts": (len(_PARTS), self.length),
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


def _grid(pixels: Array) -> Array:
    return np.array(pixels.shape[:2]) // _PATCH


def _masks(grid: Array, boxes: Array) -> Array:
    """A row for the picture and for each box; a column for the class token and for each patch."""
    y, x = (np.indices(grid.tolist()).reshape(2, -1) + 0.5) / grid[:, None]
    left, top, right, bottom = boxes.T[..., None]
    masks = np.zeros((1 + len(boxes), 1 + len(x)), np.float32)
    masks[1:, 1:][(x < left) | (x > right) | (y < top) | (y > bottom)] = -1e4
    return masks
