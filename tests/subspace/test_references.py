"""Each method against its literal reference, and against scikit-learn where it has one."""

from functools import partial

import numpy as np
import pytest
import reference
from matrices import assert_same_shape, blobs, make
from scipy.linalg import subspace_angles
from scipy.spatial.distance import cdist
from sklearn import decomposition
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from eigenlens import DNE, ISFT, LDA, MDS, OLPP, PCA, SDA, IsoProjection, Kernelized
from eigenlens.subspace.catalogue import METHODS


def assert_agrees(estimator, matrices, X, y, shrinkage):
    if hasattr(estimator, "rescale"):
        estimator.set_params(rescale="never")
    estimator.fit(X, y)
    values, directions = reference.solve(matrices, X, y, estimator.n_components_, shrinkage)
    np.testing.assert_allclose(estimator.eigenvalues_, values, rtol=1e-5)
    assert subspace_angles(estimator.components_.T, directions).max() < 1e-5


@pytest.mark.parametrize(("d", "shrinkage"), [(8, 0), (8, 0.3), (70, 0.3)])
@pytest.mark.parametrize("name", [name for name in METHODS if name != "olpp"])
def test_agrees_with_literal_reference(name, d, shrinkage):
    X, y = blobs(d=d, spread=0.6)
    assert_agrees(make(name, 3, shrinkage), reference.MATRICES[name], X, y, shrinkage)


@pytest.mark.parametrize(
    ("n", "d", "count", "shrinkage"), [(48, 8, 8, 0), (48, 70, 5, 0.3), (120, 90, 12, 0.1)]
)
def test_olpp_agrees_with_the_papers_recurrence(n, d, count, shrinkage):
    X, _ = blobs(n=n, d=d, spread=0.6)
    olpp = OLPP(count, shrinkage=shrinkage).fit(X)
    values, directions = reference.olpp(X, count, shrinkage)
    np.testing.assert_allclose(olpp.eigenvalues_, values, rtol=1e-6)
    np.testing.assert_allclose(olpp.components_ @ olpp.components_.T, np.eye(count), atol=1e-9)
    for k in range(1, count + 1):
        assert subspace_angles(olpp.components_[:k].T, directions[:, :k]).max() < 1e-5


@pytest.mark.parametrize("name", ["lfda", "mfa"])
def test_classes_of_very_different_sizes(name):
    X, _ = blobs()
    y = np.repeat(range(4), [1, 3, 9, 35])
    assert_agrees(make(name, 3, 0.2), reference.MATRICES[name], X, y, 0.2)


def test_lfda_with_a_row_that_has_no_local_scale():
    X, y = blobs()
    rows = [*range(48), *[0] * 9]
    assert_agrees(make("lfda", 3, 0.2), reference.lfda, X[rows], y[rows], 0.2)


def test_sda_uses_unlabelled_rows_in_its_graph_only():
    X, y = blobs()
    y[20:] = -1
    assert_agrees(SDA(shrinkage=0.2), reference.sda, X, y, 0.2)


def test_sda_without_its_graph_is_lda():
    X, y = blobs()
    plain = LDA(shrinkage=0.2).fit_transform(X, y)
    assert_same_shape(SDA(weight=0, shrinkage=0.2).fit_transform(X, y), plain)


def test_isoprojection_joins_parts_by_their_shortest_links():
    X, y = blobs(spread=30)
    assert_agrees(IsoProjection(3), reference.isoprojection, X, y, 0.5)


@pytest.mark.parametrize(
    ("ours", "literal"),
    [
        ({"distance": "euclidean"}, {"euclidean": True}),
        ({"use_representatives": False}, {"with_representatives": False}),
    ],
)
def test_isft_ablations(ours, literal):
    X, y = blobs()
    assert_agrees(ISFT(3, shrinkage=0.1, **ours), partial(reference.isft, **literal), X, y, 0.1)


def test_dne_keeps_the_positive_eigenvalues():
    X, y = blobs()
    values, _ = reference.solve(reference.dne, X, y, 8, 0)
    assert 1 < (values > 0).sum() < 8
    np.testing.assert_allclose(DNE().fit(X, y).eigenvalues_, values[values > 0])


@pytest.mark.parametrize("count", [3, 0.8])
@pytest.mark.parametrize("d", [8, 70])
def test_pca_is_scikit_learns(d, count):
    X, _ = blobs(d=d)
    ours, theirs = PCA(count).fit(X), decomposition.PCA(count, svd_solver="full").fit(X)
    Z = ours.transform(X)
    np.testing.assert_allclose(Z, theirs.transform(X), atol=1e-9)
    np.testing.assert_allclose(ours.explained_variance_ratio_, theirs.explained_variance_ratio_)
    np.testing.assert_allclose(ours.explained_variance_, theirs.explained_variance_)
    np.testing.assert_allclose(ours.inverse_transform(Z), theirs.inverse_transform(Z), atol=1e-9)


def test_unshrunk_lda_is_scikit_learns():
    X, y = blobs(n=50)
    theirs = LinearDiscriminantAnalysis().fit_transform(X, y)
    assert_same_shape(np.abs(LDA(shrinkage=0).fit_transform(X, y)), np.abs(theirs))


def test_precomputed_mds_places_new_points_as_pca_does():
    X, _ = blobs()
    old, new = X[:40], X[40:]
    placed = MDS(3, metric="precomputed").fit(cdist(old, old)).transform(cdist(new, old))
    np.testing.assert_allclose(np.abs(placed), np.abs(PCA(3).fit(old).transform(new)), atol=1e-9)


def test_kernelized_pca_is_kernel_pca():
    X, _ = blobs()
    ours = Kernelized(PCA(3)).fit(X[:40])
    theirs = decomposition.KernelPCA(3, kernel="rbf", gamma=ours.gamma_).fit(X[:40])
    np.testing.assert_allclose(np.abs(ours.transform(X)), np.abs(theirs.transform(X)), atol=1e-8)
