"""A small grey thumbnail, for faces and objects that are already aligned."""

from typing import Any

import cv2
import numpy as np

from eigenlens.features.extractor import Extractor, Priors
from eigenlens.numerics.arrays import Array
from eigenlens.parameters import check_count


class PixelsExtractor(Extractor):
    name = "pixels"
    priors = Priors(stranger_level=0.48, lone_level=0.9)

    def __init__(self, size: int = 32) -> None:
        self.size = check_count("size", size)
        self.length = self.size**2

    def fit_size(self, width: int, height: int) -> tuple[int, int]:
        return self.size, self.size

    def __call__(self, pixels: Array) -> Array:
        return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).reshape(1, -1) / np.float32(255)

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"size": self.size}
