"""A user's graphs give the methods that are known to be graph embeddings."""

import pickle

import numpy as np
import pytest
import reference
from matrices import blobs
from scipy import sparse
from scipy.linalg import subspace_angles
from sklearn.utils.estimator_checks import check_estimator

from eigenlens import LDA, LPP, GraphEmbedding
from eigenlens.errors import EigenlensError


def within(X, y):
    return reference.same(y) / np.bincount(y)[y]


def between(X, y):
    return 1 / len(y) - within(X, y)


@pytest.mark.parametrize("form", [None, np.array, sparse.coo_array, sparse.csr_matrix])
@pytest.mark.parametrize("d", [8, 70])
def test_fishers_graphs_give_lda(d, form):
    X, y = blobs(d=d)
    graphs = [form(graph(X, y)) if form else graph for graph in (within, between)]
    np.testing.assert_allclose(
        GraphEmbedding(*graphs, shrinkage=0.2).fit_transform(X, y),
        LDA(shrinkage=0.2).fit_transform(X, y),
        atol=1e-7,
    )


def test_without_a_penalty_or_labels_the_heat_graph_gives_lpp():
    X, _ = blobs()
    ours = GraphEmbedding(reference.heat(X), n_components=3, labels="no").fit(X)
    assert subspace_angles(ours.components_.T, LPP(3).fit(X).components_.T).max() < 1e-7


def test_a_directed_graph_counts_half_each_way():
    X, y = blobs()
    halved = GraphEmbedding(2 * np.triu(within(X, y), 1), between, shrinkage=0.2)
    np.testing.assert_allclose(
        halved.fit_transform(X, y), LDA(shrinkage=0.2).fit_transform(X, y), atol=1e-7
    )


@pytest.mark.parametrize("d", [8, 70])
def test_inner_folds_see_their_own_rows_in_the_given_columns(d):
    X, y = blobs(d=d)
    X[:, 0], sizes = np.arange(48) / 16, set()

    def watching(rows, labels):
        numbers = (16 * rows[:, 0]).astype(int)
        np.testing.assert_array_equal(rows, X[numbers])
        np.testing.assert_array_equal(labels, y[numbers])
        sizes.add(len(rows))
        return reference.same(labels)

    GraphEmbedding(watching).fit(X, y)
    assert sizes == {38, 39, 48}


def test_a_precomputed_graph_stays_aligned_in_inner_folds():
    X, y = blobs(n=120, d=20, spread=0.3)
    X += 5 * np.random.default_rng(0).normal(size=(120, 3)) @ X[:3]  # a nuisance to whiten away
    given = GraphEmbedding(reference.same(y), ~reference.same(y)).fit(X, y)
    built = GraphEmbedding(lambda X, y: reference.same(y), lambda X, y: ~reference.same(y))
    assert given.shrinkage_ == built.fit(X, y).shrinkage_ < 0.1
    np.testing.assert_allclose(given.components_, built.components_)


def test_the_training_rows_are_not_kept():
    X, y = blobs(n=400)
    assert len(pickle.dumps(GraphEmbedding(within).fit(X, y))) < X.nbytes / 5


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"intrinsic": np.eye(40)}, "40 x 40, but there are 48 rows"),
        ({"intrinsic": "knn"}, "intrinsic must be a square matrix"),
        ({"intrinsic": lambda X, y: None}, "intrinsic must be a square matrix"),
        ({"intrinsic": between}, "negative"),
        ({"intrinsic": within, "penalty": np.full((48, 48), np.nan)}, "penalty must be"),
        ({"intrinsic": within, "labels": True}, "labels must be"),
    ],
)
def test_a_bad_graph_is_named(parameters, message):
    with pytest.raises(EigenlensError, match=message):
        GraphEmbedding(**parameters).fit(*blobs())


def test_scikit_learns_checks():
    results = check_estimator(GraphEmbedding(within, between), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 35
