"""A paper's table from the command line, and the files that it may come from."""

import csv
import io
import json
import shlex
from pathlib import Path

import numpy as np
import pytest
from matrices import blobs
from photo_sets import run
from scipy import sparse
from scipy.io import savemat
from sklearn.decomposition import TruncatedSVD
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from eigenlens import LDA, SLPP, Pixels, compare, compare_table
from eigenlens.errors import DataError, DataWarning

X, y = blobs(n=60, d=7, classes=3, spread=0.8)
ONE_HOT = np.eye(3)[y]


def errors(*data):
    return [result.errors for result in compare(*data, methods="lda", n_splits=2).methods]


@pytest.mark.parametrize(
    "arrays",
    [
        {"X": X, "gnd": y[:, None]},
        {"data": X.T, "labels": y, "title": "a set"},
        {"fea": sparse.csc_matrix(X), "gnd": sparse.csc_matrix(y[:, None] + 1.0)},
        {"samples": X, "targets": ONE_HOT},
        {"X": X.T, "Y": sparse.csc_matrix(ONE_HOT.T), "weights": np.arange(60)},
    ],
)
def test_a_mat_file_is_read_where_one_reading_fits(arrays, tmp_path):
    savemat(tmp_path / "a.mat", arrays)
    assert errors(tmp_path / "a.mat") == errors(X, y)


def test_a_mat_file_with_two_readings_is_refused(tmp_path):
    savemat(tmp_path / "a.mat", {"data": X, "age": y, "person": y})
    with pytest.raises(DataError, match="data with age or data with person"):
        errors(tmp_path / "a.mat")


def test_a_csv_of_features(tmp_path):
    def write(header, rows, separator=","):
        (tmp_path / "a.csv").write_text(
            "\n".join(separator.join(map(str, row)) for row in [header, *rows])
        )
        return tmp_path / "a.csv"

    names, expected = list("abcdefg"), errors(X, y)
    assert errors(write(["", *names, "Class"], [[i, *X[i], y[i]] for i in range(60)])) == expected
    commas = [[y[i], *(str(value).replace(".", ",") for value in X[i])] for i in range(60)]
    assert errors(write(["label", *names], commas, ";")) == expected
    with pytest.warns(DataWarning, match="column Id"):
        assert errors(write(["Id", *names, "y"], [[i, *X[i], y[i]] for i in range(60)])) == expected
    with pytest.raises(DataError, match="row 3: b is ''"):
        errors(write(["a", "b", "label"], [[1, 2, "x"], [1, "", "z"]]))


def test_a_class_may_have_the_name_of_its_column(tmp_path):
    rows = "".join(f"{a},{b},{'xyz'[label]}\n" for (a, b), label in zip(X[:, :2], y, strict=True))
    (tmp_path / "a.csv").write_text("a,b,y\n" + rows + "a,b,y\n")
    assert errors(tmp_path / "a.csv") == errors(X[:, :2], y)


def test_a_table_of_sets_by_sizes_with_a_users_class(tmp_path):
    np.savez(tmp_path / "first.npz", X=X, y=y)
    np.savez(tmp_path / "second.npz", X=X[:, :4], y=y)
    (tmp_path / "mine.py").write_text("from eigenlens import LDA\nclass Mine(LDA): pass\n")
    methods = "lda:shrinkage=0.1/0.9,mine:Mine:shrinkage=0.1/0.9"
    words = (
        "compare",
        "first.npz",
        "second.npz",
        "--per-class",
        "4,8",
        "--n-splits",
        3,
        "--methods",
        methods,
    )
    rows = list(csv.DictReader(io.StringIO(run(*words, "--csv", cwd=tmp_path).stdout)))
    table = {(row["data"], row["method"].partition(":")[0]): float(row["error"]) for row in rows}
    assert len(table) == 12
    alone = compare(X[:, :4], y, methods="lda:shrinkage=0.1/0.9", per_class=8, n_splits=3)
    assert (
        table["second, 8", "mine"]
        == table["second, 8", "lda"]
        == alone["lda:shrinkage=0.1/0.9"].error
    )
    assert (
        "Method & first, 4 & first, 8 & second, 4 & second, 8"
        in run(*words, "--latex", cwd=tmp_path).stdout
    )
    assert "Mine (shrinkage=0.1/0.9)" in run(*words, cwd=tmp_path).stdout


def repeated(found):
    """The errors of its stated command, or None where it states none."""
    said = found.protocol["summary"][-1]
    if not said.startswith("To repeat: "):
        return None
    again = json.loads(run(*shlex.split(said)[3:], "--json", cwd=Path.cwd()).stdout)
    return {each["method"]: each["errors"] for each in again["methods"]}


def test_the_stated_command_repeats_a_run_on_matrices(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my sets").mkdir()
    np.savez("data.npz", X=X[:, :2], y=y)  # of the same name, and not meant
    np.savez("my sets/data.npz", X=X[:50], y=y[:50])
    np.savez("my sets/test.npz", X=X[50:], y=y[50:])
    np.savez("my sets/splits.npz", a=[range(30), range(20, 50)], b=[range(9)])
    found = compare(
        tmp_path / "my sets/data.npz",
        methods=["pca", "sda", LDA(shrinkage=0.2), (SLPP(), {"n_neighbors": [1, 3]})],
        splits=f"{tmp_path}/my sets/splits.npz:a",
        test="my sets/test.npz",
        unit_length=True,
        balanced=True,
        dimensions=1,
    )
    assert "2 given splits from splits.npz:a" in found.protocol["summary"][1]
    assert repeated(found) == {each.name: each.errors for each in found.methods}
    assert str(tmp_path) not in json.dumps(found.as_dict())


def test_the_stated_command_repeats_a_run_on_photos(street, monkeypatch):
    monkeypatch.chdir(street.parent)
    extra = sorted((street / "more").iterdir())
    found = compare(street / "old", features="pixels", methods="sda", per_class=1, unlabelled=extra)
    assert repeated(found) == {each.name: each.errors for each in found.methods}


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"features": Pixels(size=8)}, "64 pixels (size=8) numbers"),
        ({"features": make_pipeline(Pixels(), StandardScaler())}, "then StandardScaler"),
        ({"features": "pixels", "methods": {"pca": "pca:n_components=2"}}, "1,024 pixels numbers"),
        ({"features": "pixels", "splits": KFold(2, shuffle=True, random_state=0)}, "pixels"),
    ],
)
def test_no_command_is_stated_that_would_be_another_experiment(street, options, said):
    found = compare(street / "old", **{"methods": "pca"} | options)
    assert said in found.protocol["summary"][0]
    assert repeated(found) is None


def test_given_splits_with_one_key_are_two_columns(tmp_path):
    np.savez(tmp_path / "data.npz", X=X, y=y)
    np.savez(tmp_path / "a.npz", train=[range(30)])
    np.savez(tmp_path / "b.npz", train=[range(9)])
    words = ["--splits", "a.npz:train", "--splits", "b.npz:train", "--methods", "lda", "--json"]
    columns = json.loads(run("compare", "data.npz", *words, cwd=tmp_path).stdout)["columns"]
    assert [(each["title"], each["protocol"]["training_rows"]) for each in columns] == [
        ("data, a.npz:train", [30]),
        ("data, b.npz:train", [9]),
    ]


def test_a_table_takes_a_splitter_or_its_pairs():
    by_splitter, by_pairs = (
        compare_table({"a": (X, y), "b": (2 * X, y)}, splits=splits, methods=[]).columns["b"]
        for splits in (KFold(3), KFold(3).split(X))
    )
    assert by_pairs.protocol["test_rows"] == [20] * 3
    assert by_splitter["none"].errors == by_pairs["none"].errors


def test_a_column_for_each_number_of_dimensions():
    methods = {"PCA": "pca", "LDA": "lda", "SVD": TruncatedSVD(random_state=0), "K": "kernel-pca"}
    table = compare_table({"Blobs": (X, y)}, dimensions=[1, 4], methods=methods, n_splits=2)
    assert list(table.columns) == ["Blobs, 1-D", "Blobs, 4-D"]
    narrow, wide = table.columns.values()
    assert [narrow[name].dimensions for name in methods] == [[1, 1]] * 4
    assert [wide[name].dimensions[0] for name in methods] == [4, 2, 4, 4]
    alone = compare(X, y, methods={"PCA": "pca:n_components=4"}, n_splits=2)
    assert wide["PCA"].errors == alone["PCA"].errors
    assert table.to_latex().count("[2] $") == 1


@pytest.mark.parametrize(
    ("form", "spread"), [([], "in parentheses"), (["--latex"], r"after $\pm$")]
)
def test_a_tables_legend_explains_it(tmp_path, form, spread):
    np.savez(tmp_path / "data.npz", X=X, y=y)
    words = ["compare", "data.npz", "--per-class", "2,5", "--n-splits", 3, "--methods", "lda"]
    text = run(*words, *form, cwd=tmp_path).stdout
    assert f"{spread} its standard deviation" in text
    assert "then the training rows a class" in text
    assert text.count("With only 3 splits") == 1
