import csv
import io
import json

import numpy as np
import pandas as pd
import pytest
from matrices import blobs
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.model_selection import (
    GroupKFold,
    LeaveOneOut,
    StratifiedKFold,
    TimeSeriesSplit,
    cross_val_score,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from eigenlens import ISFT, LDA, PCA, SDA, Gist, compare
from eigenlens.errors import DataError, DataWarning, ParameterError
from eigenlens.evaluation import samples
from eigenlens.evaluation.results import MethodResult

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
    fisherfaces = LDA().textbook()
    assert found["lda"].errors == pytest.approx(
        [error_of(fisherfaces, s, "euclidean") for s in found.splits]
    )


def test_a_methods_title_does_not_change_its_result():
    methods = {"pca": "pca:n_components=10", "Eigenfaces": "pca:n_components=10"}
    found = compare(X, y, methods=methods, per_class=3, n_splits=2, textbook=True)
    assert found["Eigenfaces"].errors == found["pca"].errors != []


def test_unit_length_makes_euclidean_the_cosine():
    scaled = compare(X, y, methods=[], unit_length=True, metric="euclidean")
    assert scaled["none"].errors == compare(X, y, methods=[], metric="cosine")["none"].errors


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


class MyLDA(LDA):
    pass


class MySDA(SDA):
    pass


class MyISFT(ISFT):
    pass


def test_a_subclass_is_treated_as_its_parent():
    found = compare(
        X, y, methods=["lda", MyLDA(), "kernel-lda"], per_class=6, n_splits=2, textbook=True
    )
    assert found["MyLDA()"].errors == found["lda"].errors
    assert not found["kernel-lda"].failure
    found = compare(
        X, y, methods=["sda", MySDA(), MyISFT()], per_class=3, unlabelled_fraction=0.5, n_splits=2
    )
    assert found["MySDA()"].errors == found["sda"].errors
    assert found["MyISFT()"].marked_title == "MyISFT()†"


def test_two_methods_that_print_alike_stay_two():
    class Columns(BaseEstimator):
        def fit(self, X, y):
            return self

        def transform(self, X):
            return X

    found = compare(X, y, methods=[Columns(), Columns(), "pca", "pca"], n_splits=2)
    assert found.protocol["methods"] == ["none", "Columns()", "Columns() #2", "pca"]
    assert {"none", "Columns()", "Columns() #2"} <= {
        r.name for r in found.methods if r.errors == found["none"].errors
    }


def test_few_directions_are_compared_by_distance():
    found = compare(*load_iris(return_X_y=True), methods="lda")["lda"]
    assert found.error < 0.07
    assert set(found.metrics) == {"euclidean"}


def test_listed_values_are_tuned_inside_the_training_rows():
    methods = ["pca:n_components=1/10", "pca:n_components=10", (PCA(), {"n_components": [500, 10]})]
    found = compare(X, y, methods=methods, n_splits=2)
    for name in ("pca:n_components=1/10", "pca:n_components=500/10"):
        assert found[name].chosen == [{"n_components": 10}] * 2
        assert found[name].errors == found["pca:n_components=10"].errors
    spoilt = X.copy()
    spoilt[60:] = spoilt[60:, ::-1] * 9
    chosen = [
        compare(rows, y, methods="lda:shrinkage=0.01/0.5/0.99", splits=[range(60)]).methods
        for rows in (X, spoilt)
    ]
    assert len({str(r.chosen) for results in chosen for r in results if r.name != "none"}) == 1


def test_methods_with_the_same_answers_are_all_best():
    found = compare(
        X,
        y,
        methods="pca:n_components=20,mds:n_components=20,pca:n_components=1",
        metric="euclidean",
    )
    assert [result.standing for result in found.methods] == ["best", "best", "best", "worse"]
    assert found.to_latex().count(r"\mathbf") == 3


@pytest.mark.parametrize("most_dense", [0, 10**6])
def test_sparse_rows_give_what_dense_ones_do(most_dense, monkeypatch):
    monkeypatch.setattr(samples, "MOST_DENSE", most_dense)
    rows, options = (
        X * (X > 0),
        {"methods": "lda", "metric": "cosine", "n_splits": 2, "unit_length": True},
    )
    found, dense = compare(sparse.csr_matrix(rows), y, **options), compare(rows, y, **options)
    assert [r.errors for r in found.methods] == [r.errors for r in dense.methods]


def test_the_protocol_says_what_happened():
    kept = (y < 3) | (np.arange(120) < 20)
    found = compare(
        X[kept], y[kept], methods="sda", per_class=10, unlabelled_fraction=0.25, seed=3, n_splits=2
    )
    said = found.protocol["summary"][1]
    assert "(seed 3), trained on up to 10 rows of each class (1 had fewer, down to 4)" in said
    assert "tested on the rest less up to 15 withheld rows" in said


def test_given_parameters_win_over_the_textbook_preset():
    methods = [
        "sda:shrinkage=0.5:rescale=never",
        SDA(shrinkage=0.5).set_params(rescale="never"),
        "sda",
    ]
    found = compare(
        X, y, methods=dict(zip("abc", methods, strict=True)), per_class=6, n_splits=2, textbook=True
    )
    assert found["a"].errors == found["b"].errors != found["c"].errors != []


def test_each_split_says_what_shrinkage_and_rescaling_it_chose():
    timed = np.c_[X, 1e7 * np.random.default_rng(0).normal(size=len(X))]
    methods = {"lda": "lda", "piped": make_pipeline(LDA()), "lpp": "lpp", "pca": "pca"}
    found = compare(timed, y, methods=methods, n_splits=2)
    fitted = [LDA().fit(timed[split.train], y[split.train]) for split in found.splits]
    assert found["lda"].shrinkages == found["piped"].shrinkages == [m.shrinkage_ for m in fitted]
    assert [found[name].as_dict()["rescaled"] for name in ("lda", "lpp", "pca")] == [
        [True, True],
        [False, False],
        [],
    ]
    assert found["lda"].shrinkage_text.endswith("rescaled in 2 of 2")


def test_groups_reach_the_inner_folds():
    groups, seen = np.arange(120) // 8, []

    class Spy(LDA):
        def fit(self, X, y, groups=None):
            seen.append(groups)
            return super().fit(X, y, groups)

    found = compare(X, y, groups=groups, methods=[Spy()], n_splits=1)
    given = groups[found.splits[0].train]
    np.testing.assert_array_equal(seen[0][:, None] == seen[0], given[:, None] == given)


def test_a_small_class_is_noted_and_counts_in_full_when_balanced():
    rare = (np.arange(600) % 33 == 0).astype(int)
    rows = np.random.default_rng(0).normal(size=(600, 5)) + 0.3 * rare[:, None]
    [caution] = compare(rows, rare, methods="lda").cautions
    assert "always guessing the largest errs 3.0%, which no method beats" in caution
    folds = StratifiedKFold()
    found = compare(rows, rare, methods="lda", splits=folds, balanced=True, metric="euclidean")
    pipeline = make_pipeline(LDA(), KNeighborsClassifier(1))
    scores = cross_val_score(pipeline, rows, rare, cv=folds, scoring="balanced_accuracy")
    assert found["lda"].errors == pytest.approx(1 - scores)
    assert found.cautions == []
    assert "Balanced error in" in found.to_latex()
    with pytest.raises(DataError, match="only one class"):
        compare(X, y, methods=[], splits=LeaveOneOut(), balanced=True)


@pytest.mark.parametrize(
    "splitter", [StratifiedKFold(3), GroupKFold(3), TimeSeriesSplit(3), LeaveOneOut()], ids=repr
)
def test_a_splitter_or_its_pairs_give_scikit_learns_scores(splitter):
    groups = (120 - np.arange(120)) // 7 if isinstance(splitter, GroupKFold) else None
    pipeline = make_pipeline(PCA(3), KNeighborsClassifier(1))
    expected = 1 - cross_val_score(pipeline, X, y, groups=groups, cv=splitter)
    for splits in (splitter, splitter.split(X, y, groups)):
        found = compare(
            X, y, methods={"pca": PCA(3)}, groups=groups, splits=splits, metric="euclidean"
        )
        assert found["pca"].errors == pytest.approx(expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"splits": [(range(10), range(9, 20))]}, "row 9 among both"),
        ({"splits": StratifiedKFold(), "test": (X + 1, y)}, "no test set"),
        ({"splits": 5}, "splitter"),
        ({"splits": [(y == 0, y == 1)]}, "by number"),
    ],
)
def test_bad_pairs_are_explained(options, message):
    with pytest.raises((DataError, ParameterError), match=message):
        compare(X, y, methods=[], **options)


def test_a_data_frame_keeps_its_column_names():
    frame = pd.DataFrame(X, columns=[f"c{number}" for number in range(20)])
    picked = make_pipeline(make_column_transformer(("passthrough", ["c3", "c7", "c9"])), LDA())
    turned = frame.iloc[80:, ::-1]
    found = compare(frame[:80], y[:80], test=(turned, y[80:]), methods={"lda": picked})
    plain = compare(X[:80, [3, 7, 9]], y[:80], test=(X[80:, [3, 7, 9]], y[80:]), methods="lda")
    assert found["lda"].errors == plain["lda"].errors != []
    with pytest.raises(DataError, match="column c0"):
        compare(frame[:80], y[:80], test=(turned.rename(columns={"c0": "z"}), y[80:]))
    with pytest.raises(DataError, match="only numbers"):
        compare(frame.assign(town="Ely"), y)


def test_a_million_dimensions_are_written_in_full():
    result = MethodResult("hashed", "Hashed", False, dimensions=[2**20], shrinkages=[0.1, 1e-6])
    assert (result.dimensions_text, result.shrinkage_text) == ("1048576", "1e-06 to 0.1")
