"""Synthetic matrices, and small helpers for the tests of the methods."""

import numpy as np
from scipy.spatial.distance import cdist

from eigenlens.subspace.catalogue import METHODS
from eigenlens.subspace.spec import MethodSpec

EVERY_NAME = [*METHODS, "kernel-pca", "kernel-lda", "kernel-lpp"]
SUPERVISED = [name for name, method in METHODS.items() if method.labels != "no"]


def blobs(n=48, d=8, classes=4, seed=0, spread=1.0):
    random = np.random.default_rng(seed)
    y = np.arange(n) % classes
    centres = spread * random.normal(size=(classes, d))
    return centres[y] + random.normal(size=(n, d)) * random.uniform(0.5, 1.5, d), y


def make(name, count=None, shrinkage=None):
    parameters = {"n_components": count}
    if shrinkage is not None and METHODS[name.removeprefix("kernel-")].denominator:
        parameters["shrinkage"] = shrinkage
    return MethodSpec(name, parameters).build()


def accuracy(train, y_train, test, y_test):
    return np.mean(y_train[cdist(test, train).argmin(axis=1)] == y_test)


def assert_same_shape(first, second, tolerance=1e-5):
    """Equal up to one overall scale, which leaves every neighbour as it is."""
    np.testing.assert_allclose(
        first / np.abs(first).max(), second / np.abs(second).max(), atol=tolerance
    )
