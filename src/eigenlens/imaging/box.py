"""A part of a picture."""

from typing import NamedTuple

import numpy as np


class Box(NamedTuple):
    """In shares of the upright photo."""

    left: float = 0.0
    top: float = 0.0
    right: float = 1.0
    bottom: float = 1.0

    def within(self, outer: "Box") -> "Box":
        """This box, given in shares of ``outer``, in shares of the photo."""
        start, size = np.array(outer[:2] * 2), np.tile(np.subtract(outer[2:], outer[:2]), 2)
        return Box(*(start + size * self).round(4).tolist())

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.bottom - self.top)


WHOLE = Box()
