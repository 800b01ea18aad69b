"""What naming piles does to the model file, with the learner stepped by hand."""

from contextlib import contextmanager

import pytest
from photo_sets import KNOWN, answers

from eigenlens import Recognizer
from eigenlens.archive.labelling.learner import Learner
from eigenlens.archive.labelling.session import Session
from eigenlens.archive.labelling.state import open_state
from eigenlens.errors import ModelError
from eigenlens.features.describe import describe_readable
from eigenlens.features.registry import NEWEST
from eigenlens.sources.collection import listed_photos

GIST = NEWEST["gist"].build(weights=None)


@pytest.fixture(scope="module")
def roll(street):
    described = describe_readable(GIST, listed_photos(street))
    return {description.digest: (entry, description) for entry, description in described}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "new.eigenlens"


@contextmanager
def opened(path, roll):
    with open_state(path) as sheet:
        learner = Learner(path, GIST, roll, sheet)
        yield Session(roll, sheet, learner), learner


def under(roll, folder):
    return [digest for digest, (entry, _) in roll.items() if entry.name.startswith(folder)]


def contents(path):
    gallery = Recognizer.load(path).model.gallery
    return gallery.sizes, gallery.n_strangers, len(gallery.photos)


def test_naming_gives_the_model_that_train_would(path, roll, trained, street):
    with opened(path, roll) as (session, learner):
        for name in KNOWN:
            session.name(under(roll, f"old/{name}"), name)
            learner.catch_up()
        learner.add_review()
    named, expected = Recognizer.load(path), Recognizer.load(trained)
    assert named.review_ == expected.review_
    for ours, theirs in zip(*(answers(m, street / "new") for m in (named, expected)), strict=True):
        assert (ours["label"], ours["confidence"]) == (theirs["label"], theirs["confidence"])


def test_strangers_wait_for_the_first_name_and_outlive_its_undoing(path, roll):
    with opened(path, roll) as (session, learner):
        session.mark_strangers(under(roll, "more/Museum"))
        learner.catch_up()
        assert not path.exists()
        assert not learner.busy
        session.name(under(roll, "old/Library"), "Library")
        learner.catch_up()
        assert contents(path) == ({"Library": 8}, 11, 19)
        session.undo()
        learner.catch_up()
        assert not path.exists()
    with opened(path, roll) as (session, learner):
        session.name(under(roll, "old/Station"), "Station")
        learner.catch_up()
    assert contents(path) == ({"Station": 8}, 11, 19)


@pytest.mark.parametrize("learnt", [False, True])
def test_undo_keeps_what_another_writer_did(path, roll, street, learnt):
    with opened(path, roll) as (session, learner):
        session.name(under(roll, "old/Library"), "Library")
        learner.catch_up()
        session.name(under(roll, "old/Station"), "Station")
        if learnt:
            learner.catch_up()
        with Recognizer.editing(path) as other:
            other.add(street / "new/Station", "Station")
            other.add(street / "old/Station/0.jpg", "Depot", relabel=True)
        session.undo()
        learner.catch_up()
    assert contents(path) == ({"Depot": 1, "Library": 8, "Station": 3}, 0, 12)


def test_undoing_the_only_name_keeps_strangers_from_elsewhere(path, roll, street):
    own = {digest: roll[digest] for digest in under(roll, "old")}
    with opened(path, own) as (session, learner):
        session.name(under(roll, "old/Library"), "Library")
        learner.catch_up()
        with Recognizer.editing(path) as other:
            other.add(None, strangers=street / "more/Museum")
        session.undo()
        with pytest.raises(ModelError, match="photos from elsewhere"):
            learner.catch_up()
        session.name(under(roll, "old/Station"), "Station")
        learner.catch_up()
    assert contents(path) == ({"Station": 8}, 11, 19)


def test_suggestions_are_doubtful_first_and_label_nothing(model, roll):
    original = model.read_bytes()
    with opened(model, roll) as (session, learner):
        digests, confidences = zip(*session.suggestions("Library"), strict=True)
        session.move(digests, None)
        learner.catch_up()
    assert set(digests) >= set(under(roll, "new/Library"))
    assert list(confidences) == sorted(confidences)
    assert model.read_bytes() == original


def test_a_name_has_suggestions_before_it_is_learnt(path, roll):
    with opened(path, roll) as (session, _):
        session.name(under(roll, "old/Library"), "Library")
        assert {digest for digest, _ in session.suggestions("Library")} >= set(
            under(roll, "new/Library")
        )


def test_merged_names_come_apart_again_and_the_first_model_is_kept(model, roll):
    original, before = model.read_bytes(), contents(model)
    with opened(model, {}) as (session, learner):
        session.rename("Library", "Station")
        learner.catch_up()
        assert contents(model)[0]["Station"] == 16
        session.undo()
        learner.catch_up()
    assert contents(model) == before
    assert model.with_name(f"{model.name}.bak").read_bytes() == original


def test_one_page_at_a_time(path, roll):
    with opened(path, roll), pytest.raises(ModelError, match="already open"), opened(path, roll):
        pass


def test_details_follow_a_rename_and_return_with_an_undo(model, roll):
    def details():
        buildings = Recognizer.load(model).model.gallery.buildings
        return {each.label: each.details for each in buildings if each.details}

    with Recognizer.editing(model) as recognizer:
        recognizer.add(None, details={"Library": {"opens": "9"}})
    with opened(model, roll) as (session, learner):
        session.name(under(roll, "old/Library"), "Archive")
        learner.catch_up()
        assert details() == {"Archive": {"opens": "9"}}
        session.mark_strangers(under(roll, "old/Library"))
        learner.catch_up()
        session.undo()
        learner.catch_up()
    assert details() == {"Archive": {"opens": "9"}}
