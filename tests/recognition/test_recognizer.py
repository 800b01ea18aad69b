import json
import shutil

import numpy as np
import pytest
from matrices import blobs
from photo_sets import KNOWN, OTHERS, answers, run
from PIL import Image
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from eigenlens import LDA, Gist, Recognizer, compare, constants, recognizer
from eigenlens.errors import DataError, DataWarning, ParameterError, PhotoError
from eigenlens.recognition.groups import related_photos
from eigenlens.sources.street import render_street


def on_rows(method="auto", **settings):
    """A recogniser whose photos are already descriptors."""
    return Recognizer(FunctionTransformer(), method, **settings)


def test_names_new_views(trained, street):
    model = Recognizer.load(trained)
    assert model.predict(street / "new").tolist() == np.repeat(KNOWN, 3).tolist()
    [answer] = model.identify(street / "old/Station/2.jpg", top=9)
    assert answer.candidates[0].nearest_photo == "Station/2.jpg"
    assert sorted(candidate.label for candidate in answer.candidates) == KNOWN
    assert (np.diff([candidate.score for candidate in answer.candidates]) <= 0).all()


def test_is_a_scikit_learn_classifier():
    photos, names = render_street(3, 10)
    numbers = np.unique(names, return_inverse=True)[1] - 1
    assert cross_val_score(Recognizer("gist"), photos, numbers, cv=2).mean() > 0.85
    with pytest.raises(NotFittedError):
        Recognizer().predict(photos)


@pytest.mark.parametrize("method", ["auto", "lda", "none"])
@pytest.mark.parametrize(("buildings", "views"), [(1, 1), (1, 6), (2, 1), (2, 6), (5, 1)])
def test_the_smallest_models_work(buildings, views, method):
    photos, names = render_street(buildings, views)
    found = Recognizer("gist", method).fit(photos, names).identify([p // 10 * 9 for p in photos])
    assert [answer.label for answer in found] == names
    assert all(0 < answer.confidence <= 1 for answer in found)


def test_two_classes_of_unequal_size_are_told_apart_by_distance():
    X, y = blobs(n=400, d=6, classes=2, spread=2)
    few = np.flatnonzero((y == 0) | (np.arange(400) < 8))[:100]
    for method in ("auto", "lda"):
        assert on_rows(method).fit(X[few], y[few]).score(X[200:], y[200:]) > 0.95


def test_unknown_and_its_threshold():
    X, y = blobs(n=600, d=60, classes=15, spread=2)
    taught = (y < 10) & (np.arange(600) < 300)
    model = on_rows().fit(X[taught], y[taught])

    def named():
        return np.array([answer.label is not None for answer in model.identify(X[300:])])

    assert named()[y[300:] < 10].mean() > 0.92
    assert named()[y[300:] >= 10].mean() < 0.05
    assert len(model.identify(X[14:15])[0].candidates) == 3
    own, model.threshold = model.threshold_, -1
    assert named().all()
    assert model.set_params(threshold=None).threshold_ == own


def test_near_identical_training_photos_do_not_make_the_model_strict():
    X, y = blobs(n=200, d=60, classes=10, spread=2)
    bursts = np.repeat(X[:10], 15, axis=0) + np.random.default_rng(0).normal(0, 0.05, (150, 60))
    model = on_rows().fit(bursts, np.repeat(y[:10], 15))
    assert np.mean([answer.label is not None for answer in model.identify(X[10:])]) > 0.92
    assert model.review_.accuracy is None
    assert [count for _, count in model.review_.few_photos] == [1] * 10


@pytest.mark.parametrize("method", ["auto", "none"])
def test_an_unfamiliar_descriptor_gets_a_cautious_confidence(method):
    X, y = blobs(n=2400, d=40, classes=12, spread=0.7)
    taught = (y < 8) & (np.arange(2400) < 600)
    found = on_rows(method).fit(X[taught], y[taught]).identify(X[600:])
    right = np.array([answer.candidates[0].label for answer in found]) == y[600:]
    confidence = np.array([answer.confidence for answer in found])
    thirds = np.array_split(np.argsort(confidence), 3)
    assert (np.diff([right[third].mean() for third in thirds]) > 0.05).all()
    assert max(confidence[third].mean() - right[third].mean() for third in thirds) < 0.15


def test_cross_validation_finds_nothing_in_noise_and_keeps_groups_together():
    random = np.random.default_rng(0)
    walks = np.repeat(range(40), 4)
    X = random.normal(size=(40, 200))[walks] + 0.7 * random.normal(size=(160, 200))
    assert on_rows().fit(X, walks % 4).review_.accuracy > 0.9
    assert on_rows().fit(X, walks % 4, groups=walks).review_.accuracy < 0.5


def test_photos_of_one_half_minute_are_one_group_and_leave_no_date_in_the_file(photos, tmp_path):
    for path in (photos / "Library").iterdir():
        exif = Image.Exif()
        exif.get_ifd(0x8769)[0x9003] = f"2021:06:05 14:30:0{path.stem}"
        Image.open(path).copy().save(path, exif=exif)
    model = Recognizer("gist").fit(photos)
    assert ("Library", 1) in model.review_.few_photos
    assert len(set(related_photos(model.model.gallery.photos))) > 15
    model.save(tmp_path / "model")
    for secret in (b"2021:06", str(tmp_path).encode()):
        assert secret not in (tmp_path / "model").read_bytes()


def test_a_mislabelled_photo_is_pointed_out(photos):
    (photos / "Library/4.jpg").rename(photos / "Station/stray.jpg")
    review = Recognizer("gist").fit(photos).review_
    assert review.suspects == [("Station/stray.jpg", "Station", "Library")]
    assert review.confused[0][:2] == ("Library", "Station")


def test_unlabelled_photos_help():
    photos, names = render_street(8, 22)
    view, names = np.arange(len(photos)) % 22, np.array(names)
    taught, spare, asked = (
        [photos[i] for i in np.flatnonzero(rows)]
        for rows in (view < 2, view > 9, (view > 1) & (view < 10))
    )
    truth = names[(view > 1) & (view < 10)]
    alone = Recognizer("gist").fit(taught, names[view < 2])
    helped = Recognizer("gist").fit(taught, names[view < 2], unlabelled=spare)
    assert helped.model.recipe.fitted_method == "sda"
    assert helped.score(asked, truth) > alone.score(asked, truth)
    with pytest.raises(ParameterError, match="cannot use unlabelled"):
        Recognizer("gist", "lda").fit(taught, names[view < 2], unlabelled=spare)


@pytest.mark.parametrize("method", ["auto", "isft:n_components=3"])
def test_editing_gives_the_same_model_as_training_afresh(method, photos, street, tmp_path):
    def afresh():
        Recognizer("gist", method, threshold=0.3, seed=4).fit(photos).save(tmp_path / "fresh")
        return (tmp_path / "fresh").read_bytes()

    def edited(change):
        with Recognizer.editing(tmp_path / "model") as model:
            change(model)
        return (tmp_path / "model").read_bytes()

    (tmp_path / "model").write_bytes(afresh())
    shutil.copytree(street / "more", photos, dirs_exist_ok=True)
    for _ in range(2):
        assert edited(lambda model: model.add(street / "more")) == afresh()
    shutil.rmtree(photos / "Library")
    assert edited(lambda model: model.remove("Library")) == afresh()
    (photos / "Station/3.jpg").unlink()
    assert edited(lambda model: model.remove(photo="Station/3.jpg")) == afresh()


def test_a_photo_is_removed_by_its_name_spaces_and_all(photos):
    (photos / "Library/0.jpg").rename(photos / "Library/ two  spaces.jpg")
    model = Recognizer("gist").fit(photos).remove(photo="Library/ two  spaces.jpg")
    assert [*model.model.gallery.sizes.values()] == [7, 8, 8, 8]


def test_renaming_and_merging(trained, street):
    paths = sorted((street / "old").glob("*/*"))
    model = Recognizer.load(trained).rename("Library", "Zoo").rename("Station", "Old Mill")
    labels = [
        {"Library": "Zoo", "Station": "Old Mill"}.get(p.parent.name, p.parent.name) for p in paths
    ]
    fresh = Recognizer("gist").fit(paths, labels)
    assert model.classes_.tolist() == ["Old Mill", "Town Hall", "Zoo"]
    for ours, theirs in zip(
        *(each.identify(street / "new") for each in (model, fresh)), strict=True
    ):
        assert (ours.label, ours.confidence) == (theirs.label, theirs.confidence)


def test_a_known_photo_keeps_its_label_unless_relabelled(trained, street):
    model, photo = Recognizer.load(trained), street / "old/Library/0.jpg"
    with pytest.warns(DataWarning, match="conflict.*relabel"):
        assert model.add([photo], ["Station"]).predict(photo) == "Library"
    assert model.add([photo], ["Station"], relabel=True).predict(photo) == "Station"


def test_an_unlabelled_photo_can_gain_a_label(trained, street):
    model = Recognizer.load(trained).add(None, unlabelled=street / "more")
    assert (len(model.model.gallery.photos), len(model.classes_)) == (54, 4)
    assert model.add(street / "more").classes_.tolist() == sorted(KNOWN + OTHERS)
    assert len(model.model.gallery.photos) == 54


def test_mistakes_are_explained_and_change_nothing(trained, street):
    model = Recognizer.load(trained)
    before, photo = answers(model, street / "new"), street / "new/Library/9.jpg"
    for mistake, message in [
        (lambda: model.remove("Libary"), "did you mean 'Library'"),
        (lambda: model.remove(photo="0.jpg"), "several photos"),
        (lambda: model.remove("Library", photo="Station/0.jpg"), "no photo"),
        (lambda: model.rename("Library", " "), "a label must be"),
        (lambda: model.add([photo], ["a", "b"]), "1 photos have 2 labels"),
        (lambda: model.add([photo], [float("nan")]), "a label must be"),
        (lambda: Recognizer("gist").fit([photo], ["a"]).remove("a"), "empty"),
    ]:
        with pytest.raises(DataError, match=message):
            mistake()
    with pytest.raises(PhotoError, match=r"gone\.jpg: no such file"):
        model.predict([photo, "gone.jpg"])
    assert answers(model, street / "new") == before


def test_a_plain_rename_refits_nothing_and_equals_training_afresh(street, monkeypatch):
    photos = [np.asarray(Image.open(path)) for path in sorted((street / "old").glob("*/*"))]
    names = np.repeat(KNOWN, 8).tolist()
    names[0] = "Station"
    model = Recognizer("gist").fit(photos, names)
    fresh = Recognizer("gist").fit(photos, [name.replace("Library", "Zoo") for name in names])
    monkeypatch.delattr(recognizer, "train")
    assert model.rename("Library", "Zoo").review_ == fresh.review_
    assert model.review_.confused
    assert answers(model, street / "new") == answers(fresh, street / "new")


def test_known_photos_take_groups_and_keep_them(trained, street):
    paths = sorted((street / "old/Library").iterdir())
    model = Recognizer.load(trained).add(paths, "Library", groups=["monday"] * 8)
    assert model.review_.few_photos == [("Library", 1)]
    assert model.add(paths, "Archive", relabel=True).review_.few_photos == [("Archive", 1)]


def test_steps_of_a_pipeline_are_fitted_and_never_on_held_out_photos(street):
    features = make_pipeline(Gist(), StandardScaler())
    model = Recognizer(features).fit(street / "old").add(street / "more")
    assert model.predict(street / "new").tolist() == np.repeat(KNOWN, 3).tolist()
    assert compare(street / "old", features=features, methods="lda")["lda"].error < 0.2
    X, y = np.random.default_rng(0).normal(size=(80, 300)), np.arange(80) % 4
    supervised = make_pipeline(FunctionTransformer(), LDA(shrinkage=0.01))
    assert Recognizer(supervised).fit(X, y).review_.accuracy < 0.45


def test_a_slow_pan_is_not_one_photo():
    angles = np.linspace(0, 2 * np.pi, 72, endpoint=False)
    planes = np.random.default_rng(0).normal(size=(4, 3, 60))
    turns = np.column_stack([np.ones(72), np.cos(angles), np.sin(angles)])
    X, y = (turns @ planes).reshape(-1, 60), np.repeat(range(4), 72)
    review = on_rows().fit(X, y).review_
    assert (review.held_out, review.few_photos) == (288, [])
    found = compare(
        list(X[:, None]), y, features=FunctionTransformer(np.vstack), methods=[], per_class=5
    )
    for split in found.splits:
        assert np.bincount(y[split.train]).tolist() == [5] * 4
        assert set(y[split.test]) == {0, 1, 2, 3}


def test_parts_are_limited_by_labelled_photos_and_alike_in_the_folds(weights, street, monkeypatch):
    from eigenlens import BlendedLDA

    class Spy(BlendedLDA):
        def learn(self, X, y, parts, groups):
            seen.append(parts is not None)
            return super().learn(X, y, parts, groups)

    for limit, expected in [(12, True), (11, False)]:
        seen = []
        monkeypatch.setattr(constants, "PARTS_UP_TO", limit)
        Recognizer(method=Spy()).fit(street / "new", unlabelled=street / "more/Museum")
        assert len(seen) > 1
        assert set(seen) == {expected}


def test_a_fold_that_fails_is_reported():
    X, y = blobs(n=20, d=60, classes=4, spread=2)
    review = on_rows("pca:n_components=19").fit(X, y).review_
    assert review.accuracy is None
    assert "n_components=19 is too many" in review.failed_folds[0]


def test_other_buildings_do_not_change_who_is_suspected():
    X, y = blobs(n=160, d=40, classes=8, spread=0.8)
    y[0] = 1
    alone, more = (on_rows().fit(X[rows], y[rows]).review_.suspects for rows in (y < 5, y < 8))
    assert [suspect[1:] for suspect in alone] == [(1, 0)]
    assert more == alone


def test_an_edit_of_a_large_model_leaves_the_accuracy_until_it_is_asked_for(tmp_path):
    photos, names = render_street(6, 35)
    Recognizer("gist").fit(photos[1:], names[1:]).save(path := tmp_path / "model")
    assert "Cross-validated accuracy" in run("info", path).stdout
    with Recognizer.editing(path) as model:
        model.add(photos[:1], names[:1])
    shown = run("info", path).stdout
    assert "No accuracy estimate: it was not measured after the last edit" in shown
    assert "nothing to fix" not in shown
    fresh, edited = Recognizer("gist").fit(photos, names), Recognizer.load(path)
    assert answers(edited, photos[::9]) == answers(fresh, photos[::9])
    measured = json.loads(run("info", path, "--cross-validate", "--json").stdout)["review"]
    assert measured["held_out"] == fresh.review_.held_out == 210
    assert edited.review_ == fresh.review_


@pytest.mark.parametrize(
    ("buildings", "views", "reason"), [(1, 6, "two labels"), (3, 1, "not near-copies")]
)
def test_info_says_why_there_is_no_accuracy(buildings, views, reason, tmp_path):
    Recognizer("gist").fit(*render_street(buildings, views)).save(tmp_path / "model")
    assert reason in json.loads(run("info", tmp_path / "model", "--json").stdout)["no_accuracy"]
