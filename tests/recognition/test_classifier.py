"""The default method on arrays."""

import numpy as np
import pytest
from matrices import blobs
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import check_estimator

from eigenlens import BlendedLDA, Recognizer, compare
from eigenlens.errors import DataError


def test_scikit_learns_checks():
    results = check_estimator(BlendedLDA(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 50


def test_the_recogniser_and_the_comparison_use_it():
    X, y = blobs(n=200, d=30, classes=5, spread=0.5)
    guesses = BlendedLDA().fit(X[:100], y[:100]).predict(X[100:])
    assert 0.5 < np.mean(guesses == y[100:]) < 1
    recognizer = Recognizer(FunctionTransformer()).fit(X[:100], y[:100])
    np.testing.assert_array_equal(recognizer.predict(X[100:]), guesses)
    found = compare(X, y, methods="auto", splits=[range(100)])
    assert found["auto"].error == pytest.approx(np.mean(guesses != y[100:]))


def test_minus_one_is_no_label_unless_it_is_one_of_two():
    X, y = blobs(spread=3)
    assert BlendedLDA().fit(X, np.where(np.arange(48) < 20, y, -1)).classes_.tolist() == [
        0,
        1,
        2,
        3,
    ]
    assert BlendedLDA().fit(X, y % 2 * 2 - 1).classes_.tolist() == [-1, 1]


def test_parts_teach_which_differences_do_not_matter():
    random = np.random.default_rng(0)
    y, nuisance = np.arange(204) % 4, 3 * random.normal(size=(2, 30))
    views = random.normal(size=(4, 30))[y, None] + random.normal(size=(204, 6, 2)) @ nuisance
    X, parts = views[:, 0], views[:4, 1:]
    assert BlendedLDA().fit(X[:4], y[:4], parts).score(X[4:], y[4:]) > 0.9
    assert BlendedLDA().fit(X[:4], y[:4]).score(X[4:], y[4:]) < 0.8
    with pytest.raises(DataError, match="parts has shape"):
        BlendedLDA().fit(X[:4], y[:4], parts[:3])
