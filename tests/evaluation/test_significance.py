"""What "best", "tied" and "worse" mean."""

from dataclasses import replace

import numpy as np
import pytest
from matrices import blobs
from scipy.stats import chi2
from sklearn.datasets import load_wine
from sklearn.model_selection import LeaveOneGroupOut

from benchmarks.accuracy.significance import share_called_worse
from eigenlens import compare
from eigenlens.evaluation.significance import Cases, Outcome, holm, paired_test

ROWS = np.arange(40)
FIRST, SECOND = Outcome(ROWS < 9, ROWS), Outcome(ROWS == 19, ROWS)
MCNEMAR = chi2.sf((9 - 1) ** 2 / (9 + 1), 1)


def test_one_split_is_mcnemars_test():
    assert paired_test(Cases(0 * ROWS, ROWS, np.ones(40)), FIRST, SECOND) == pytest.approx(MCNEMAR)


def test_testing_the_same_rows_again_proves_no_more():
    again = np.tile(ROWS, 50)
    cases = Cases(np.repeat(range(50), 40), again, np.ones(2000))
    outcomes = (Outcome(each.wrong[again], np.arange(2000)) for each in (FIRST, SECOND))
    assert paired_test(cases, *outcomes) == pytest.approx(MCNEMAR)


def test_mistakes_that_one_training_row_or_one_group_explains_prove_nothing():
    cases = Cases(0 * ROWS, ROWS, np.ones(40))
    assert paired_test(cases, FIRST._replace(nearest=ROWS // 10), SECOND) > 0.3
    assert paired_test(cases._replace(group=ROWS // 10), FIRST, SECOND) > 0.3


def test_holm():
    assert holm(np.array([0.04, 0.01, 0.03, 0.5])) == pytest.approx([0.09, 0.04, 0.09, 0.5])


@pytest.mark.parametrize(("per_class", "n_splits"), [(2, 1), (10, 1), (2, 10), (10, 3)])
def test_equal_methods_are_seldom_called_worse(per_class, n_splits):
    assert share_called_worse(10, 30, per_class, n_splits, n_methods=5, runs=100) <= 0.07


def test_a_steady_lead_from_two_rows_a_class_is_shown():
    X, y = blobs(n=165, d=40, classes=15, spread=0.7)
    random = np.random.default_rng(0)
    X += 1.2 * random.normal(size=(165, 2)) @ random.normal(size=(2, 40))  # as lighting does
    found = compare(X, y, methods="lda,pca,lpp", per_class=2, n_splits=20)
    assert (found["lda"].standing, found["none"].standing) == ("best", "worse")


def test_a_lead_in_each_of_ten_groups_is_shown():
    X, y = load_wine(return_X_y=True)
    found = compare(X, y, methods="lda", groups=np.arange(178) % 10, splits=LeaveOneGroupOut())
    assert found["none"].standing == "worse"


def test_as_many_mistakes_tie_for_first_place_though_the_splits_differ_in_size():
    X, y = blobs(spread=9)
    found = compare(X, y, methods="pca", splits=[range(8), range(12)])
    for result, split in zip(found.methods, (0, 1), strict=True):
        result.nearest[split][0] = 1  # the first test row is of class 0
        result.errors[split] = 1 / len(found.splits[split].test)
    assert [result.standing for result in replace(found).methods] == ["best", "best"]
