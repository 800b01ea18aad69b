"""Every building in a photo: detect, identify --all, the API and the page."""

import csv
import io
import json

import numpy as np
import pytest
from photo_sets import KNOWN, run
from PIL import Image
from playwright.sync_api import expect
from serving import serving

from eigenlens import Recognizer
from eigenlens.errors import ParameterError
from eigenlens.features.describe import Runner
from eigenlens.features.windows import sliding_windows

LEFT, RIGHT = "Library", "Station"


@pytest.fixture(scope="module")
def saved(weights, street, tmp_path_factory):
    Recognizer().fit(street / "old").save(path := tmp_path_factory.mktemp("detection") / "model")
    return path


@pytest.fixture(scope="module")
def dino(saved):
    return Recognizer.load(saved)


def in_a_row(street, names, view=3):
    return np.hstack([Image.open(street / "old" / name / f"{view}.jpg") for name in names])


@pytest.fixture(scope="module")
def pair(street, saved):
    Image.fromarray(in_a_row(street, [LEFT, RIGHT])).save(path := saved.with_name("pair.png"))
    return path


def places(answer, axis=0):
    return {each.label: (each.box[axis] + each.box[axis + 2]) / 2 for each in answer.buildings}


@pytest.mark.parametrize("names", [[LEFT], [RIGHT, LEFT], KNOWN])
def test_each_building_is_found_once_where_it_stands(names, dino, street):
    """In a view with high confidences, since 8-bit results vary with the processor."""
    [answer], count = dino.detect(in_a_row(street, names, view=6)), len(names)
    assert len(answer.buildings) == count
    assert {name: int(count * x) for name, x in places(answer).items()} == {
        name: place for place, name in enumerate(names)
    }
    confidences = [each.confidence for each in answer.buildings]
    assert confidences == sorted(confidences, reverse=True)
    assert (answer.label, answer.confidence, answer.box) == tuple(
        vars(answer.buildings[0]).values()
    )


def test_boxes_are_in_a_sideways_photo_as_it_was_given(dino, street):
    [answer] = dino.detect(np.rot90(in_a_row(street, [LEFT, RIGHT])).copy())
    heights = places(answer, axis=1)
    assert answer.rotation == 90
    assert heights[RIGHT] < 0.5 < heights[LEFT]


def test_nothing_is_found_in_noise_a_blank_a_dot_a_strip_or_a_stranger(dino, saved, pair):
    noise = np.random.default_rng(0).integers(0, 256, (200, 900, 3), np.uint8)
    answers = dino.detect([noise, noise * 0, noise[:1, :1], noise[:9], noise[:, :9]])
    answers += Recognizer.load(saved).add(strangers=pair).detect(pair)
    assert [(answer.label, answer.buildings) for answer in answers] == [(None, ())] * 6


def test_only_and_the_cache_hold_here_too(dino, pair):
    assert list(places(dino.detect(pair, only=[RIGHT, "Old Mill"])[0])) == [RIGHT]
    for _ in range(2):
        assert dino.detect(pair, runner=Runner(cache=True)) == dino.detect(pair)
    assert "buildings" not in dino.identify(pair)[0].as_dict()


@pytest.mark.parametrize("grid", [(22, 29), (13, 49), (49, 13), (25, 25)])
def test_windows_reach_every_corner_and_stay_inside(grid):
    windows = sliding_windows(*grid)
    assert (windows.min(), windows.max()) == (0, 1)
    small = windows[np.prod(windows[:, 2:] - windows[:, :2], axis=1) < 0.1]
    for corner in ((0, 0), (0, 1), (1, 0), (1, 1)):
        assert ((small[:, :2] <= corner) & (small[:, 2:] >= corner)).all(axis=1).any()


def test_the_terminal_json_and_csv_list_them_all(dino, saved, pair, tmp_path):
    (broken := tmp_path / "broken.jpg").write_bytes(b"")
    words = "identify", saved, pair, broken, "--all"
    expected = dino.detect(pair)[0].as_dict()
    assert {each["label"] for each in expected["buildings"]} == {LEFT, RIGHT}
    assert json.loads(run(*words, "--json", status=1).stdout.splitlines()[0]) == expected
    *rows, failed = csv.DictReader(io.StringIO(run(*words, "--csv", status=1).stdout))
    lines = run(*words, status=1).stdout.splitlines()
    for each, row, line in zip(expected["buildings"], rows, lines, strict=True):
        assert each["label"] == row["label"] in line
        assert [float(row[side]) for side in ("left", "top", "right", "bottom")] == each["box"]
    assert (failed["label"], bool(failed["error"])) == ("", True)


def test_a_model_without_patches_refuses_in_one_line(trained, weights, street, pair):
    done = run("identify", trained, pair, "--all", "--csv", status=1)
    [line] = done.stderr.splitlines()
    assert ("matches patches" in line, done.stdout) == (True, "")
    with pytest.raises(ParameterError, match="matches patches"):
        Recognizer(method="lda").fit(street / "new").detect(pair)
    with serving(trained) as (client, _):
        assert not client.get("/api/health").json()["finds_all"]
        assert client.post("/api/identify?all=true", content=pair.read_bytes()).status_code == 422


def test_the_page_draws_each_box(browser, dino, saved, pair):
    [answer] = dino.detect(pair)
    with serving(saved) as (client, _):
        page = browser.new_page(viewport={"width": 390, "height": 740})
        page.goto(str(client.base_url))
        page.get_by_label("Find every building").check()
        page.locator("#choose-input").set_input_files(pair)
        names = [str(each.label) for each in answer.buildings]
        expect(page.locator(".buildings li")).to_contain_text(names, timeout=30_000)
        page.wait_for_function("document.querySelector('.query img').naturalWidth > 0")
        frame = page.locator(".frame").bounding_box()
        for each, box in zip(answer.buildings, page.locator(".box").all(), strict=True):
            left = (box.bounding_box()["x"] - frame["x"]) / frame["width"]
            assert left == pytest.approx(each.box.left, abs=0.01)
        page.close()
