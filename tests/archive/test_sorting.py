"""Piles, from Python and from the command line."""

import csv
import io
from collections import Counter

import numpy as np
import pytest
from matrices import blobs
from photo_sets import KNOWN, run, write_copies
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.linalg import block_diag
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import FunctionTransformer

from eigenlens import Recognizer, sort_photos
from eigenlens.errors import DataError, DataWarning
from eigenlens.numerics.agglomeration import average_linkage
from eigenlens.numerics.arrays import unit_rows

ROWS = FunctionTransformer()


def labels(*given, **options):
    return np.array([each.label for each in sort_photos(*given, **options)])


def test_piles_are_the_classes_from_the_largest_in_any_order():
    X, y = blobs(n=200, d=60, classes=5, spread=2)
    kept = np.arange(200) < 200 - 30 * y
    X, y = block_diag(X[kept] - X[kept].mean(axis=0), [[20]]), y[kept]  # the last is like no other
    found = labels(X, features=ROWS)
    assert found.tolist() == [*(f"pile-{1 + label}" for label in y), None]
    assert labels(X[::-1], features=ROWS)[::-1].tolist() == found.tolist()


def test_known_buildings_get_their_names_and_the_rest_new_piles():
    X, y = blobs(n=300, d=60, classes=6, spread=2)
    taught = (y < 4) & (np.arange(300) < 120)
    names = np.array(["Mill", "Hall", "pile-1", "Zoo", "", ""])
    found = labels(X[120:], Recognizer(ROWS).fit(X[taught], names[y[taught]]))
    assert (found == names[y[120:]])[y[120:] < 4].all()
    assert Counter(found[y[120:] >= 4]) == {"pile-2": 30, "pile-3": 30}


def test_the_smallest_inputs_copies_and_bad_photos(street):
    photo = street / "old/Library/0.jpg"
    with pytest.warns(DataWarning, match="gone.jpg"):
        assert sort_photos([photo, "gone.jpg", photo], features="gist") == [(str(photo), None)] * 2
    assert sort_photos([], features="gist") == []
    with pytest.raises(DataError, match="past the limit of 200,000"):
        sort_photos([photo] * 200_001, features="gist")


def test_the_csv_renamed_feeds_train(weights, street, tmp_path):
    before = sorted(street.rglob("*"))
    table = run("sort", street / "old", "--csv").stdout
    header, *rows = csv.reader(io.StringIO(table))
    assert (header, len(rows), rows[0][1]) == (["path", "label"], 32, "pile-1")
    pairs = {(label, path.split("/")[-2]) for path, label in rows if label}
    assert len(dict(pairs)) == len(pairs) <= 8  # no pile mixes buildings
    for pile, building in pairs:
        table = table.replace(f",{pile}\n", f",{building}\n")
    (tmp_path / "named.csv").write_text(table)
    run("train", tmp_path / "named.csv", "-o", tmp_path / "model")
    shown = run("sort", street / "new", "--model", tmp_path / "model").stdout
    assert all(f"{name}: " in shown for name in KNOWN)
    assert sorted(street.rglob("*")) == before


@pytest.mark.parametrize("least", [0.2, 0.5, 0.8])
def test_linkage_on_the_graph_is_close_to_scipys_on_all_pairs(least):
    rows = unit_rows(blobs(n=300, d=8, classes=12, spread=1)[0])
    expected = fcluster(linkage(rows, "average", "cosine"), 1 - least, "distance")
    found = average_linkage(rows, np.empty((2, 0), int), least)
    assert 1 < expected.max() < 200
    assert adjusted_rand_score(found, expected) > 0.9
    means = np.array([rows[found == cluster].mean(axis=0) for cluster in np.unique(found)])
    assert np.triu(means @ means.T, 1).max() < least  # nothing is left that should be joined


def test_buildings_with_three_photos_each_stay_apart():
    X, y = blobs(n=90, d=200, classes=30, spread=2)
    assert adjusted_rand_score(labels(X, features=ROWS), y) == 1


def test_copies_change_no_pile(photos):
    before = dict(sort_photos(photos, features="gist"))
    write_copies(photos)
    after = dict(sort_photos(photos, features="gist"))
    assert len(after) == 64
    assert after == {photo: before[photo.replace("!sent-", "")] for photo in after}
