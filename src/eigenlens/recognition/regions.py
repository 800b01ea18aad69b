"""Where in a photo the network's attention lies."""

import numpy as np

from eigenlens.features.extractor import Description
from eigenlens.numerics.arrays import Array
from eigenlens.sources.framing import Box

_SMALLEST = 3  # patches a side
_FRINGE = 0.07
_PRICE_OF_AREA = 1.4  # a region holds the most attention, less this times its area
_LARGEST_REGION, _STANDS_OUT = 0.5, 0.06


def building_box(photo: Description) -> Box:
    """The box that leaves out only the fringes of the network's attention."""
    attention = _attention_map(photo)

    def span(shares: Array) -> Array:
        first, last = np.searchsorted(shares.cumsum() / shares.sum(), [_FRINGE, 1 - _FRINGE])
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
    row, column = np.unravel_index((held - _PRICE_OF_AREA * areas).argmax(), held.shape)
    box = Box(
        lefts[column] / width, tops[row] / height, rights[column] / width, bottoms[row] / height
    )
    stands_out = box.area <= _LARGEST_REGION and held[row, column] - box.area >= _STANDS_OUT
    return box.within(Box(*photo.frame)) if stands_out else None


def _attention_map(photo: Description) -> Array:
    return photo.attention[: photo.grid.prod()].astype(np.float32).reshape(photo.grid)


def _spans(length: int) -> tuple[Array, ...]:
    return np.triu_indices(length + 1, min(_SMALLEST, length))
