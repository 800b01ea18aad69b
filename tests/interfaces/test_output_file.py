"""-o FILE."""

import shutil

import numpy as np
import pytest
from filming import write_video
from photo_sets import refused, run
from PIL import Image

from eigenlens import Recognizer

NOT_UTF8 = {"PYTHONIOENCODING": "ascii", "PYTHONUTF8": "0"}


def test_every_table_goes_to_a_file_as_utf8(model, street, tmp_path):
    Recognizer.load(model).rename("Library", "Bałtyk").save(model)
    frames = [np.asarray(Image.open(street / "old/Library/2.jpg"))] * 40
    for words, name, flags in [
        (["identify", model, street / "new"], "a.csv", ["--csv"]),
        (["identify", model, street / "new"], "a.txt", []),
        (["evaluate", model, street / "new"], "a.json", ["--json"]),
        (["info", model], "a.txt", []),
        (["sort", street / "new", "--model", model], "a.CSV", ["--csv"]),
        (["video", model, write_video(tmp_path / "film.mp4", frames)], "a.srt", ["--srt"]),
    ]:
        assert run(*words, "-o", tmp_path / name, env=NOT_UTF8).stdout == ""
        written = (tmp_path / name).read_text("utf-8")
        assert written == run(*words, *flags).stdout
        assert "Bałtyk" in written or name == "a.json"
    compare = "compare", street / "old", "--features", "gist", "--methods", "lda"
    run(*compare, "-o", tmp_path / "a.tex")
    assert "tabular" in (tmp_path / "a.tex").read_text("utf-8")


def test_a_csv_in_another_folder_still_finds_its_photos(model, photos, tmp_path):
    (tmp_path / "tables").mkdir()
    run("identify", model, "photos", "-o", "tables/names.csv", cwd=tmp_path)
    assert len(Recognizer("gist").fit(tmp_path / "tables/names.csv").model.gallery.photos) == 32


@pytest.mark.parametrize("target", ["other.eigenlens", "photos/Library/0.jpg", "list.csv"])
def test_a_model_a_photo_or_an_input_is_never_replaced(target, model, photos, tmp_path):
    shutil.copy(model, tmp_path / "other.eigenlens")
    (tmp_path / "list.csv").write_text("path\nphotos/Station/0.jpg\n")
    before = (tmp_path / target).read_bytes()
    assert "never replaced" in refused("identify", model, "list.csv", "-o", target, cwd=tmp_path)
    assert (tmp_path / target).read_bytes() == before


def test_a_failure_keeps_the_old_file_and_one_bad_photo_does_not(model, street, tmp_path):
    (output := tmp_path / "out.csv").write_text("old")
    refused("video", model, street / "new/Library/9.jpg", "-o", output)
    assert output.read_text() == "old"
    refused("identify", model, street / "new/Library", "gone.jpg", "-o", output)
    assert len(output.read_text().splitlines()) == 5
