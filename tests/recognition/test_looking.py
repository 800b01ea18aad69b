"""Looking only as hard as needed: the coarse pass, the closer look, bars and boxes."""

from copy import copy
from dataclasses import replace

import cv2
import numpy as np
import pytest
from photo_sets import KNOWN, answers
from PIL import Image

from eigenlens import Recognizer, constants
from eigenlens.features.describe import Runner, Subject
from eigenlens.features.extractor import View
from eigenlens.imaging.box import WHOLE, Box
from eigenlens.imaging.letterboxing import inside_letterboxing
from eigenlens.sources.street import render_street


@pytest.fixture(scope="module")
def dino(weights, street):
    return Recognizer().fit(street / "old")


def pixels_of(path):
    return np.asarray(Image.open(path))


def looks_at(model, photo):
    class Watched(Subject):
        def describe(self, look):
            looks.append(look)
            return super().describe(look)

    looks = []
    return model.model.answer(Watched(model.model.features, photo)), looks


def test_a_clear_photo_takes_one_coarse_look_and_a_doubtful_one_more(dino, street):
    answer, looks = looks_at(dino, street / "old/Library/3.jpg")
    assert (answer.label, [look.coarse for look in looks]) == ("Library", [True])
    answer, looks = looks_at(dino, np.random.default_rng(0).integers(0, 256, (99, 99, 3), np.uint8))
    assert (answer.label, answer.box) == (None, None)
    assert [look.coarse for look in looks[:2]] == [True, False]


def test_a_photo_that_falls_short_of_the_models_own_is_never_settled_at_a_glance(dino, street):
    model, photo = copy(dino), street / "old/Library/3.jpg"
    levels = dino.model.references
    model._model = replace(
        dino.model, references=replace(levels, own=replace(levels.own, cosine=0.99))
    )
    assert (
        model.model.matcher.match(
            Subject(model.model.features, photo).describe(View(coarse=True)), coarse=True
        ).confidence
        > constants.COARSE_SETTLES_AT
    )
    assert [look.coarse for look in looks_at(model, photo)[1]] == [True, False]


def test_a_small_building_is_found_by_a_closer_look(dino, street):
    found = []
    for name in KNOWN:
        frame = cv2.resize(
            np.random.default_rng(0).integers(90, 160, (3, 4, 3), np.uint8), (960, 720)
        )
        frame[400:640, 560:880] = cv2.resize(pixels_of(street / "old" / name / "3.jpg"), (320, 240))
        [answer] = dino.identify(frame)
        if answer.label == name:
            found.append(answer.box)
    assert len(found) >= 3
    assert all(box.left > 0.45 and box.top > 0.4 and box.area > 0.02 for box in found)


@pytest.mark.parametrize("colour", [0, 255])
@pytest.mark.parametrize(
    "bars", [((300, 300), (0, 0)), ((0, 0), (150, 150)), ((40, 260), (60, 60))]
)
def test_bars_do_no_harm(dino, street, colour, bars):
    photo = pixels_of(street / "new/Station/9.jpg")
    screenshot = np.pad(photo, (*bars, (0, 0)), constant_values=colour)
    screenshot[4:12, 10:40] = 128  # a clock
    plain, barred = dino.identify([photo, screenshot])
    assert barred.label == plain.label == "Station"
    assert barred.familiarity == pytest.approx(plain.familiarity, abs=0.1)
    assert barred.box.top >= bars[0][0] / len(screenshot) - 0.01


def test_plain_pictures_and_objects_on_a_plain_ground_have_no_bars():
    disc = cv2.circle(np.zeros((200, 200, 3), np.uint8), (100, 100), 60, (255, 200, 9), -1)
    for picture in (*render_street(4, 3)[0], disc, disc * 0, disc[:1, :1]):
        assert inside_letterboxing(picture) == WHOLE


def test_a_box_within_a_box():
    assert Box(0, 0.5, 0.5, 1).within(Box(0.2, 0.2, 0.6, 1)) == (0.2, 0.6, 0.4, 1)


def test_an_answer_depends_on_neither_company_nor_cache(dino, street):
    photos = sorted((street / "more").glob("*/*"))[::3]
    alone = [dino.identify(photo)[0] for photo in photos]
    assert dino.identify(photos[::-1])[::-1] == alone
    Recognizer().fit(photos, "full looks are cached now", runner=Runner(cache=True))
    for _ in range(2):
        assert dino.identify(photos, runner=Runner(cache=True)) == alone


def test_a_named_method_and_the_gist_look_once(weights, trained, street):
    for model in (Recognizer(method="lda").fit(street / "new"), Recognizer.load(trained)):
        assert [look.coarse for look in looks_at(model, street / "more/Museum/0.jpg")[1]] == [False]
    assert answers(Recognizer.load(trained), street / "new")[0]["box"] is None
