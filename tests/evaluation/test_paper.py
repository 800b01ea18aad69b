"""A paper's table from the command line, and the files that it may come from."""

import csv
import io
import json
import shlex

import numpy as np
import pytest
from matrices import blobs
from photo_sets import run
from scipy import sparse
from scipy.io import savemat

from eigenlens import compare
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


def test_the_stated_command_repeats_the_run(tmp_path):
    np.savez(tmp_path / "data.npz", X=X, y=y)
    np.savez(tmp_path / "splits.npz", a=[range(30), range(20, 50)], b=[range(9)])
    first = compare(
        tmp_path / "data.npz", methods="pca", splits=f"{tmp_path}/splits.npz:a", unit_length=True
    )
    assert "2 given splits from splits.npz:a" in first.protocol["summary"][1]
    command = shlex.split(first.protocol["summary"][-1].removeprefix("To repeat: eigenlens"))
    again = json.loads(run(*command, "--json", cwd=tmp_path).stdout)
    assert [each["errors"] for each in again["methods"]] == [each.errors for each in first.methods]
