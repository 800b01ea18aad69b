import csv
import io
import json
import os
import pty
import shutil
import subprocess
import sys

import numpy as np
import pytest
from matrices import blobs
from photo_sets import KNOWN, OTHERS, answers, refused, run, started

from eigenlens import Recognizer
from eigenlens.text import from_spreadsheet_cell, spreadsheet_cell


def test_train_then_identify_without_the_photos(photos, street, tmp_path):
    trained = run("train", photos, "-o", tmp_path / "a", "--features", "gist", "--method", "isft")
    for expected in ("32 photos with 4 labels", "with no projection", "reconstruction"):
        assert expected in trained.stdout
    assert trained.stderr == ""
    shutil.rmtree(photos)
    model = (tmp_path / "a").rename(tmp_path / "moved")
    lines = run("identify", model, street / "new", "--json").stdout.splitlines()
    assert list(map(json.loads, lines)) == answers(Recognizer.load(model), street / "new")
    assert list(json.loads(lines[0])) == [
        "photo",
        "label",
        "confidence",
        "familiarity",
        "box",
        "rotation",
        "candidates",
    ]
    assert list(json.loads(lines[0])["candidates"][0]) == ["label", "score", "nearest_photo"]


def test_an_unreadable_photo_keeps_its_place(trained, street):
    photo = street / "new/Library/9.jpg"
    output = run("identify", trained, photo, "gone.jpg", photo, "--json", "--top", 1, status=1)
    first, second, third = map(json.loads, output.stdout.splitlines())
    assert first == third
    assert len(first["candidates"]) == 1
    assert second == {"photo": "gone.jpg", "error": "no such file or directory; check the path"}


def test_evaluate(trained, street, photos):
    for part in ("new", "more"):
        shutil.copytree(street / part, photos, dirs_exist_ok=True)
    (photos / "Library/9.jpg").rename(photos / "Station/was-library.jpg")
    found = json.loads(run("evaluate", trained, photos, "--json", "--threshold", 1).stdout)
    counts = [found[key] for key in ("photos", "trained_on", "strangers", "rejected", "kept")]
    assert counts == [12, 32, 22, 22, 0]
    assert found["accuracy"] == pytest.approx(11 / 12)
    assert found["per_label"]["Station"] == {"photos": 4, "accuracy": 0.75}
    assert found["confusions"] == [{"label": "Station", "taken_for": "Library", "photos": 1}]
    assert [m["photo"] for m in found["mistakes"]] == [str(photos / "Station/was-library.jpg")]
    shown = run("evaluate", trained, photos, "--threshold", 1).stdout
    assert "Left out 32 photos" in shown
    assert "was-library.jpg: is Station, taken for" in shown
    assert "trained on all 32" in refused("evaluate", trained, street / "old")


def test_add_rename_remove_and_info(model, street, tmp_path):
    def labels(path=model):
        return list(json.loads(run("info", path, "--json").stdout)["labels"])

    assert "Added 22 photos" in run("add", model, street / "more").stdout
    assert "Added 0 photos" in run("add", model, street / "more").stdout
    run("rename", model, "Theatre", "Zoo")
    run("remove", model, "Museum")
    assert labels() == [*KNOWN, "Zoo"]
    assert OTHERS[0] in labels(tmp_path / "town.eigenlens.bak")
    run("remove", model, "--photo", "Library/0.jpg")
    listed = run("info", model, "--photos").stdout
    assert ("Library/0.jpg" in listed, "Library/1.jpg" in listed) == (False, True)


def test_labels_stay_text_and_checked_output_feeds_add(photos, street, tmp_path):
    labels = ["=1+1", "[red]", "<b>图,</b>".replace("/", ""), "a\x1b[2Jb"]
    for old, new in zip(KNOWN, labels, strict=True):
        (photos / old).rename(photos / new)
    run("train", photos, "-o", tmp_path / "m", "--features", "gist", "--threshold", -1)
    shown = (
        run("identify", tmp_path / "m", street / "new").stdout + run("info", tmp_path / "m").stdout
    )
    assert all(label in shown for label in [*labels[:3], r"a\x1b[2Jb"])
    assert "\x1b" not in shown
    ascii_only = {"PYTHONIOENCODING": "ascii", "LC_ALL": "C"}
    assert r"\u56fe" in run("info", tmp_path / "m", env=ascii_only).stdout

    table = run("identify", tmp_path / "m", street / "new", "--csv", env=ascii_only).stdout
    header, first, *_ = csv.reader(io.StringIO(table))
    assert (header[:2], first[1]) == (["path", "label"], "'=1+1")
    (tmp_path / "checked.csv").write_text(table, "utf-8")
    run("add", tmp_path / "m", tmp_path / "checked.csv")
    grown = Recognizer.load(tmp_path / "m")
    assert (grown.classes_.tolist(), [*grown.model.gallery.sizes.values()]) == (
        sorted(labels),
        [11] * 4,
    )


@pytest.mark.parametrize("text", ["=1", "+a", "-1", "-1+1", "@x", "'=1", "'tis", "plain"])
def test_spreadsheet_cells_come_back_unchanged(text):
    cell = spreadsheet_cell(text)
    assert cell == "-1" or cell[0] not in "=+-@"
    assert from_spreadsheet_cell(cell) == text


def test_mistakes_get_one_line_and_leave_the_model(model, street, tmp_path):
    old, gist = model.read_bytes(), ("--features", "gist")
    for words, message in [
        (["train", "missing", "-o", model], "--force"),
        (["train", "missing", "-o", tmp_path / "no/model"], "does not exist"),
        (["train", "missing", "-o", model, "--force"], "missing: no such folder"),
        (
            [
                "train",
                street / "old",
                "-o",
                model,
                "--force",
                *gist,
                "--method",
                "lda:n_components=9",
            ],
            "at most 3",
        ),
        (["identify", street, "a.jpg"], "not a model"),
        (["add", tmp_path / "missing", street / "old"], "No such file"),
        (["remove", model, "Nowhere"], "no label 'Nowhere'"),
        (["compare", street / "old", "--report", model], "no report"),
        (["demo", "--report", model], "no report"),
        (["rename", tmp_path / "no/model", "a", "b"], "No such file"),
    ]:
        assert message in refused(*words)
    assert (list(tmp_path.iterdir()), model.read_bytes()) == ([model], old)


@pytest.mark.parametrize(
    "words",
    [
        "train",
        "train a -o b --method lad",
        "identify a b --json --csv",
        "remove a",
        "compare a --features x",
    ],
)
def test_wrong_usage(words):
    assert "Usage" in run(*words.split(), status=2).stderr


def test_compare(tmp_path):
    X, y = blobs()
    np.savez(tmp_path / "data.npz", X=X, y=y)
    np.savez(tmp_path / "splits.npz", a=[range(16), range(16, 32)], b=[[0]])
    words = "compare", tmp_path / "data.npz", "--methods", "lda,isft:distance=euclidean"
    found = json.loads(run(*words, "--splits", f"{tmp_path}/splits.npz:a", "--json").stdout)
    assert [len(method["errors"]) for method in found["methods"]] == [2, 2, 2]
    assert "* A reconstruction" in run(*words, "--report", tmp_path / "r.html").stdout
    assert "Ranking" in (tmp_path / "r.html").read_text("utf-8")
    assert r"\begin{tabular}" in run(*words, "--latex", "--textbook").stdout


def test_demo(tmp_path):
    (tmp_path / "eigenlens-demo.html").write_text("mine")
    output = run("demo", cwd=tmp_path).stdout
    assert all(word in output for word in ("synthetic", "PCA", "LDA", "LPP", "SLPP", "SDA"))
    assert output.strip().endswith("eigenlens-demo-2.html")
    assert (tmp_path / "eigenlens-demo.html").read_text() == "mine"


def test_a_reader_that_stops_early_causes_no_noise(trained, street):
    with started("identify", trained, *[street / "old"] * 30, "--json") as process:
        assert json.loads(process.stdout.readline())["label"] == "Library"
        process.stdout.close()
        assert process.stderr.read() == ""


def test_progress_shows_on_a_terminal_only(street, tmp_path):
    screen, terminal = pty.openpty()
    words = "train", street / "old", "-o", tmp_path / "m", "--features", "gist"
    with started(*words, stderr=terminal, env=os.environ | {"TERM": "xterm"}) as process:
        assert "Describing" not in process.stdout.read()
        assert b"Describing photos" in os.read(screen, 100_000)


def test_help_loads_no_numerical_library():
    words = [sys.executable, "-X", "importtime", "-m", "eigenlens", "--help"]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    assert "identify" in done.stdout
    assert not any(name in done.stderr for name in ("numpy", "scipy", "sklearn", "PIL", "cv2"))
