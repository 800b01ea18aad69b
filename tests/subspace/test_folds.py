"""Copies and groups in the inner folds."""

import gc

import numpy as np
import pytest
from matrices import blobs, make
from scipy import sparse
from sklearn import config_context
from sklearn.model_selection import GroupKFold, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from eigenlens import LDA, BlendedLDA, Kernelized
from eigenlens.errors import DataError
from eigenlens.subspace.tuning import Tuning

X, y = blobs(n=60, d=40, spread=0.4)
THRICE = np.tile(np.arange(60), 3)
JITTERED = X[THRICE] + 0.05 * np.random.default_rng(1).normal(size=(180, 40))


@pytest.mark.parametrize("kind", [np.asarray, np.float32, sparse.csr_array])
@pytest.mark.parametrize("d", [40, 300])
@pytest.mark.parametrize("name", ["lda", "slpp", "sda"])
def test_rows_given_twice_choose_the_same_shrinkage(name, d, kind):
    X, y = blobs(n=60, d=d, spread=0.3)
    twice = np.random.default_rng(0).permutation(120) % 60
    once = make(name).fit(kind(X), y).shrinkage_
    assert make(name).fit(kind(X[twice]), y[twice]).shrinkage_ == once


@pytest.mark.parametrize("method", [LDA(), BlendedLDA()], ids=repr)
def test_with_groups_near_copies_choose_as_their_originals_do(method):
    def shrinkage(*data):
        fitted = method.fit(*data[:2], groups=data[2] if data[2:] else None)
        return getattr(fitted, "method_", fitted).shrinkage_

    grouped = shrinkage(JITTERED, y[THRICE], [f"take {row}" for row in THRICE])
    originals, leaky = shrinkage(X, y), shrinkage(JITTERED, y[THRICE])
    assert abs(np.log(grouped / originals)) < abs(np.log(leaky / originals))


@pytest.mark.parametrize("around", [lambda method: method, Kernelized])
def test_no_group_is_parted_even_across_classes(around):
    groups, seen = np.arange(60) // 6, []

    class Spy(LDA):
        def _problem(self, span, y):
            seen.append(span.rows)
            return super()._problem(span, y)

    around(Spy()).fit(X, y, groups)
    assert min(map(len, seen)) < 60
    assert all(set(np.bincount(groups[rows])) <= {0, 6} for rows in seen)


def test_odd_groups():
    assert LDA().fit(X, y, groups=y).shrinkage_ == 0.5  # no class can be held out
    assert LDA().fit(X, y, groups=[None] * 60).shrinkage_ == LDA().fit(X, y).shrinkage_
    with pytest.raises(DataError, match="60 rows have 2 groups"):
        LDA().fit(X, y, groups=[1, 2])


def test_groups_are_routed_through_a_pipeline():
    with config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(LDA().set_fit_request(groups=True), KNeighborsClassifier(1))
        found = cross_validate(
            pipeline,
            JITTERED,
            y[THRICE],
            cv=GroupKFold(2),
            params={"groups": THRICE},
            return_estimator=True,
            return_indices=True,
        )
    chosen = [fitted[0].shrinkage_ for fitted in found["estimator"]]
    trained = [
        (JITTERED[rows], y[THRICE][rows], THRICE[rows]) for rows in found["indices"]["train"]
    ]
    assert chosen == [LDA().fit(*data).shrinkage_ for data in trained]
    assert chosen != [LDA().fit(*data[:2]).shrinkage_ for data in trained]


def test_the_folds_are_freed_without_waiting_for_the_garbage_collector():
    gc.collect()
    gc.disable()
    try:
        LDA().fit(X, y)
        assert not any(type(each) is Tuning for each in gc.get_objects())
    finally:
        gc.enable()
