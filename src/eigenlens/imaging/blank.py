"""Whether a picture shows nothing: a flat colour, a lens cap, the inside of a pocket."""

import cv2
import numpy as np

from eigenlens import constants
from eigenlens.imaging.appearance import resized
from eigenlens.numerics.arrays import Array

_CELLS, _CELL_SIDE = 8, 4


def is_blank(pixels: Array) -> bool:
    """Noise averages out over a part of the picture, and even a very dim scene does not."""
    if cv2.meanStdDev(pixels)[1].max() > constants.BLANK_MOST_NOISE:
        return False
    small = resized(pixels.astype("f4"), (_CELLS * _CELL_SIDE,) * 2)
    small = cv2.cvtColor(small, cv2.COLOR_RGB2YCrCb)
    cells = small.reshape(_CELLS, _CELL_SIDE, _CELLS, _CELL_SIDE, -1)
    between = _without_glow(cells.mean(axis=(1, 3))).var(axis=0)
    # Noise is everywhere, so a few lights at night are not taken for it.
    from_noise = np.median(cells.var(axis=(1, 3)), axis=(0, 1)) / _CELL_SIDE**2
    # Several times over, because compression makes neighbouring pixels share their noise.
    return bool((between - 3 * from_noise < np.square(constants.BLANK_LEAST_CONTRAST)).all())


def _without_glow(cells: Array) -> Array:
    """Less the quadratic that fits best: vignetting, or light that leaks in from one side."""
    y, x = np.indices(cells.shape[:2]).reshape(2, -1)
    terms, values = np.stack([x**0, x, y, x * x, x * y, y * y], axis=1), cells.reshape(len(x), -1)
    return values - terms @ np.linalg.lstsq(terms, values, rcond=None)[0]
