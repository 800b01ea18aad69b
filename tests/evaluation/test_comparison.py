import csv
import io
import json

import numpy as np
import pytest
from matrices import blobs
from sklearn.base import BaseEstimator
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from eigenlens import ISFT, LDA, PCA, Gist, compare
from eigenlens.errors import DataError, DataWarning, ParameterError

X, y = blobs(n=120, d=20, classes=4, spread=0.6)


def error_of(transformer, split, metric):
    pipeline = make_pipeline(transformer, KNeighborsClassifier(1, metric=metric))
    return 1 - pipeline.fit(X[split.train], y[split.train]).score(X[split.test], y[split.test])


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
def test_errors_are_those_of_a_pipeline_on_the_same_splits(metric):
    found = compare(
        X, y, methods=["lda", "pca:n_components=5"], per_class=8, n_splits=3, metric=metric
    )
    for name, method in {
        "none": FunctionTransformer(),
        "lda": LDA(),
        "pca:n_components=5": PCA(5),
    }.items():
        assert found[name].errors == pytest.approx(
            [error_of(method, s, metric) for s in found.splits]
        )
    two = np.mean([error_of(PCA(2), split, metric) for split in found.splits])
    assert found["pca:n_components=5"].error_by_dimension[2] == pytest.approx(two)
    assert all(np.bincount(y[split.train]).tolist() == [8] * 4 for split in found.splits)


def test_the_textbook_preset_is_fisherfaces():
    found = compare(X, y, methods="lda", per_class=3, n_splits=2, textbook=True)
    fisherfaces = make_pipeline(PCA(12 - 4), LDA(shrinkage=0))
    assert found["lda"].errors == pytest.approx(
        [error_of(fisherfaces, s, "euclidean") for s in found.splits]
    )


def test_a_methods_title_does_not_change_its_result():
    methods = {"pca": "pca:n_components=10", "Eigenfaces": "pca:n_components=10"}
    found = compare(X, y, methods=methods, per_class=3, n_splits=2, textbook=True)
    assert found["Eigenfaces"].errors == found["pca"].errors != []


def test_unit_length_makes_euclidean_the_cosine():
    scaled = compare(X, y, methods=[], unit_length=True, metric="euclidean")
    assert scaled["none"].errors == compare(X, y, methods=[])["none"].errors


def test_the_seed_decides_the_splits():
    errors = [compare(X, y, methods=[], fraction=0.3, seed=s)["none"].errors for s in (1, 1, 2)]
    assert errors[0] == errors[1] != errors[2]


def test_groups_duplicates_and_unlabelled_rows_stay_off_the_test_side():
    rows, groups = np.tile(range(120), 2), np.append(np.arange(120) // 8, 100 + np.arange(120))
    found = compare(
        X[rows], y[rows], groups=groups, methods="sda", unlabelled=X[:50], unlabelled_fraction=0.4
    )
    for train, test, unlabelled in found.splits:
        assert not set(rows[train] // 8) & set(rows[test] // 8)
        assert len(unlabelled)
        assert not set(unlabelled % 120) & set(rows[test])


def test_no_fit_sees_a_test_row():
    seen = []

    class Spy(BaseEstimator):
        def fit(self, X, y):
            seen.append(X)
            return self

        def transform(self, X):
            return X

    found = compare(X[:80], y[:80], test=(X[70:], y[70:]), methods={"spy": Spy()})
    [split] = found.splits
    np.testing.assert_array_equal(seen, [X[:80]])
    assert len(split.test) == 40
    assert "Left out 10 test rows also found in the data." in found.protocol["summary"]


def test_given_splits_are_used_as_they_are():
    found = compare(X, y, methods=[], splits=[range(20), range(20, 60)])
    assert [len(split.test) for split in found.splits] == [100, 80]
    with pytest.raises(DataError, match="from 0 to 119"):
        compare(X, y, splits=[range(1, 121)])


def test_given_splits_are_refused_once_a_photo_is_skipped(photos):
    (photos / "Library/0.jpg").write_bytes(b"")
    with pytest.warns(DataWarning), pytest.raises(DataError, match="no longer fit"):
        compare(photos, features="pixels", methods=[], splits=[range(0, 30, 2)])


def test_one_failure_loses_nothing_and_reconstructions_are_marked_everywhere():
    methods = ["lda:n_components=50", ISFT(5), "isomap", "lle", "kernel-dspp"]
    found = compare(X, y, methods=methods, n_splits=2)
    assert "at most 3" in found.methods[-1].failure
    assert len(found.finished) == 5
    marked = {"isft:n_components=5", "kernel-dspp"}
    results = json.loads(json.dumps(found.as_dict(), allow_nan=False))["methods"]
    assert {result["method"] for result in results if result["reconstruction"]} == marked
    rows = csv.DictReader(io.StringIO(found.to_csv()))
    assert {row["method"] for row in rows if row["reconstruction"] == "True"} == marked
    assert r"ISFT (n\_components=5)$^\dagger$" in found.to_latex()
    assert "A reconstruction" in found.to_latex()


def test_photos_are_described_once(street):
    described = []

    def counting(photos):
        described.extend(photos)
        return Gist().transform(photos)

    found = compare(
        street / "old",
        features=FunctionTransformer(counting),
        methods="lda,pca",
        test=street / "new",
    )
    assert len(described) == len(set(described)) == 44
    assert found["lda"].error == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": "lad"}, "no method 'lad'"),
        ({"methods": "lda:k=3"}, "no parameter 'k'"),
        ({"per_class": 30}, "largest class has 30"),
        ({"per_class": 3, "fraction": 0.5}, "only one"),
        ({"fraction": 1.5}, "fraction must be"),
        ({"groups": y}, "no rows are left"),
        ({"test": (X[:, :5], y)}, "columns"),
    ],
)
def test_mistakes_are_explained(options, message):
    with pytest.raises((DataError, ParameterError), match=message):
        compare(X, y, **options)
