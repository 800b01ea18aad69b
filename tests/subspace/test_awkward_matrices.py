"""Inputs that break other libraries, tried on every method."""

import tracemalloc

import numpy as np
import pytest
from matrices import EVERY_NAME, SUPERVISED, accuracy, assert_same_shape, blobs, make
from scipy.spatial.distance import pdist
from sklearn.datasets import load_digits

every_method = pytest.mark.parametrize("name", EVERY_NAME)


def assert_sound(Z):
    assert np.isrealobj(Z)
    assert np.isfinite(Z).all()
    assert (Z.std(axis=0) > 1e-9 * np.abs(Z).max()).all()


@every_method
def test_about_as_many_rows_as_columns(name):
    X, y = load_digits(return_X_y=True)
    Z = make(name).fit(X[:60], y[:60]).transform(X)
    baseline = accuracy(X[:60], y[:60], X[60:], y[60:])
    assert accuracy(Z[:60], y[:60], Z[60:], y[60:]) > baseline - (0.05 if name == "lda" else 0.2)


@pytest.mark.parametrize("extra", [2, 60])
@every_method
def test_constant_columns(name, extra):
    X, y = blobs()
    padded = np.hstack([np.full((len(X), extra), 0.1), X])
    np.testing.assert_allclose(
        pdist(make(name).fit_transform(padded, y)), pdist(make(name).fit_transform(X, y)), atol=1e-5
    )


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@every_method
def test_columns_that_repeat_others(name, dtype):
    X, y = blobs(d=3, classes=6)
    repeated = np.hstack([X, X, X[:, :1] + X[:, 1:2]]).astype(dtype)
    Z = make(name).fit_transform(repeated, y)
    assert_sound(Z)
    assert "kernel" in name or Z.shape[1] <= 3


@every_method
def test_very_wide_data_takes_little_memory(name):
    X, y = blobs(n=20, d=40_000)
    method = make(name)
    tracemalloc.start()
    method.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
    assert_sound(method.transform(X))


@every_method
def test_one_row_repeated_more_often_than_there_are_neighbours(name):
    X, y = blobs(n=96, spread=3)
    rows = [*range(48), *[0] * 15]
    Z = make(name).fit(X[rows], y[rows]).transform(X)
    assert_sound(Z)
    assert accuracy(Z[:48], y[:48], Z[48:], y[48:]) > 0.9


@pytest.mark.parametrize(
    "data",
    [blobs(n=8), blobs(n=4), blobs(n=2, classes=2), ([[0], [1], [1]], [0, 1, 1])],
    ids=["two a class", "one a class", "two rows", "no spread"],
)
@every_method
def test_tiny_classes(name, data):
    assert_sound(make(name).fit_transform(*data))


@every_method
def test_class_means_on_one_line(name):
    offsets = np.array([[0, 1, 0], [0, -1, 0], [0, 0, 2], [0, 0, -2]])
    X = np.vstack([offsets + np.array([5 * c, 0, 0]) for c in range(3)])
    Z = make(name, 2).fit_transform(X, np.repeat(range(3), 4))
    assert Z.shape == (12, 2)
    assert_sound(Z)


@every_method
def test_too_many_components_gives_the_most_possible(name):
    most = 3 if name.endswith(("lda", "sda")) else 47 if "kernel" in name else 8
    with pytest.raises(ValueError, match=f"at most {most}$"):
        make(name, most + 1).fit(*blobs())
    assert make(name, most).fit_transform(*blobs()).shape[1] == most


@pytest.mark.parametrize("d", [8, 70])
@every_method
def test_scale_shift_order_and_label_names_change_nothing(name, d):
    X, y = blobs(d=d, spread=0.5)
    expected = make(name).fit_transform(X, y)
    for moved in (X * 1e-6, X * 1e6, X + 1e6):
        assert_same_shape(make(name).fit_transform(moved, y), expected)
    order = np.random.default_rng(1).permutation(len(X))
    renamed = np.array(["z", "7", "a", "007"])[y]
    again = make(name).fit(*blobs(seed=5)).fit(X[order], renamed[order])
    np.testing.assert_allclose(again.transform(X), expected, atol=1e-6)


@every_method
def test_a_graph_in_several_parts(name):
    X, y = blobs(spread=100)
    Z = make(name).fit_transform(X, y)
    assert accuracy(Z[:24], y[:24], Z[24:], y[24:]) == 1


@every_method
def test_bad_rows_are_named(name):
    X, y = blobs()
    for bad, cause in [(np.nan, "NaN"), (np.inf, "infinity")]:
        with pytest.raises(ValueError, match=cause):
            make(name).fit(np.where(X > 2, bad, X), y)
    with pytest.raises(ValueError, match="0 sample"):
        make(name).fit(X[:0], y[:0])
    with pytest.raises(ValueError, match="the same"):
        make(name).fit(np.full_like(X, 0.1), y)


@pytest.mark.parametrize("name", SUPERVISED)
def test_one_class_is_named(name):
    with pytest.raises(ValueError, match="at least two classes"):
        make(name).fit(*blobs(classes=1))


@pytest.mark.parametrize("name", ["spp", "isoprojection", "kernel-spp", "dlsp"])
def test_a_size_limit_is_refused_with_its_remedy(name):
    with pytest.raises(ValueError, match=r"at most \d+,000 rows.*sample"):
        make(name, shrinkage=0.5).fit(*blobs(n=10_002, d=2, classes=2))
