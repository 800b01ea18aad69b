"""A part of a picture."""

from typing import NamedTuple

import numpy as np


class Box(NamedTuple):
    """In shares of the photo, as a viewer shows it."""

    left: float = 0.0
    top: float = 0.0
    right: float = 1.0
    bottom: float = 1.0

    def within(self, outer: Box) -> Box:
        """This box, given in shares of ``outer``, in shares of the photo."""
        start, size = np.array(outer[:2] * 2), np.tile(np.subtract(outer[2:], outer[:2]), 2)
        return Box(*(start + size * self).round(4).tolist())

    def turned_back(self, rotation: int) -> Box:
        """This box of a picture that was turned so many degrees clockwise, in the unturned one."""
        left, top, right, bottom = self
        for _ in range(rotation // 90):
            left, top, right, bottom = top, 1 - right, bottom, 1 - left
        return Box(left, top, right, bottom)

    def overlap(self, other: Box) -> float:
        """The intersection over the union."""
        sides = np.minimum(self[2:], other[2:]) - np.maximum(self[:2], other[:2])
        shared = float(sides.clip(0).prod())
        return shared / (self.area + other.area - shared)

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.bottom - self.top)


WHOLE = Box()
