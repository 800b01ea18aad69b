"""Confidence, "unknown", strangers and patches."""

import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest
from matrices import blobs
from photo_sets import KNOWN, answers, run
from sklearn.preprocessing import FunctionTransformer

from eigenlens import Recognizer
from eigenlens.cli.summaries import hedged
from eigenlens.errors import DataWarning
from eigenlens.features.extractor import Description
from eigenlens.recognition.confidence import calibrations
from eigenlens.recognition.references import Reference, References
from eigenlens.recognition.retrieval import Evidence, Similarity
from eigenlens.recognition.verification import match_patches
from eigenlens.store.photos import NOWHERE, PATCH_COLUMNS, Photos, blank_columns


def confidences(model, photos):
    return np.array([answer.confidence for answer in model.identify(photos)])


@pytest.mark.parametrize("name", calibrations())
def test_better_evidence_raises_the_confidence(name):
    def confidence(lead=0.2, rival=0.0, stranger=0.0, **better):
        def like(base, gain):
            return Similarity(*(np.array(base) + gain))

        first = Similarity(0.7, 0.7, 0.5, 0.05)
        first = first._replace(**{key: getattr(first, key) + by for key, by in better.items()})
        rivals = [] if "one building" in name else [like((0.6, 0.6, 0.4, 0.03), rival)]
        evidence = Evidence(
            None, lead, first, rivals, like((0.55, 0.55, 0.4, 0.03), stranger), False
        )
        return calibrations()[name].confidence(evidence, references)

    references = References(Reference(0.75, 0.55, 0.06), Reference(0.55, 0.35, 0.02), 5)
    for better in ({"lead": 0.5}, {"rival": -0.02}, *({key: 0.05} for key in Similarity._fields)):
        assert confidence(**better) >= confidence()
    assert confidence(familiarity=0.1) > confidence() > confidence(stranger=0.1)


@pytest.mark.parametrize("buildings", [1, 2, 4])
def test_a_small_model_doubts_a_building_that_it_lacks(buildings, weights, street):
    paths = [
        path for name in KNOWN[:buildings] for path in sorted((street / "old" / name).iterdir())
    ]
    model = Recognizer().fit(paths, [path.parent.name for path in paths])
    own = confidences(model, [street / "new" / name for name in KNOWN[:buildings]])
    others = model.identify(street / "more")
    assert np.median(own) > max(0.7, np.median([answer.confidence for answer in others]) + 0.1)
    assert [answer.label is None for answer in others] == [a.confidence < 0.5 for a in others]
    assert buildings > 1 or own.max() < 0.9


def test_the_scale_follows_the_models_own_photos():
    """A large part that all rows share, as faces do, makes strangers no more welcome."""
    X, y = blobs(n=600, d=60, classes=15, spread=2)
    taught = (y < 10) & (np.arange(600) < 300)
    model = Recognizer(FunctionTransformer()).fit(X[taught] + 8, y[taught])
    named = np.array([answer.label is not None for answer in model.identify(X[300:] + 8)])
    assert named[y[300:] < 10].mean() > 0.92
    assert named[y[300:] >= 10].mean() < 0.2


def test_strangers_lower_their_like_survive_edits_and_are_never_candidates(street, tmp_path):
    given, asked = np.split(np.array(sorted((street / "more/Museum").iterdir())), [7])
    plain = Recognizer("gist").fit(street / "old")
    Recognizer("gist").fit(street / "old", strangers=given).save(tmp_path / "model")
    model = Recognizer.load(tmp_path / "model")
    assert answers(model, asked) == answers(
        Recognizer("gist").fit(street / "old").add(None, strangers=given), asked
    )
    assert confidences(model, asked).mean() < 0.8 * confidences(plain, asked).mean()
    assert any(answer.label for answer in plain.identify(given))
    assert [answer.label for answer in model.identify(given)] == [None] * 7
    assert sorted(each.label for each in model.identify(given, top=9)[0].candidates) == KNOWN
    model.remove("Library").rename("Station", "Old Mill").add(None, unlabelled=given)
    assert model.model.gallery.n_strangers == 7
    with pytest.warns(DataWarning, match="has it as a stranger"):
        assert "Museum" not in model.add(given, "Museum").classes_
    assert model.add(given, "Museum", relabel=True).model.gallery.n_strangers == 0


def test_a_photo_given_with_a_label_and_as_a_stranger_keeps_the_label(street):
    with pytest.warns(DataWarning, match="keeps its label"):
        model = Recognizer("gist").fit(street / "old", strangers=street / "old/Library/0.jpg")
    assert (model.model.gallery.sizes["Library"], model.model.gallery.n_strangers) == (8, 0)


def test_strangers_on_the_command_line(model, street):
    assert "and 22 strangers" in run("add", model, "--strangers", street / "more").stdout
    assert "(unknown)" not in run("identify", model, street / "old/Library").stdout
    assert (
        "Turned 8 photos into strangers" in run("remove", model, "Library", "--as-strangers").stdout
    )
    assert run("identify", model, street / "old/Library").stdout.count("(unknown)") == 8
    assert run("info", model, "--photos").stdout.count("(stranger)") == 30


def test_a_threshold_acts_on_the_familiarity_that_is_printed(trained, street):
    words = "identify", trained, street / "new", street / "more"
    rows = list(csv.DictReader(io.StringIO(run(*words, "--csv").stdout)))
    threshold = np.median([float(row["familiarity"]) for row in rows])
    found = map(json.loads, run(*words, "--json", "--threshold", threshold).stdout.splitlines())
    for row, answer in zip(rows, found, strict=True):
        assert answer["familiarity"] == float(row["familiarity"])
        assert (answer["label"] is None) == (answer["familiarity"] < threshold)


def test_a_model_that_cannot_know_strangers_says_so(trained):
    output = run("info", trained).stdout
    assert "Telling strangers from its own: poor" in output
    assert "nothing to fix" not in output


def test_doubt_shows_in_words():
    shown = [hedged("Mill", chance) for chance in (0.9999, 0.899, 0.46)]
    assert shown == ["Mill (99%)", "probably Mill (89%)", "perhaps Mill (46%)"]


def test_patches_that_move_together_are_consistent():
    random = np.random.default_rng(0)
    scene = random.normal(size=(6, 10, 64))
    scene = np.rint(127 * scene / np.linalg.norm(scene, axis=2, keepdims=True)).astype(np.int8)
    seen = scene[:, :8].reshape(48, 64)
    others = [seen, scene[:, 2:].reshape(48, 64), random.permutation(seen)]
    query = Description(np.ones(1), patches=seen, attention=np.ones(48), grid=np.array([6, 8]))
    facts = vars(query) | {"name": "", "group": "", "y": 0, "clip": "", "position": NOWHERE}
    photos = Photos.from_rows([facts | {"patches": patches} for patches in others])
    coverage, consistency = zip(
        *(match_patches(query, photos, [row]) for row in range(3)), strict=True
    )
    assert coverage == pytest.approx([1, 0.77, 1], abs=0.03)
    # A patch at the edge of what is shared has fewer neighbours that can agree.
    assert consistency[0] == pytest.approx((8 * 24 + 5 * 20 + 3 * 4) / 8 / 48, abs=0.01)
    assert consistency[1] > 0.55 > 0.2 > consistency[2]


def test_patches_take_under_20_kb_and_a_model_without_them_still_grows(weights, street, tmp_path):
    full = Recognizer().fit(street / "new")
    full.save(tmp_path / "full")
    gallery = full.model.gallery
    bare = replace(gallery, photos=replace(gallery.photos, **blank_columns(PATCH_COLUMNS, 12)))
    full._model = replace(full.model, gallery=bare)
    full.save(tmp_path / "bare")
    assert (
        0 < ((tmp_path / "full").stat().st_size - (tmp_path / "bare").stat().st_size) / 12 < 20_000
    )
    grown = Recognizer.load(tmp_path / "bare").add(street / "more")
    assert grown.score(street / "old", np.repeat(KNOWN, 8)) > 0.8


def test_one_burst_that_splits_does_not_set_the_models_level():
    X, y = blobs(n=200, d=60, classes=10, spread=2)
    bursts = np.repeat(X[:10], 6, axis=0) + np.random.default_rng(0).normal(0, 0.05, (60, 60))
    bursts[0] += np.random.default_rng(1).normal(0, 1.6, 60)
    model = Recognizer(FunctionTransformer()).fit(bursts, np.repeat(y[:10], 6))
    assert sorted(count for _, count in model.review_.few_photos) == [1] * 9 + [2]
    assert model.model.references.own is None
