"""Finding the picture inside a screenshot's letterboxing: the flat bars round it."""

import numpy as np

from eigenlens.imaging.box import Box
from eigenlens.numerics.arrays import Array

_SAME_COLOUR = 8  # grey levels, which JPEG's ringing stays within
_BAR_SHARE = 0.7  # of a line; the rest may be a clock or buttons
_EDGE = 2  # lines, over which scaling smears a bar's edge


def inside_letterboxing(pixels: Array) -> Box:
    """Where the picture is. Bars are flat, stand on two opposite sides, and end abruptly."""
    height, width = pixels.shape[:2]
    top, bottom, colour = _between_bars(pixels)
    left, right, side_colour = _between_bars(pixels[top:bottom].swapaxes(0, 1))
    picture = pixels[top:bottom, left:right]
    # An object on a plain ground does not fill its box, and keeps its ground.
    if _share_of(colour, picture[[0, -1]]).min() > 0.1:
        top, bottom = 0, height
    if _share_of(side_colour, picture.swapaxes(0, 1)[[0, -1]]).min() > 0.1:
        left, right = 0, width
    return Box(left / width, top / height, right / width, bottom / height)


def _between_bars(pixels: Array) -> tuple[int, int, Array]:
    """The longest run of lines that are not of the outer lines' colour, and that colour."""
    lines, outer = len(pixels), pixels[[0, -1]]
    colour = np.sort(outer.reshape(-1, 3), axis=0)[pixels.shape[1]].astype(np.int16)
    if lines > 4 * _EDGE and _share_of(colour, outer).min() >= _BAR_SHARE:
        flat = np.flatnonzero(_share_of(colour, pixels[:, ::2]) >= _BAR_SHARE)
        bars = np.array(sorted({0, *flat, lines - 1}))
        widest = np.diff(bars).argmax()
        start, stop = bars[widest] + _EDGE, bars[widest + 1] + 1 - _EDGE
        if stop - start >= lines / 6:
            return int(start), int(stop), colour
    return 0, lines, colour


def _share_of(colour: Array, lines: Array) -> Array:
    return (np.abs(lines - colour) <= _SAME_COLOUR).all(axis=2).mean(axis=1)
