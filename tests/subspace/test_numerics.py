"""The fast routes under the methods, against the plain ones."""

import numpy as np
import pytest
import reference
from matrices import accuracy, blobs
from pyriemann.geometry.distance import pairwise_distance
from scipy.spatial.distance import cdist

from eigenlens import ISFT, LDA
from eigenlens.numerics.lasso import l1_codes
from eigenlens.numerics.neighbours import nearest
from eigenlens.subspace import isft


def centred(**shape):
    X, y = blobs(**shape)
    return X - X.mean(axis=0), y


@pytest.mark.parametrize("apart", [False, True])
@pytest.mark.parametrize(
    ("n", "spread", "copies"), [(200, 1, 0), (3075, 1, 0), (3300, 1e4, 0), (3300, 1, 500)]
)
def test_neighbours_are_exact(n, spread, copies, apart):
    """A spread of 1e4 is past float32, so the screening must know not to trust itself."""
    X, y = centred(n=n, d=12, spread=spread)
    X[:copies] = X[0]
    squared = cdist(X, X, "sqeuclidean")
    squared[y[:, None] == y if apart else np.diag_indices(n)] = np.inf
    found = nearest(X, 5, y if apart else None)
    np.testing.assert_allclose(found.distances, np.sort(squared)[:, :5], rtol=1e-9)
    np.testing.assert_allclose(np.take_along_axis(squared, found.indices, 1), found.distances)


@pytest.mark.parametrize("positive", [False, True])
@pytest.mark.parametrize(("n", "d"), [(30, 3), (40, 60), (200, 220)])
def test_l1_codes_are_the_lassos(n, d, positive):
    X, _ = centred(n=n, d=d, spread=0.2)
    expected = reference.l1(X, positive=positive)
    np.testing.assert_allclose(
        l1_codes(X, 0.05, positive) @ X, expected @ X, atol=1e-3 if n > 64 else 1e-6
    )


@pytest.mark.parametrize("d", [5, 30])
def test_isft_steps(d):
    X, y = centred(d=d)
    codes, circles, _, chosen = reference.isft_steps(X, y)
    for label, block in enumerate(isft.lsr_codes(X, y)):
        np.testing.assert_allclose(block, codes[np.ix_(y == label, y == label)], atol=1e-9)
    fitted = ISFT().fit(X, y)
    np.testing.assert_array_equal(fitted.circles_, circles)
    np.testing.assert_array_equal(fitted.representatives_, chosen)


def test_log_euclidean_distance_is_pyriemanns():
    X, y = centred(n=21, d=12)
    y[:3] = [7, 8, 8]  # circles of one and of two
    circles = isft.neighbour_circles(X, y)
    ridge = 1e-3 * (X**2).sum(axis=1).mean() * np.eye(12)
    members = [X[circle[circle >= 0]] for circle in circles]
    covariances = np.array([ridge + (np.cov(m.T) if len(m) > 1 else 0) for m in members])
    distances = isft.log_euclidean_distances(X, circles)
    expected = pairwise_distance(covariances, metric="logeuclid")
    np.testing.assert_allclose(distances**2, expected**2, atol=1e-9)
    assert distances[1, 2] == 0


def test_isft_takes_more_directions_where_classes_have_several_modes():
    X, modes = blobs(n=480, d=40, classes=24, spread=1.2)
    y = modes % 2
    errors = {}
    for method in (LDA(), ISFT()):
        Z = method.fit(X[:240], y[:240]).transform(X)
        errors[type(method)] = 1 - accuracy(Z[:240], y[:240], Z[240:], y[240:])
    assert method.n_components_ > 1
    assert errors[ISFT] < 0.5 * errors[LDA]


@pytest.mark.parametrize("classes", [3, 700])
def test_tuning_on_a_sample_of_large_data_still_finds_the_quiet_column(classes):
    X, y = blobs(n=2800, d=6, classes=classes, spread=0)
    X[:, 0] = 1e-2 * (y / classes + 1e-4 * X[:, 0])
    X[:, 1] = 1e-2 * (y % 2 + 1e-4 * X[:, 1])
    assert LDA(2).fit(X, y).shrinkage_ <= 1e-3
