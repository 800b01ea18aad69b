"""A fitted map as plain arrays: what ``transform`` applies and what a model file keeps."""

from dataclasses import dataclass, replace

import numpy as np

from eigenlens.numerics.arrays import Array, blocks, product
from eigenlens.numerics.kernels import Kernel
from eigenlens.numerics.sparse_rows import Rows, dense, is_sparse


@dataclass(frozen=True)
class Projection:
    """x -> components (x - mean); with landmarks, x is first its kernel values on them."""

    mean: Array
    components: Array
    landmarks: Array | None = None
    kernel: Kernel | None = None

    def __call__(self, X: Rows) -> Array:
        if is_sparse(X) and self.landmarks is None:
            directions = self.components.T.astype(float)
            return (X @ directions - self.mean @ directions).astype(X.dtype)
        projected = np.empty((X.shape[0], len(self.components)), X.dtype)
        for rows in blocks(X.shape[0], max(len(self.mean), X.shape[1])):
            part = dense(X[rows])
            if self.kernel and self.landmarks is not None:
                part = self.kernel(part, self.landmarks)
            projected[rows] = product(part - self.mean, self.components.T)
        return projected

    def leading(self, count: int) -> Projection:
        return replace(self, components=self.components[:count])
