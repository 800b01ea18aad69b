"""Columns in different units, and labels with gaps."""

import numpy as np
import pandas as pd
import pytest
from matrices import SUPERVISED, accuracy, blobs, make
from scipy.spatial.distance import pdist
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from eigenlens import LDA, OLPP, SDA
from eigenlens.errors import DataError
from eigenlens.subspace.catalogue import METHODS

RATIO_METHODS = [name for name, method in METHODS.items() if method.denominator]
GAPS = [float("nan"), None, pd.NA]


def timed_iris(return_X_y=True):
    X, y = load_iris(return_X_y=True)
    return np.c_[X, 1.7e9 + 1e7 * np.random.default_rng(0).normal(size=len(X))], y


@pytest.mark.parametrize("load", [load_iris, timed_iris, load_wine, load_breast_cancer])
def test_lda_is_within_a_point_of_scikit_learns_on_raw_tables(load):
    folds = RepeatedStratifiedKFold(n_repeats=5, random_state=0)
    X, y = load(return_X_y=True)
    ours, theirs = (
        cross_val_score(make_pipeline(method, KNeighborsClassifier(1)), X, y, cv=folds).mean()
        for method in (LDA(), LinearDiscriminantAnalysis())
    )
    assert ours > theirs - 0.01


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shrinkage", ["auto", 0.1])
@pytest.mark.parametrize("name", RATIO_METHODS)
def test_only_labels_can_ask_for_rescaling(name, shrinkage, dtype):
    X, y = timed_iris()
    method = make(name, shrinkage=shrinkage)
    if name not in SUPERVISED:
        assert method.fit(X.astype(dtype)).units_ is None
        method.set_params(rescale="always")
    Z = method.set_params(n_components=2).fit(X[::2].astype(dtype), y[::2]).transform(X)
    assert accuracy(Z[::2], y[::2], Z[1::2], y[1::2]) > 0.85


def test_a_unix_time_is_noticed_with_two_wide_rows_a_class():
    X, y = blobs(n=60, d=300, classes=15, spread=0.6)
    X[:, 0] = 1.7e9 + 1e7 * X[:, 0] ** 2
    Z = LDA().fit(X[:30], y[:30]).transform(X)
    assert accuracy(Z[:30], y[:30], Z[30:], y[30:]) > 0.7


@pytest.mark.parametrize("units", [[1e9, 1, 1, 1], [1e-9, 1, 1, 1], [1e3, 1e-3, 7, 1e8], [9] * 4])
def test_unshrunk_lda_does_not_depend_on_units(units):
    X, y = load_iris(return_X_y=True)
    plain, scaled = (LDA(shrinkage=0).fit_transform(rows, y) for rows in (X, X * units))
    np.testing.assert_allclose(np.abs(scaled), np.abs(plain), atol=1e-6)


def test_columns_in_like_units_are_left_alone():
    X, y = load_digits(return_X_y=True)
    assert LDA(shrinkage=0.3).fit(X, y).units_ is None
    assert LDA(shrinkage=0.3, rescale="always").fit(X, y).units_[20] == 16
    assert LDA(rescale="never").fit(*timed_iris()).n_components_ == 1
    assert LDA(shrinkage=0.3).fit([[0, 0, 0], [1, 1, 40]], [0, 1]).units_ is None


@pytest.mark.parametrize("shrinkage", ["auto", 0.1, 0])
def test_principal_components_with_columns_of_rounding_change_no_answer(shrinkage):
    X, y = load_digits(return_X_y=True)
    rotated = PCA(svd_solver="full").fit(X[:300]).transform(X)
    plain, turned = (
        pdist(LDA(shrinkage=shrinkage).fit(rows[:300], y[:300]).transform(rows[300:400]))
        for rows in (X, rotated)
    )
    np.testing.assert_allclose(turned, plain, rtol=1e-5)


def test_olpp_is_orthonormal_on_raw_wine():
    components = OLPP(3).fit(load_wine().data).components_
    np.testing.assert_allclose(components @ components.T, np.eye(3), atol=1e-10)


def test_validation_keeps_a_wide_column_that_tells_the_classes_apart():
    y = np.arange(40) % 4
    X = np.random.default_rng(0).normal(size=(40, 200))
    X[:, :3] += 100 * np.eye(4)[y, :3]
    assert LDA().fit(X, y).units_ is None


@pytest.mark.parametrize("name", METHODS)
def test_inverse_transform_rebuilds_rows_with_the_same_projection(name):
    X, y = blobs()
    method = make(name, 3).fit(X, y)
    Z = method.transform(X)
    np.testing.assert_allclose(method.transform(method.inverse_transform(Z)), Z, atol=1e-9)
    with pytest.raises(DataError, match="has 3"):
        method.inverse_transform(Z[:, :2])


def test_inverse_transform_of_every_direction_is_exact_in_any_units():
    X, y = timed_iris()
    method = make("slpp", 5).fit(X, y)
    np.testing.assert_allclose(method.inverse_transform(method.transform(X)), X, rtol=1e-8)


@pytest.mark.parametrize("container", [list, pd.Series])
@pytest.mark.parametrize("names", ["abcd", range(4)])
@pytest.mark.parametrize("gap", GAPS)
def test_a_gap_is_no_label_for_sda(gap, names, container):
    X, y = blobs()
    method = SDA().fit(X, container([names[label] for label in y[:20]] + [gap] * 28))
    assert method.classes_.tolist() == list(names)
    expected = SDA().fit(X, np.where(np.arange(48) < 20, y, -1))
    np.testing.assert_allclose(method.components_, expected.components_)


@pytest.mark.parametrize("gap", GAPS)
@pytest.mark.parametrize("name", [name for name in SUPERVISED if name != "sda"])
def test_a_gap_is_an_error_elsewhere(name, gap):
    with pytest.raises(DataError, match=r"missing label.*row 1"):
        make(name).fit(np.eye(3), ["a", gap, "b"])
