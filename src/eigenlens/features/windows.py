"""Sliding windows over a grid of patches."""

import math
from functools import cache

import numpy as np

from eigenlens import constants
from eigenlens.numerics.arrays import Array


@cache
def sliding_windows(rows: int, columns: int) -> Array:
    """Boxes of many sizes, none over twice as long as it is wide, in shares of the picture."""
    least = constants.WINDOW_LEAST_SIDE * math.sqrt(rows * columns)
    return np.array(
        [
            (left / columns, top / rows, (left + width) / columns, (top + height) / rows)
            for height in _sides(least, rows)
            for width in _sides(least, columns)
            if max(height, width) < 2 * min(height, width)
            for top in _starts(height, rows)
            for left in _starts(width, columns)
        ]
    )


def _sides(least: float, length: int) -> list[int]:
    count = 1 + round(math.log(length / least, constants.WINDOW_GROWTH))
    return np.geomspace(length, least, count).round().astype(int).tolist()


def _starts(side: int, length: int) -> list[int]:
    count = 1 + math.ceil((length - side) / (constants.WINDOW_STRIDE * side))
    return np.linspace(0, length - side, count).round().astype(int).tolist()
