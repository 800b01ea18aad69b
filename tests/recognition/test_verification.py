"""Spatial verification, and references of a building's own."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from photo_sets import KNOWN, run
from PIL import Image

from eigenlens import Recognizer
from eigenlens.features.extractor import Description
from eigenlens.recognition.confidence import calibrations
from eigenlens.recognition.references import Reference, References
from eigenlens.recognition.retrieval import Evidence, Similarity
from eigenlens.recognition.verification import alignment_lead
from eigenlens.store.photos import NOWHERE, Photos

CALIBRATION = calibrations()["dinov2 with patches"]
NEEDED = CALIBRATION.geometry.least_lead


def scene(seed, width=20):
    return np.random.default_rng(seed).normal(size=(12, width, 64))


def described(patches):
    rows = patches.reshape(-1, 64)
    rows = np.rint(127 * rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.int8)
    grid = np.array(patches.shape[:2])
    return Description(np.ones(1), patches=rows, attention=np.ones(len(rows)), grid=grid)


def lead(query, *buildings):
    facts = {"name": "", "group": "", "y": 0, "clip": "", "position": NOWHERE}
    photos = Photos.from_rows([vars(described(each)) | facts for each in buildings])
    return alignment_lead(described(query), photos, np.arange(len(buildings))[:, None])


def test_a_shifted_view_in_other_light_is_verified():
    wide = scene(0, 26)
    light = 3 * np.random.default_rng(1).normal(size=64)
    assert lead(wide[:, 6:] + light + scene(2), wide[:, :20], scene(3)) > 2 * NEEDED


@pytest.mark.parametrize("case", ["shuffled", "mirrored", "symmetric", "rival", "flat", "other"])
def test_what_proves_nothing_is_not_verified(case):
    view = scene(0)
    symmetric = view + view[:, ::-1]
    query, *buildings = {
        "shuffled": (np.random.default_rng(0).permutation(view.reshape(-1, 64)), view),
        "mirrored": (view[:, ::-1], view),
        "symmetric": (symmetric + scene(1), symmetric),
        "rival": (view, view + scene(1), scene(2), view + scene(3)),
        "flat": (np.ones_like(view), view),
        "other": (scene(1), view, scene(2)),
    }[case]
    assert lead(query.reshape(view.shape), *buildings) < NEEDED


def test_geometry_names_an_unfamiliar_photo_but_no_stranger_and_no_filtered_one():
    dim = Similarity(0.2, 0.3, 0.2, 0.02)
    evidence = Evidence(None, 0.1, dim, [dim], None, False)
    references = References(Reference(0.75, 0.55, 0.06), Reference(0.55, 0.35, 0.02), 5)

    def confidence(alignment, **changes):
        return CALIBRATION.confidence(evidence._replace(**changes), references, alignment)

    assert confidence(NEEDED - 0.01) == confidence(0) < 0.1
    assert 0.5 <= confidence(NEEDED) < confidence(2 * NEEDED) < confidence(3 * NEEDED)
    assert max(confidence(3, is_stranger=True), confidence(3, lead=-0.1)) < 0.5
    assert confidence(9, rivals=[]) < 0.9


def darkened(path):
    """Grey, with the sky dark and the edges lit, from a little to the right."""
    grey = np.asarray(Image.open(path).convert("L"))
    edges = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return cv2.add(edges // 2, (255 - grey) // 3)[:, 12:]


def test_geometry_names_dark_views_that_appearance_does_not(weights, street, tmp_path, monkeypatch):
    Recognizer().fit(street / "old").save(tmp_path / "model")
    paths = sorted((street / "old").glob("*/[0-3].jpg"))

    def named_rightly():
        answers = Recognizer.load(tmp_path / "model").identify(list(map(darkened, paths)))
        pairs = zip(answers, paths, strict=True)
        named = [answer.label == path.parent.name for answer, path in pairs if answer.label]
        assert all(named)
        return len(named)

    with_geometry = named_rightly()
    monkeypatch.setitem(calibrations(), "dinov2 with patches", replace(CALIBRATION, geometry=None))
    assert with_geometry >= named_rightly() + 2


def test_a_varied_building_is_judged_by_its_own_photos_and_add_asks_for_more(
    weights, street, tmp_path
):
    varied = tmp_path / "new/Market"
    varied.mkdir(parents=True)
    random = np.random.default_rng(0)
    for number in range(5):
        blots = random.integers(0, 256, (3 + 4 * number, 40 // (1 + number), 3), np.uint8)
        Image.fromarray(blots).resize((320, 240), number).save(varied / f"{number}.png")
    Recognizer().fit(street / "old").save(model := tmp_path / "model")
    assert "Needs more photos" not in run("add", model, street / "more").stdout
    advice = run("add", model, varied.parent).stdout.partition("Needs more photos")[2]
    assert advice.splitlines()[1] == "  Market"
    loaded = Recognizer.load(model).model
    market, library = (
        loaded.matcher.references_for(loaded.gallery.labels.index(name)).own.coverage
        for name in ("Market", KNOWN[0])
    )
    assert market < loaded.references.own.coverage - 0.05 < library
