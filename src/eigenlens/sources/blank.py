"""Whether a picture shows nothing: a flat colour, a lens cap, the inside of a pocket."""

import cv2
import numpy as np

from eigenlens.numerics.arrays import Array
from eigenlens.sources.appearance import resized

_MOST_NOISE = 16  # levels; a picture that varies more has a texture at least
# In levels of brightness, where an ordinary photo has 50, and of colour, whose noise is blotchy.
_LEAST_CONTRAST = np.array([0.5, 2, 2])
_CELLS, _CELL_SIDE = 8, 4


def is_blank(pixels: Array) -> bool:
    """Noise averages out over a part of the picture, and even a very dim scene does not."""
    if cv2.meanStdDev(pixels)[1].max() > _MOST_NOISE:
        return False
    small = resized(pixels.astype("f4"), (_CELLS * _CELL_SIDE,) * 2)
    small = cv2.cvtColor(small, cv2.COLOR_RGB2YCrCb)
    cells = small.reshape(_CELLS, _CELL_SIDE, _CELLS, _CELL_SIDE, -1)
    between = cells.mean(axis=(1, 3)).var(axis=(0, 1))
    from_noise = cells.var(axis=(1, 3)).mean(axis=(0, 1)) / _CELL_SIDE**2
    # Several times over, because compression makes neighbouring pixels share their noise.
    return bool((between - 3 * from_noise < _LEAST_CONTRAST**2).all())
