"""Where in a photo the network's attention lies."""

import numpy as np

from eigenlens import constants
from eigenlens.features.extractor import Description
from eigenlens.imaging.box import Box
from eigenlens.numerics.arrays import Array

_SMALLEST = 3  # patches a side


def building_box(photo: Description) -> Box:
    """The box that leaves out only the fringes of the network's attention."""
    attention = _attention_map(photo)

    def span(shares: Array) -> Array:
        first, last = np.searchsorted(
            shares.cumsum() / shares.sum(), [constants.BOX_TAIL, 1 - constants.BOX_TAIL]
        )
        return np.array([first, last + 1]) / len(shares)

    (left, right), (top, bottom) = span(attention.sum(axis=0)), span(attention.sum(axis=1))
    return Box(left, top, right, bottom).within(Box(*photo.frame))


def likeliest_region(photo: Description) -> Box | None:
    """A tight box, if a part of the picture stands out enough to deserve a look of its own."""
    attention = _attention_map(photo)
    height, width = attention.shape
    sums = np.pad(attention.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
    (tops, bottoms), (lefts, rights) = _spans(height), _spans(width)
    strips = sums[bottoms] - sums[tops]
    held = strips[:, rights] - strips[:, lefts]
    areas = np.outer(bottoms - tops, rights - lefts) / attention.size
    row, column = np.unravel_index((held - constants.CROP_AREA_COST * areas).argmax(), held.shape)
    box = Box(
        lefts[column] / width, tops[row] / height, rights[column] / width, bottoms[row] / height
    )
    stands_out = (
        box.area <= constants.CROP_LARGEST_AREA
        and held[row, column] - box.area >= constants.CROP_LEAST_EXCESS
    )
    return box.within(Box(*photo.frame)) if stands_out else None


def _attention_map(photo: Description) -> Array:
    """The way up that the photo was given."""
    turned = photo.attention[: photo.grid.prod()].astype(np.float32).reshape(photo.grid)
    return np.rot90(turned, photo.rotation // 90)


def _spans(length: int) -> tuple[Array, ...]:
    return np.triu_indices(length + 1, min(_SMALLEST, length))
