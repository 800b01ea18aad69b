"""A fitted map as plain arrays: what ``transform`` applies and what a model file keeps."""

from dataclasses import dataclass, replace

import numpy as np

from eigenlens.numerics.arrays import Array, blocks, product, squared_distances


def gaussian_kernel(X: Array, landmarks: Array, gamma: float) -> Array:
    centre = landmarks.mean(axis=0, dtype=float)  # keeps the digits of data far from the origin
    return np.exp(-gamma * squared_distances(X - centre, landmarks - centre))


@dataclass(frozen=True)
class Projection:
    """x -> components (x - mean); with landmarks, x is first its kernel values on them."""

    mean: Array
    components: Array
    landmarks: Array | None = None
    gamma: float = 0.0

    def __call__(self, X: Array) -> Array:
        projected = np.empty((len(X), len(self.components)), X.dtype)
        for rows in blocks(len(X), len(self.mean)):
            part = X[rows]
            if self.landmarks is not None:
                part = gaussian_kernel(part, self.landmarks, self.gamma)
            projected[rows] = product(part - self.mean, self.components.T)
        return projected

    def leading(self, count: int) -> "Projection":
        return replace(self, components=self.components[:count])
