"""A photo counts once, at whatever size and compression."""

import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from photo_sets import answers, run, write_copies

from eigenlens import Recognizer, constants
from eigenlens.errors import DataWarning
from eigenlens.imaging.fingerprint import originals


@pytest.mark.filterwarnings("error")
def test_copies_change_no_model(photos, trained, street):
    write_copies(photos)
    model, expected = Recognizer("gist").fit(photos), Recognizer.load(trained)
    assert model.review_ == expected.review_
    assert answers(model, street / "new") == answers(expected, street / "new")
    before = expected.model
    assert expected.add(photos).model is before


def test_evaluate_takes_no_copy_for_an_unseen_photo(trained, street, tmp_path):
    shutil.copytree(street / "new", tmp_path / "test")
    for folder in ("old", "new"):
        write_copies(street / folder, tmp_path / "test")
    found = json.loads(run("evaluate", trained, tmp_path / "test", "--json").stdout)
    assert (found["photos"], found["trained_on"], found["skipped"]) == (12, 32, 12)


def test_a_copy_under_another_label_is_named_or_relabels(model, street, tmp_path):
    write_copies(street / "old/Library", tmp_path / "sent")
    copy = tmp_path / "sent/!sent-0.jpg"
    with pytest.warns(DataWarning, match=r"conflict: .* a copy of Library/0\.jpg"):
        assert Recognizer.load(model).add(copy, "Zoo").model.gallery.sizes["Library"] == 8
    sizes = Recognizer.load(model).add(copy, "Zoo", relabel=True).model.gallery.sizes
    assert (sizes["Library"], sizes["Zoo"]) == (7, 1)


@given(st.integers(0, 2**32))
def test_the_bands_miss_no_pair_and_copies_do_not_chain(seed):
    random = np.random.default_rng(seed)
    bits = random.integers(0, 2, (10, 256))[random.integers(0, 10, 80)]
    bits ^= random.random(bits.shape) < random.uniform(0, 0.06, (80, 1))
    expected = list(range(80))
    for row in range(80):
        close = np.flatnonzero((bits[:row] != bits[row]).sum(axis=1) <= constants.COPY_MOST_BITS)
        expected[row] = next((other for other in close if expected[other] == other), row)
    assert originals(np.packbits(bits, axis=1)).tolist() == expected


def test_photos_without_a_fingerprint_are_no_copies():
    assert originals(np.zeros((3, 32), np.uint8)).tolist() == [0, 1, 2]
