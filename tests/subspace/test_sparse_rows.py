"""SciPy sparse input gives what dense input gives."""

import tracemalloc

import numpy as np
import pytest
from matrices import EVERY_NAME, blobs, make
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from eigenlens import LDA, PCA, SLPP
from eigenlens.errors import DataError, ParameterError
from eigenlens.numerics import span
from eigenlens.subspace import lda, spectral_regression


def thinned(**shape):
    X, y = blobs(**shape)
    return np.where(X > 0, X, 0), y


def assert_as_dense(method, X, y, kind=sparse.csr_array):
    expected = method.fit_transform(X, y)
    np.testing.assert_allclose(method.fit(kind(X), y).transform(kind(X)), expected, atol=1e-4)


@pytest.fixture(autouse=True)
def no_size_is_small_enough_to_densify(monkeypatch):
    monkeypatch.setattr(span, "BLOCK_ELEMENTS", 0)


@pytest.fixture
def by_regression(monkeypatch):
    monkeypatch.setattr(lda, "MOST_DENSE", 0)


@pytest.mark.parametrize(("d", "kind"), [(8, sparse.coo_matrix), (70, sparse.csc_array)])
@pytest.mark.parametrize("name", EVERY_NAME)
def test_same_as_dense(name, d, kind):
    assert_as_dense(make(name), *thinned(d=d), kind)


@pytest.mark.parametrize("method", [SLPP().textbook(), LDA().textbook(), LDA(rescale="always")])
def test_conventions_are_the_same_as_dense(method):
    assert_as_dense(method, *thinned(d=70), sparse.csr_matrix)


@pytest.mark.usefixtures("by_regression")
@pytest.mark.parametrize(("unit", "rescale"), [(1, "auto"), (1e7, "always")])
@pytest.mark.parametrize(("d", "shrinkage"), [(8, 0), (8, "auto"), (70, 0.3), (70, 1), (2, 0.1)])
def test_spectral_regression_gives_the_dense_directions(d, shrinkage, unit, rescale):
    X, y = thinned(d=d, n=50)
    X[:, 0] *= unit
    assert_as_dense(LDA(shrinkage=shrinkage, rescale=rescale), X, y)


@pytest.mark.usefixtures("by_regression")
@pytest.mark.parametrize(("d", "shrinkage"), [(8, 0), (8, "auto"), (70, 0.3), (70, 1)])
def test_spectral_regression_rescales_a_drowning_column_by_default(d, shrinkage):
    X, y = thinned(d=d, n=50)
    X[:, 0] *= 1e7
    assert_as_dense(method := LDA(shrinkage=shrinkage), X, y)
    assert method.units_ is not None


@pytest.mark.usefixtures("by_regression")
def test_spectral_regression_names_its_troubles(monkeypatch):
    X, y = thinned(d=70)
    with pytest.raises(ParameterError, match="singular"):
        LDA(shrinkage=0).fit(sparse.csr_array(X), y)
    monkeypatch.setattr(spectral_regression, "_MOST_STEPS", 2)
    with pytest.warns(ConvergenceWarning, match="more shrinkage"):
        LDA().fit(sparse.csr_array(X), y)


@pytest.mark.parametrize(("method", "n"), [(PCA(3), 300), (LDA(shrinkage=0.5), 8000)])
def test_wide_rows_stay_sparse(method, n):
    X = sparse.random_array((n, 100_000), density=2e-4, rng=0, format="csr")
    tracemalloc.start()
    Z = method.fit_transform(X, np.arange(n) % 4)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert Z.shape == (n, 3)
    assert peak < 8 * n * 100_000 / 10


@pytest.mark.parametrize("name", ["pca", "sda", "kernel-lda"])
def test_too_much_to_densify_is_refused_with_its_remedy(name):
    with pytest.raises(DataError, match=r"20,000 x .*TruncatedSVD"):
        make(name).fit(sparse.eye_array(20_000, 100_000), np.arange(20_000) % 4)
