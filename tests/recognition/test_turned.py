"""Photos that lie on their side or head, with no EXIF to say so."""

import json

import numpy as np
import pytest
from photo_sets import run
from PIL import Image

from eigenlens import Recognizer
from eigenlens.errors import DataWarning
from eigenlens.features.describe import Runner, Subject
from eigenlens.imaging.box import Box
from eigenlens.recognition.orientation import Orientation


@pytest.fixture(scope="module")
def dino(weights, street):
    return Recognizer().fit(street / "old")


@pytest.fixture(scope="module")
def upright(street):
    return [np.asarray(Image.open(path)) for path in sorted((street / "new").glob("*/9.jpg"))]


def needing(degrees, pixels):
    return np.rot90(pixels, degrees // 90).copy()


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_a_turned_photo_is_named_with_its_box_in_the_photo_as_given(degrees, dino, upright):
    barred = [np.pad(pixels, ((30, 200), (0, 0), (0, 0))) for pixels in upright]
    turned = [needing(degrees, pixels) for pixels in barred]
    answers = dino.identify(turned)
    for answer, plain, pixels in zip(answers, dino.identify(barred), barred, strict=True):
        assert (answer.label, answer.rotation) == (plain.label, degrees)
        marked = np.zeros(pixels.shape[:2], bool)
        left, top, right, bottom = np.rint(np.multiply(plain.box, marked.shape[::-1] * 2)).astype(
            int
        )
        marked[top:bottom, left:right] = True
        marked = needing(degrees, marked)
        corners = np.argwhere(marked)[[0, -1], ::-1] / marked.shape[::-1]
        assert answer.box.overlap(Box(*corners.ravel())) > 0.75
    for _ in range(2):
        assert dino.identify(turned, runner=Runner(cache=True)) == answers


def test_a_box_is_turned_back():
    box = Box(0, 0, 0.25, 0.5)  # the top left, once turned
    assert [box.turned_back(degrees) for degrees in (0, 90, 180, 270)] == [
        (0, 0, 0.25, 0.5),
        (0, 0.75, 0.5, 1),
        (0.75, 0.5, 1, 1),
        (0.5, 0, 1, 0.25),
    ]


def test_an_upright_photo_is_not_turned(dino, street):
    class Unturned(Subject):
        def describe(self, view):
            assert not view.rotation
            return super().describe(view)

    for path in sorted(street.glob("[nm]*/*/9.jpg")):
        assert dino.model.answer(Unturned(dino.model.features, path)).rotation == 0


def test_a_name_is_never_lost_to_a_turn(weights, street, upright, monkeypatch):
    """The model has the turned photos under another name, and each photo seems to need a turn."""
    model = Recognizer().fit(street / "old")
    with pytest.warns(DataWarning, match="seems to need turning by 180"):
        model.add([needing(180, pixels) for pixels in upright], "Other")
    before = model.identify(upright)
    assert "Other" not in [answer.label for answer in before if answer.label] != []
    for pixels, plain in zip(upright, before, strict=True):
        turns = iter([[180], []])
        monkeypatch.setattr(Orientation, "plausible_turns", lambda *_, turns=turns: next(turns))
        [answer] = model.identify(pixels)
        assert (answer.label, answer.confidence, answer.rotation) == (
            plain.label,
            plain.confidence,
            0,
        )
        assert next(turns, None) is None


def test_the_command_line_points_out_a_sideways_training_photo_and_names_one(
    weights, photos, upright, tmp_path
):
    Image.fromarray(needing(90, upright[0])).save(sideways := photos / "Library/scan.png")
    [warning] = run("train", photos, "-o", model := tmp_path / "model").stderr.splitlines()
    assert "scan.png: seems to need turning by 90 degrees clockwise" in warning
    assert "turning" not in run("add", model, photos).stderr  # it is said once
    Image.fromarray(needing(270, upright[1])).save(sideways)
    assert json.loads(run("identify", model, sideways, "--json").stdout)["rotation"] == 270
    assert "turned 270 degrees" in run("identify", model, sideways).stdout
    assert run("identify", model, sideways, "--csv").stdout.endswith(",270\n")
