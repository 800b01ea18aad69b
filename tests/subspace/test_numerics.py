"""The fast routes under the methods, against the plain ones."""

import numpy as np
import pytest
import reference
from matrices import accuracy, blobs
from pyriemann.geometry.distance import pairwise_distance
from scipy import linalg
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning

from eigenlens import ISFT, LDA
from eigenlens.numerics.arrays import product
from eigenlens.numerics.eigenproblem import top_eigenpairs
from eigenlens.numerics.neighbours import nearest
from eigenlens.numerics.triangular import clearly_definite, pivoted_cholesky, solve_triangular
from eigenlens.subspace import isft
from eigenlens.subspace.sparse.lasso import l1_codes


def centred(**shape):
    X, y = blobs(**shape)
    return X - X.mean(axis=0), y


@pytest.mark.parametrize("copy", [False, True])
@pytest.mark.parametrize(
    ("size", "rank"), [(3, 0), (3, 1), (40, 39), (128, 128), (300, 128), (300, 299), (300, 300)]
)
def test_pivoted_cholesky_finds_the_rank(size, rank, copy):
    rows = np.random.default_rng(0).normal(size=(size, rank))
    if copy:
        rows[1] = rows[0]
    gram, rank = rows @ rows.T, min(rank, size - copy)
    factor, pivots = pivoted_cholesky(gram)
    assert factor.shape == (size, rank)
    assert clearly_definite(gram) == (rank == size)
    assert sorted(pivots) == list(range(size))
    assert not np.triu(factor, 1).any()
    np.testing.assert_allclose(factor @ factor.T, gram[np.ix_(pivots, pivots)], atol=1e-9)


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("size", [1, 33, 150])
def test_divide_is_a_triangular_solve(size, transposed):
    random = np.random.default_rng(0)
    axes = np.linalg.qr(random.normal(size=(size, size)))[0]
    lower = np.linalg.cholesky(axes * np.geomspace(1, 1e-11, size) @ axes.T)
    right = random.normal(size=(size, 4))
    expected = linalg.solve_triangular(lower, right, lower=True, trans=int(transposed))
    found = solve_triangular(lower, right, transposed)
    np.testing.assert_allclose(found, expected, atol=1e-11 * np.abs(expected).max())


def test_a_few_eigenpairs_of_a_large_matrix():
    values, vectors = top_eigenpairs(np.diag(np.arange(1000.0)), 2)
    np.testing.assert_allclose(values, [999, 998])
    np.testing.assert_allclose(np.abs(vectors[[999, 998]]), np.eye(2), atol=1e-12)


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
    unit = (X**2).sum(axis=1).mean()
    matrices = np.array([reference.circle_matrix(X[c[c >= 0]], unit) for c in circles])
    distances = isft.log_euclidean_distances(X, circles)
    expected = pairwise_distance(matrices, metric="logeuclid")
    np.testing.assert_allclose(distances**2, expected**2, atol=1e-9)
    assert distances[1, 2] == 0


def test_circles_of_one_shape_are_told_apart_by_their_place():
    shape = np.random.default_rng(0).normal(size=(4, 6))
    X = np.vstack([shape + 3 * step for step in (-3, -2, 2, 3)])
    X, circles = X - X.mean(axis=0), np.arange(16).reshape(4, 4)
    distances = isft.log_euclidean_distances(X, circles)
    assert 0.1 < distances[0, 1] < distances[0, 3] / 3
    np.testing.assert_allclose(isft.log_euclidean_distances(1e6 * X, circles), distances)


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


def test_long_l1_codes_warn_at_their_step_limit(monkeypatch):
    monkeypatch.setattr("eigenlens.subspace.sparse.lasso._MOST_STEPS", 10)
    with pytest.warns(ConvergenceWarning, match="larger penalty"):
        l1_codes(np.random.default_rng(0).normal(size=(120, 200)), 0.01)


@pytest.mark.parametrize("n_rows", [0, 1, 2, 16, 17])
@pytest.mark.parametrize("shape", [(768, 100), (768, 0), (0, 5)])
def test_a_product_in_strips_is_the_product(n_rows, shape):
    random = np.random.default_rng(0)
    rows, matrix = random.normal(size=(n_rows, shape[0])), random.normal(size=shape)
    np.testing.assert_allclose(product(rows, matrix), rows @ matrix, atol=1e-10, strict=True)
