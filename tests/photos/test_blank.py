"""A blank photo teaches nothing, and a dim one is not blank."""

import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from eigenlens import Recognizer
from eigenlens.errors import DataWarning
from eigenlens.features.describe import Runner, describe
from eigenlens.features.registry import build_extractor
from eigenlens.sources.entry import Entry
from eigenlens.sources.street import render_street

PHOTOS, LABELS = render_street(3, 4)[:2]


def jpeg(values, quality=85):
    picture = Image.fromarray(np.clip(values, 0, 255).round().astype(np.uint8))
    picture.save(content := io.BytesIO(), "JPEG", quality=quality)
    return content.getvalue()


def flat(colour, noise=0, shape=(240, 320)):
    return np.random.default_rng(0).normal(colour, noise, (*shape, 3))


@pytest.mark.parametrize("features", ["pixels", "gist"])
def test_what_is_blank(features):
    blank = [
        jpeg(flat(colour, noise, shape), quality)
        for colour in (0, 8, 255, (40, 90, 200))
        for noise in (0, 2, 8)
        for shape, quality in [((1, 1), 85), ((32, 32), 95), ((240, 320), 85), ((240, 320), 50)]
    ]
    y, x = np.mgrid[-1:1:240j, -1:1:320j]
    blank.append(jpeg(flat(4, 3) + np.exp(-((x - 0.5) ** 2 + y**2) / 2)[..., None] * (22, 9, 6)))
    photo = PHOTOS[0]
    faint = [photo / 25, photo / 25 + 120, photo / 15 + flat(0, 3, photo.shape[:2])]
    texture = flat(128, 80, (32, 32))
    night = flat(3, 1, (32, 32))
    night[5, 9] = 255
    shown = [jpeg(values) for values in (*faint, night, photo[::8, ::10], texture)]
    found = describe(build_extractor(features), [Entry(each) for each in blank + shown])
    assert [each.blank for each in found] == [True] * len(blank) + [False] * len(shown)


@pytest.mark.parametrize("features", ["pixels", "gist"])
def test_blank_photos_are_named_and_left_out(features, tmp_path, monkeypatch):
    monkeypatch.setenv("EIGENLENS_CACHE", str(tmp_path / "cache"))
    black, pocket = tmp_path / "black.jpg", tmp_path / "pocket.jpg"
    black.write_bytes(jpeg(flat(0)))
    pocket.write_bytes(jpeg(flat(9, 4)))
    with ThreadPoolExecutor(1) as executor:
        for runner in (Runner(executor, cache=True), Runner(cache=True)):
            recognizer = Recognizer(features)
            with pytest.warns(DataWarning, match="black.jpg: skipped: the picture is blank"):
                recognizer.fit([*PHOTOS, black], [*LABELS, LABELS[0]], runner=runner)
            with pytest.warns(DataWarning, match="pocket.jpg: skipped: the picture is blank"):
                recognizer.add([PHOTOS[0]], [LABELS[0]], unlabelled=[pocket], runner=runner)
            assert len(recognizer.model.gallery.photos) == len(PHOTOS)
    answers = recognizer.identify([black, pocket, np.zeros((1, 1, 3), np.uint8)])
    assert [(answer.label, answer.error) for answer in answers] == [(None, None)] * 3
