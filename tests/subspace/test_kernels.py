"""``Kernelized`` with each kernel."""

import numpy as np
import pytest
from matrices import blobs
from sklearn.decomposition import KernelPCA
from sklearn.metrics.pairwise import laplacian_kernel, pairwise_kernels

from eigenlens import LDA, PCA, Kernelized, Recognizer
from eigenlens.errors import ModelError, ParameterError

X, y = blobs(spread=3)
X -= X.min()
NAMES = ["rbf", "laplacian", "chi2", "poly", "linear", "cosine"]


@pytest.mark.parametrize("name", NAMES)
def test_kernel_pca_is_scikit_learns(name):
    settings = {"gamma": 0.01, "degree": 2, "coef0": 0.5}
    ours = Kernelized(PCA(3), kernel=name, **settings).fit(X[:30]).transform(X)
    values = pairwise_kernels(X, X[:30], name, filter_params=True, **settings)
    theirs = KernelPCA(3, kernel="precomputed").fit(values[:30]).transform(values)
    np.testing.assert_allclose(np.abs(ours), np.abs(theirs), atol=1e-6)


@pytest.mark.parametrize("name", [*NAMES[:4], "sigmoid"])
def test_the_default_width_follows_the_scale_of_the_data(name):
    plain, scaled = (Kernelized(LDA(), kernel=name).fit_transform(r, y) for r in (X, 1000 * X))
    np.testing.assert_allclose(scaled, plain, rtol=1e-3, atol=1e-3 * np.abs(plain).max())


def test_a_function_is_a_kernel():
    named = Kernelized(kernel="laplacian", gamma=1 / 8).fit_transform(X)
    np.testing.assert_allclose(Kernelized(kernel=laplacian_kernel).fit_transform(X), named)
    with pytest.raises(ParameterError, match="two matrices"):
        Kernelized(kernel=lambda a, b: (a * b).sum()).fit(X)
    with pytest.raises(ParameterError, match="one of rbf"):
        Kernelized(kernel="precomputed").fit(X)


def test_a_model_keeps_its_kernel(street, tmp_path):
    method = "kernel-lda:kernel=poly:degree=2:coef0=0.5"
    model = Recognizer("pixels", method=method).fit(street / "old")
    model.save(tmp_path / "a.eigenlens")
    before, after = (
        [answer.familiarity for answer in each.identify(street / "new")]
        for each in (model, Recognizer.load(tmp_path / "a.eigenlens"))
    )
    assert after == pytest.approx(before)
    own = Recognizer("pixels", method=Kernelized(LDA(), kernel=laplacian_kernel))
    with pytest.raises(ModelError, match="holds no code"):
        own.fit(street / "old").save(tmp_path / "b.eigenlens")
