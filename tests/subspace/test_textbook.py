"""Deng Cai's conventions, as parameters and as the ``textbook`` preset."""

import numpy as np
import pytest
from matrices import EVERY_NAME, accuracy, blobs, make
from scipy import linalg
from scipy.spatial.distance import cdist, pdist
from sklearn.base import clone

from eigenlens import LDA, PCA, SLPP, Kernelized
from eigenlens.subspace.catalogue import METHODS


class OwnLDA(LDA):
    def __init__(self, flavour=1):
        super().__init__()
        self.flavour = flavour


def assert_same_directions(components, columns):
    cosines = np.einsum("ij,ji->i", components, columns / np.linalg.norm(columns, axis=0))
    np.testing.assert_allclose(np.abs(cosines), 1, atol=1e-7)


@pytest.mark.parametrize("d", [8, 70])
@pytest.mark.parametrize("name", EVERY_NAME)
def test_every_method_has_a_textbook_form_that_works(name, d):
    X, y = blobs(n=96, d=d, spread=3)
    method = make(name).fit(X[:48], y[:48]).textbook()
    assert not hasattr(method, "eigenvalues_")
    Z = method.fit(X[:48], y[:48]).transform(X)
    assert accuracy(Z[:48], y[:48], Z[48:], y[48:]) > 0.7


def test_eigenfaces_keep_every_distance():
    X, _ = blobs(d=70)
    np.testing.assert_allclose(pdist(PCA().textbook().fit_transform(X)), pdist(X))
    assert PCA(3).textbook().n_components == 3


def test_fisherfaces_are_pca_then_lda_at_unit_length():
    X, y = blobs(d=70)
    axes = linalg.svd(X - X.mean(axis=0))[2][: 48 - 4].T
    points = (X - X.mean(axis=0)) @ axes
    means = np.array([points[y == label].mean(axis=0) for label in y])
    directions = linalg.eigh(means.T @ means, (points - means).T @ (points - means))[1]
    assert_same_directions(LDA().textbook().fit(X, y).components_, axes @ directions[:, :-4:-1])


@pytest.mark.parametrize("kind", ["heat", "cosine", "binary"])
def test_edge_weights(kind):
    X, y = blobs()
    X += 2
    joined, squared = (y[:, None] == y) & ~np.eye(48, dtype=bool), cdist(X, X) ** 2
    weights = {
        "heat": np.exp(-squared / (0.5 * squared[joined].mean())),
        "cosine": np.maximum(1 - cdist(X, X, "cosine"), 0),
        "binary": 1.0,
    }
    W, points = joined * weights[kind], X - X.mean(axis=0)
    directions = linalg.eigh(points.T @ W @ points, points.T * W.sum(axis=1) @ points)[1]
    method = SLPP().textbook(edge_weights=kind, heat_width=0.5).fit(X, y)
    assert_same_directions(method.components_, directions[:, :-4:-1])


def test_laplacianfaces_collapse_each_class_whatever_the_order_of_the_rows():
    X, y = blobs(d=70)
    X += 2
    Z = SLPP().textbook().fit_transform(X, y)
    np.testing.assert_allclose(Z, Z[y], atol=1e-8)
    np.testing.assert_allclose(SLPP().textbook().fit(X[::-1], y[::-1]).transform(X), Z, atol=1e-6)


def test_laplacianfaces_are_the_limit_of_no_shrinkage():
    X, y = blobs(d=70)
    X += 2
    tied, shrunk = (SLPP().textbook(shrinkage=g).fit(X, y).components_ for g in (0, 1e-7))
    np.testing.assert_allclose(tied @ tied.T, np.eye(3), atol=1e-8)
    np.testing.assert_allclose(tied, shrunk, atol=1e-4)


def test_overrides_win_and_the_original_is_untouched():
    method = LDA(2, shrinkage=0.3)
    changed = method.textbook(pca_size=9)
    assert (changed.n_components, changed.shrinkage, changed.pca_size) == (2, 0, 9)
    assert repr(method) == "LDA(n_components=2, shrinkage=0.3)"
    kernel = Kernelized(method).textbook(gamma=2, shrinkage=0.1, method__pca_size=5)
    assert (kernel.gamma, kernel.method.shrinkage, kernel.method.pca_size) == (2, 0.1, 5)
    with pytest.raises(ValueError, match="colour"):
        method.textbook(colour=1)


def test_a_subclass_with_its_own_constructor_keeps_the_preset_through_clone():
    X, y = blobs(d=70)
    assert OwnLDA().get_params() == {"flavour": 1}
    method = clone(OwnLDA(2).textbook())
    assert method.flavour == 2
    expected = LDA().textbook().fit_transform(X, y)
    np.testing.assert_allclose(method.fit_transform(X, y), expected)


@pytest.mark.parametrize("name", [name for name, row in METHODS.items() if row.denominator])
def test_the_conventions_are_constructor_arguments(name):
    X, y = blobs()
    X[:, 0] *= 1e6
    given = {"rescale": "never", "direction_scale": "unit", "pca_size": 6}
    method = clone(METHODS[name].kind(2, **given)).fit(X, y)
    assert given.items() <= method.get_params().items()
    assert method.units_ is None
    np.testing.assert_allclose(np.linalg.norm(method.components_, axis=1), 1)
