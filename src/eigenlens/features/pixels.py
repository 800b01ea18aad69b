"""A small grey thumbnail, for faces and objects that are already aligned."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from eigenlens.features.extractor import Description, ImageExtractor
from eigenlens.numerics.arrays import Array
from eigenlens.parameters import check_count


@dataclass
class PixelsExtractor(ImageExtractor):
    size: int = 32

    def __post_init__(self) -> None:
        self.size = check_count("size", self.size)

    @property
    def length(self) -> int:
        return self.size**2

    def fit_size(self, width: int, height: int) -> tuple[int, int]:
        return self.size, self.size

    def __call__(self, pixels: Array) -> Description:
        return Description(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).ravel() / np.float32(255))

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"size": self.size}
