"""Laws that hold for any data, on seeded random examples."""

import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from matrices import assert_same_shape, blobs, make
from scipy.spatial.distance import pdist

from eigenlens.subspace.catalogue import METHODS

data = st.builds(
    blobs,
    n=st.integers(18, 30),
    d=st.sampled_from([5, 9, 40]),
    classes=st.just(3),
    seed=st.integers(0, 10**6),
)
every_method = pytest.mark.parametrize("name", METHODS)


# OLPP's directions solve one constrained problem each.
@pytest.mark.parametrize("name", [name for name in METHODS if name != "olpp"])
@given(data, st.floats(0.05, 1))
def test_directions_solve_the_eigenproblem(name, data, shrinkage):
    X, y = data
    method = make(name, 2, shrinkage).fit(X, y)
    A, B, _ = reference.problem(reference.MATRICES[name], X, y, shrinkage)
    P = method.components_.T
    assert np.linalg.norm(A @ P - B @ P * method.eigenvalues_) < 1e-5 * np.linalg.norm(A @ P)
    assert_same_shape(P.T @ B @ P, np.eye(2))


@every_method
@given(data, st.floats(1e-4, 1e4), st.floats(-1e3, 1e3), st.integers(0, 1000))
def test_invariance_to_scale_shift_and_row_order(name, data, scale, shift, seed):
    X, y = data
    moved, order = (X + shift) * scale, np.random.default_rng(seed).permutation(len(X))
    assert_same_shape(
        make(name, 2).fit(moved[order], y[order]).transform(moved),
        make(name, 2).fit_transform(X, y),
    )


@every_method
@given(st.integers(0, 10**6), st.sampled_from([None, 0.1]), st.sampled_from(["PCA", "any"]))
def test_rotating_the_columns_moves_no_distance(name, seed, shrinkage, rotation):
    random = np.random.default_rng(seed)
    # As in pictures, a few directions hold the classes, and many hold a little noise.
    X, y = blobs(n=30, d=4, classes=3, seed=seed, spread=2)
    X = X @ random.normal(size=(4, 20)) + 0.01 * random.normal(size=(30, 20))
    axes = np.linalg.svd(X - X.mean(axis=0) if rotation == "PCA" else random.normal(size=(20, 20)))
    plain, rotated = (make(name, 2, shrinkage).fit_transform(r, y) for r in (X, X @ axes[2].T))
    assert_same_shape(pdist(rotated), pdist(plain))
