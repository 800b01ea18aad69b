"""identify, sort, video and the labelling page's suggestions name photos by one rule."""

import numpy as np
import pytest
from matrices import blobs
from photo_sets import KNOWN
from PIL import Image
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from eigenlens import LDA, Recognizer, sort_photos
from eigenlens.archive.labelling import suggestions
from eigenlens.errors import ParameterError
from eigenlens.features.describe import Subject


def in_video(model, photos):
    return [each.label for each in model.identify_video((t / 2, p) for t, p in enumerate(photos))]


def labels(answers):
    return [answer.label for answer in answers]


@pytest.mark.parametrize("features", ["gist", "dinov2"])
def test_sort_follows_a_threshold_as_identify_does(features, weights, street):
    model = Recognizer(features).fit(street / "old")
    photos = [*sorted((street / "new").glob("*/*")), *sorted((street / "more/Museum").iterdir())]
    middle = np.median([answer.familiarity for answer in model.identify(photos)])
    counts = []
    for model.threshold in (0.99, middle, -1):
        named = [name if name in KNOWN else None for name in labels(sort_photos(photos, model))]
        assert named == labels(model.identify(photos))
        counts.append(sum(map(bool, named)))
    assert 0 == counts[0] < counts[1] < counts[2] == len(photos)


def test_video_follows_a_threshold_as_identify_does(trained, street):
    model, own = Recognizer.load(trained), sorted((street / "new/Library").iterdir()) * 3
    noise = list(np.random.default_rng(0).integers(0, 256, (9, 60, 80, 3), np.uint8))
    mixed = sorted((street / "more").glob("*/*"), key=lambda path: path.name)
    assert (in_video(model, own), in_video(model, noise)) == (["Library"], [None])
    model.threshold = 0.99
    assert in_video(model, own) == [None]
    model.threshold = -1
    assert None not in in_video(model, noise) + in_video(model, mixed)


@pytest.mark.parametrize("threshold", [None, -1])
@pytest.mark.parametrize("features", ["gist", "pixels"])
def test_a_blank_film_is_unknown(features, threshold, street):
    model = Recognizer(features, threshold=threshold).fit(street / "old/Library", "Library")
    for grey in (0, 128, 255):
        assert in_video(model, [np.full((60, 80, 3), grey, np.uint8)] * 9) == [None]


@pytest.mark.parametrize("threshold", [None, -1])
def test_a_stranger_of_the_model_is_never_named(threshold, weights, street):
    """These show known buildings, so the coarse pass or a crop would name them."""
    frame = np.full((720, 960, 3), 128, np.uint8) + np.arange(960, dtype=np.uint8)[:, None] // 8
    frame[400:640, 560:880] = Image.open(street / "old/Library/3.jpg").resize((320, 240))
    strangers = [frame, *(np.asarray(Image.open(p)) for p in (street / "new/Station").iterdir())]
    model = Recognizer(threshold=threshold).fit(street / "old")
    assert labels(model.identify(strangers)) == ["Library", *["Station"] * 3]
    model.add(strangers=strangers)
    copies = [photo // 2 * 2 for photo in strangers]
    assert labels(model.identify(strangers + copies)) == [None] * 8
    assert in_video(model, strangers[1:] * 3) == [None]
    piled = sort_photos([*strangers, *(street / "old/Station").iterdir()], model)
    assert [label == "Station" for label in labels(piled)] == [False] * 4 + [True] * 8


def test_a_photo_that_a_threshold_refuses_is_not_proposed(trained, street):
    model = Recognizer.load(trained).model
    photos = [Subject(model.features, p).describe() for p in (street / "new/Library").iterdir()]
    assert suggestions.proposed_name(model, photos) == "Library"
    assert suggestions.proposed_name(model.with_threshold(0.99), photos) is None


def test_sorting_uses_or_refuses_the_steps_that_learn():
    X, y = blobs(n=150, d=60, classes=5, spread=2)
    X = np.column_stack([X, 1e4 * np.random.default_rng(0).normal(size=(150, 3))])
    scaled = make_pipeline(FunctionTransformer(), StandardScaler())
    piles = labels(sort_photos(X, features=scaled))
    assert len(set(piles)) == len(set(zip(piles, y, strict=True))) == 5
    assert piles != labels(sort_photos(X, features=FunctionTransformer()))
    with pytest.raises(ParameterError, match="without labels"):
        sort_photos(X, features=make_pipeline(FunctionTransformer(), LDA()))
