"""What naming piles does to the model file."""

import random
import shutil
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest
from photo_sets import KNOWN, answers, refused, run, stripes

from eigenlens import Recognizer
from eigenlens.archive.labelling.actions import Action, spelling
from eigenlens.archive.labelling.model_file import ModelFile
from eigenlens.archive.labelling.notes import NotesFile, open_notes
from eigenlens.archive.labelling.roles import UNDECIDED, roles_in
from eigenlens.archive.labelling.session import Session
from eigenlens.archive.labelling.unlearnt import learn_pending
from eigenlens.errors import DataError, DataWarning, ModelError
from eigenlens.features.describe import describe_readable
from eigenlens.features.registry import NEWEST
from eigenlens.recognition.persistence import load_for_editing
from eigenlens.recognition.training import untrained
from eigenlens.sources.collection import listed_photos
from eigenlens.store.photos import STRANGER

GIST = NEWEST["gist"].build(weights=None)
NAMES = ["Library", "Old Mill", "A", "B", "2"]
HALL, MILL = {"opens": "9", "lat": 1.0, "lon": 2.0}, {"opens": "7", "built": "1820"}


def described(photos):
    return {each[1].digest: each for each in describe_readable(GIST, listed_photos(photos))}


@pytest.fixture(scope="module")
def roll(street):
    return described([street / "old", street / "new", street / "more"])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "new.eigenlens"


@pytest.fixture
def town(model):
    with Recognizer.editing(model) as other:
        other.add(details={"Library": HALL, "Old Mill": MILL})
    return model


@contextmanager
def opened(path, roll):
    with open_notes(path) as notes:
        file = ModelFile(path, untrained(GIST))
        learn_pending(roll, notes, file)
        yield Session(roll, notes, file)


def under(roll, folder):
    return [digest for digest, (entry, _) in roll.items() if f"/{folder}/" in entry.path]


def at(session, home):
    return [digest for digest, where in session.overview()["homes"].items() if where == home]


def planned(session, photos, home, **rejected):
    """As the page would send it."""
    homes = session.overview()["homes"]
    shown = {digest: homes[digest] for digest in photos if homes[digest] != home}
    staying = {where for digest, where in homes.items() if digest not in shown}
    ends = [name for name in {*shown.values()} - staying if isinstance(name, str)]
    return Action(home, shown, home in staying, ends, rejected)


def put(session, photos, home, **rejected):
    session.act(planned(session, photos, home, **rejected))


def undo(session):
    session.undo(session.overview()["undo"])


def sizes(path):
    return load_for_editing(path).gallery.sizes


def details(path):
    return {b.label: b.details for b in load_for_editing(path).gallery.buildings if b.details}


def settings(path):
    recipe = load_for_editing(path).recipe
    return recipe.method, recipe.parameters, recipe.threshold, recipe.seed, path.stat().st_mode


def test_naming_gives_the_model_that_train_would(path, roll, trained, street):
    with opened(path, roll) as session:
        for name in KNOWN:
            put(session, under(roll, f"old/{name}"), name)
        session.file.save_review()
    named, expected = Recognizer.load(path), Recognizer.load(trained)
    assert named.model.review == expected.model.review
    for ours, theirs in zip(*(answers(m, street / "new") for m in (named, expected)), strict=True):
        assert (ours["label"], ours["confidence"]) == (theirs["label"], theirs["confidence"])


def test_an_action_or_undo_on_what_has_changed_is_refused(model, roll, street):
    with opened(model, roll) as session:
        stale = [
            planned(session, under(roll, "new/Station"), "Library"),  # its photos get a name
            planned(session, under(roll, "new/Library"), "Library"),  # its name goes
            planned(session, at(session, "Old Mill"), "Depot"),  # its new name comes into use
            planned(session, at(session, "Station"), "Halt"),  # its old name gains photos
        ]
        put(session, under(roll, "more"), STRANGER)
        shown = session.overview()["undo"]
        with Recognizer.editing(model) as other:
            other.add(street / "new/Station", "Station").rename("Library", "Depot")
            other.add(street / "more/Museum/0.jpg", "Depot", relabel=True)
        before = model.read_bytes()
        for action in stale:
            with pytest.raises(DataError, match="changed elsewhere"):
                session.act(action)
        with pytest.raises(DataError, match="changed elsewhere"):
            session.undo(shown)
        assert model.read_bytes() == before
        undo(session)
        assert session.overview()["status"].endswith("except for 1 photo changed elsewhere")
    assert sizes(model)["Depot"] == 9


def test_an_action_that_moves_nothing_says_so(model, roll):
    with opened(model, roll) as session:
        with pytest.raises(DataError, match="no photo was given"):
            session.act(Action(STRANGER, {}))
        own = dict.fromkeys(at(session, "Library"), "Library")
        with pytest.raises(DataError, match="cannot be moved there"):
            session.act(Action("Library", own, ends=["Library"]))
        assert session.overview()["undo"] is None


def test_a_merge_comes_apart_with_each_ones_details(town):
    original = town.read_bytes()
    with opened(town, {}) as session:
        put(session, at(session, "Library"), "Old Mill")
        assert details(town) == {"Old Mill": HALL | MILL}
        with Recognizer.editing(town) as other:
            other.add(details={"Old Mill": {"roof": "slate"}})
        undo(session)
        assert session.overview()["status"] == "Undid: Merged “Library” into “Old Mill”"
    assert details(town) == {"Library": HALL, "Old Mill": MILL | {"roof": "slate"}}
    assert Path(f"{town}.bak").read_bytes() == original


def test_details_return_after_strangers_and_a_restart(town, roll):
    with opened(town, roll) as session:
        put(session, at(session, "Library"), STRANGER)
    with opened(town, roll) as session:
        undo(session)
    assert details(town) == {"Library": HALL, "Old Mill": MILL}


def test_a_renamed_name_takes_its_details_and_rejections_along(town, roll):
    with opened(town, roll) as session:
        put(session, [], "Library", Library=(wrong := under(roll, "more/Museum")))
        put(session, at(session, "Library"), "Archive")
        put(session, under(roll, "new/Library"), "Library")
        assert details(town) == {"Archive": HALL, "Old Mill": MILL}
        assert session.overview()["rejected"] == {"Archive": wrong, "Library": []}
        undo(session)
        undo(session)
        assert session.overview()["rejected"] == {"Archive": [], "Library": wrong}
    assert details(town) == {"Library": HALL, "Old Mill": MILL}


def test_a_model_without_a_name_keeps_its_settings(path, roll, street):
    only = Recognizer("gist", "pca:n_components=3", threshold=0.4, seed=5)
    only.fit(street / "old/Library", "Library", details={"Library": HALL}).save(path)
    path.chmod(0o600)
    before = settings(path)
    with opened(path, roll) as session:
        put(session, at(session, "Library"), STRANGER)
    assert "has no name yet" in refused("identify", path, street / "new")
    with opened(path, roll) as session:
        undo(session)
    assert (settings(path), details(path)) == (before, {"Library": HALL})
    assert Path(f"{path}.sorting").stat().st_mode == before[-1]


def test_undoing_the_first_name_loses_nothing(path, roll, street):
    with opened(path, roll) as session:
        put(session, under(roll, "old/Library"), "Library")
        undo(session)
        assert len(load_for_editing(path).gallery.photos) == 0
        put(session, under(roll, "more"), STRANGER)
        put(session, under(roll, "old/Library"), "Library")
        with Recognizer.editing(path) as other:
            other.add(details={"Library": HALL})
        with pytest.raises(DataError, match="details, which would be lost"):
            undo(session)
        assert details(path) == {"Library": HALL}
        put(session, at(session, "Library"), STRANGER)
    assert "Added 12 photos" in run("add", path, street / "new").stdout


@pytest.mark.parametrize("label", ["2", 2])
def test_a_number_spelt_another_way_is_the_same_name(label, path, roll, street):
    Recognizer("gist").fit(sorted(street.glob("old/Library/*")), [label] * 8).save(path)
    assert spelling("2.0", ["2"]) == ("2", None)
    with opened(path, roll) as session:
        with pytest.raises(DataError):
            put(session, under(roll, "new"), "2.0")
        for photos, home in ((under(roll, "new"), "2"), (at(session, "2"), "2.0")):
            put(session, photos, home)
            assert [*map(str, sizes(path))] == [home]
            undo(session)
            assert sizes(path) == {label: 8}


def test_a_save_that_fails_changes_nothing(model, roll, monkeypatch):
    def fail(*_):
        raise ModelError("the disk is full")

    with opened(model, roll) as session:
        before = session.overview()
        monkeypatch.setattr(ModelFile, "save", fail)
        with pytest.raises(ModelError, match="full"):
            put(session, at(session, "Library"), 7)
        assert [session.overview()[key] for key in ("homes", "undo")] == [before["homes"], None]


def test_one_page_at_a_time(path, roll):
    with opened(path, roll), pytest.raises(ModelError, match="already open"), opened(path, roll):
        pass


def test_suggestions_are_best_first_and_leave_out_what_was_decided(model, roll):
    with opened(model, roll) as session:
        own, new = at(session, "Library"), under(roll, "new/Library")
        others = [digest for digest in under(roll, "old") if digest not in own]
        assert {*session.neighbours.more_of(own, others)[:3]} == {*new}
        assert {*session.neighbours.more_of(own, [*others, new[0]])}.isdisjoint([*own, new[0]])


def test_what_release_0_2_0_had_not_learnt_arrives(tmp_path):
    """That release wrote the files. It had yet to learn a rename, strangers and a new name."""
    shutil.copytree(Path(__file__).parents[1] / "data/sorting-0.2.0", tmp_path, dirs_exist_ok=True)
    for kind in (2, 3):
        (tmp_path / f"{kind}.ppm").write_bytes(b"P6 64 48 255 " + stripes(kind, 0).tobytes())
    path, had = tmp_path / "gist.eigenlens", {"level": {"opens": "9"}, "upright": {"built": "1820"}}
    with pytest.warns(DataWarning, match="1 photo"), opened(path, described(tmp_path / "2.ppm")):
        assert (sizes(path), details(path)) == ({"flat": 3, "slanted": 1}, {"flat": had["level"]})
    with opened(path, described(tmp_path.glob("*.ppm"))) as session:
        assert sizes(path) == {"flat": 3, "slanted": 2}
        for _ in range(3):
            undo(session)
    assert (sizes(path), details(path)) == ({"level": 3, "upright": 3}, had)


class Killed(BaseException):
    pass


@contextmanager
def killed_at_write(number, monkeypatch):
    """The process dies just before its first or second write."""
    writes = iter(range(1, 9))

    def dying(save):
        def write(*given):
            if next(writes) == number:
                raise Killed
            save(*given)

        return write

    with monkeypatch.context() as patch, suppress(Killed):
        for kind in (ModelFile, NotesFile):
            patch.setattr(kind, "save", dying(kind.save))
        yield


def state(session, path):
    """What the page shows, which must be what the file has, and the file's details."""
    homes, roles = session.overview()["homes"], roles_in(load_for_editing(path).gallery)
    decided = {d: home for d, home in homes.items() if isinstance(home, str) or home == STRANGER}
    assert decided == {digest: role for digest, role in roles.items() if role not in UNDECIDED}
    return homes, details(path)


def random_action(dice, session, homes, facts):
    """With the state that should follow."""
    photos = dice.sample(sorted(homes), 3)
    if dice.random() < 0.6:
        photos = at(session, homes[photos[0]])
    action = planned(session, photos, dice.choice([*NAMES, *NAMES, STRANGER, -1, 0, 9]))
    kept = {name: each for name, each in facts.items() if name not in action.ends}
    for name in facts:
        if isinstance(action.home, str) and name in action.ends:
            kept[action.home] = facts[name] | kept.get(action.home, {})
    return action, (homes | dict.fromkeys(action.photos, action.home), kept)


def random_outside_edit(dice, path, photos):
    name, photo = dice.choice(NAMES), dice.choice(photos)
    with suppress(DataError), Recognizer.editing(path) as other:
        edits = [
            lambda: other.add(details={name: {f"outside {dice.random()}": "text"}}),
            lambda: other.add(photo, name, relabel=True),
            lambda: other.rename(dice.choice(NAMES), name),
            lambda: other.remove(name),
        ]
        dice.choices(edits, [3, 1, 1, 1])[0]()


@pytest.mark.filterwarnings("ignore::eigenlens.errors.DataWarning")
@pytest.mark.parametrize("seed", range(5))
def test_random_work_leaves_the_model_as_the_page_showed(seed, path, roll, street, monkeypatch):
    dice, roll = random.Random(seed), {d: roll[d] for d in under(roll, "new")}
    photos, told = sorted(street.glob("old/[LO]*/[01].jpg")), {"Library": HALL, "Old Mill": MILL}
    first = Recognizer("gist", "none", threshold=0.3, seed=seed)
    first.fit(photos, [photo.parent.name for photo in photos], details=told).save(path)
    path.chmod(0o640)
    fixed, earlier = settings(path), []  # the states that undos should lead back to
    with ExitStack() as stack:
        session = stack.enter_context(opened(path, roll))
        for _ in range(60):
            homes, facts = before = state(session, path)
            kind, back = dice.random(), session.overview()["undo"]
            undoing = kind < 0.55 and back is not None
            if kind < 0.15:
                random_outside_edit(dice, path, sorted(street.glob("new/*/*")))
                earlier.clear()
            elif undoing and not earlier:  # past an outside edit, of which nothing may be lost
                with suppress(DataError):
                    session.undo(back)
                    assert state(session, path)[0].items() <= (homes | back).items()
                given = {key for each in facts.values() for key in each if "outside" in key}
                assert given <= {key for each in details(path).values() for key in each}
            else:
                action, after = (
                    (back, earlier[-1]) if undoing else random_action(dice, session, *before)
                )
                if after == before:
                    continue
                allowed = [before, after]
                with killed_at_write(kill := dice.choice([0, 0, 0, 0, 0, 1, 2, 3]), monkeypatch):
                    session.undo(action) if undoing else session.act(action)
                    allowed = [after]
                if kill:
                    stack.close()
                    session = stack.enter_context(opened(path, roll))
                assert state(session, path) in allowed
                if state(session, path) == after:
                    earlier.pop() if undoing else earlier.append(before)
            assert settings(path) == fixed
