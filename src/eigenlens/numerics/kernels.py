"""Kernels between rows, under scikit-learn's names."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from eigenlens.errors import ParameterError
from eigenlens.numerics.arrays import Array, squared_distances

KernelName = Literal["rbf", "laplacian", "chi2", "poly", "sigmoid", "linear", "cosine"]


@dataclass(frozen=True)
class Kernel:
    kind: KernelName | Callable[[Array, Array], Array]
    gamma: float
    degree: int = 3
    coef0: float = 1.0

    def __call__(self, X: Array, landmarks: Array) -> Array:
        """(rows, landmarks)"""
        if self.kind == "rbf":  # without scikit-learn, which is slow to load
            centre = landmarks.mean(axis=0, dtype=float)  # keeps the digits of far-off data
            return np.exp(-self.gamma * squared_distances(X - centre, landmarks - centre))
        both = X.astype(float), landmarks.astype(float)
        if callable(self.kind):
            values = np.asarray(self.kind(*both), float)
        else:
            from sklearn.metrics import pairwise_kernels

            settings = {"gamma": self.gamma, "degree": self.degree, "coef0": self.coef0}
            values = pairwise_kernels(*both, self.kind, filter_params=True, **settings)
        if values.shape != (len(X), len(landmarks)) or not np.isfinite(values).all():
            raise ParameterError(
                "the kernel must take two matrices of rows, and give a finite value for each pair"
            )
        return values
