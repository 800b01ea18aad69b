"""Where in a photo the network's attention lies."""

import numpy as np

from eigenlens.features.extractor import Description
from eigenlens.numerics.arrays import Array
from eigenlens.sources.framing import Box

_SMALLEST = 3  # patches a side
_LARGEST_REGION, _STANDS_OUT = 0.5, 0.06


def building_box(photo: Description) -> Box:
    """A generous box round what the network looks at."""
    return _attended(photo, 0.6)[0].within(Box(*photo.frame))


def likeliest_region(photo: Description) -> Box | None:
    """A tight box, if a part of the picture stands out enough to deserve a look of its own."""
    box, attention = _attended(photo, 1.4)
    stands_out = box.area <= _LARGEST_REGION and attention - box.area >= _STANDS_OUT
    return box.within(Box(*photo.frame)) if stands_out else None


def _attended(photo: Description, price: float) -> tuple[Box, float]:
    """The box with the largest share of attention less ``price`` times its area, and that share."""
    height, width = photo.grid
    attention = photo.attention[: height * width].astype(np.float32).reshape(height, width)
    sums = np.pad(attention.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
    (tops, bottoms), (lefts, rights) = _spans(height), _spans(width)
    strips = sums[bottoms] - sums[tops]
    held = strips[:, rights] - strips[:, lefts]
    areas = np.outer(bottoms - tops, rights - lefts) / attention.size
    row, column = np.unravel_index((held - price * areas).argmax(), held.shape)
    box = Box(
        lefts[column] / width, tops[row] / height, rights[column] / width, bottoms[row] / height
    )
    return box, float(held[row, column])


def _spans(length: int) -> tuple[Array, ...]:
    return np.triu_indices(length + 1, min(_SMALLEST, length))
