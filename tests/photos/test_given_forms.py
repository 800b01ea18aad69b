"""The forms in which photos, manifests and labels arrive."""

import io
import os
import shutil
import sys
from tempfile import SpooledTemporaryFile

import numpy as np
import pytest
from photo_sets import KNOWN, run
from PIL import Image
from sklearn.preprocessing import FunctionTransformer

from eigenlens import Recognizer
from eigenlens.errors import DataError, DataWarning
from eigenlens.evaluation.scoring import evaluate
from eigenlens.sources.collection import labelled_photos, listed_photos
from eigenlens.sources.feature_table import read_feature_table
from eigenlens.store.buildings import Building, find_building, with_labels

pytestmark = pytest.mark.filterwarnings("error::eigenlens.errors.DataWarning")


def test_a_photo_in_memory_is_one_photo(trained, street):
    model, path = Recognizer.load(trained), street / "new/Library/8.jpg"
    content, grey = path.read_bytes(), np.array(Image.open(path).convert("L"))
    with path.open("rb") as file, SpooledTemporaryFile() as upload:
        upload.write(content)
        for same in (
            [content, io.BytesIO(content), file, upload, bytearray(content), memoryview(content)],
            [Image.fromarray(grey), grey, grey[:, :, None]],
        ):
            answers = model.identify(same) + [a for photo in same for a in model.identify(photo)]
            assert [a.error for a in answers] == [None] * 2 * len(same)
            assert len({round(answer.familiarity, 4) for answer in answers}) == 1
    with path.open(encoding="utf-8") as text:
        for unusable in (file, text):
            with pytest.raises(DataError, match=r"photo 0: .*open it with 'rb'"):
                model.identify(unusable)


def test_a_uint8_matrix_is_rows_to_a_transformer():
    X, y = np.random.default_rng(0).integers(0, 256, (12, 5), np.uint8), [0, 1] * 6
    assert Recognizer(FunctionTransformer(), "none").fit(X, y).predict(X).tolist() == y


@pytest.mark.parametrize("header", ["filename\tclass", "file_name\tcategory", "Image\tLabel"])
def test_other_headers(header, tmp_path):
    (table := tmp_path / "m.tsv").write_text(f"{header}\na.jpg\tHall\n{header}\n")
    assert [(e.name, e.label) for e in labelled_photos(table)] == [("a.jpg", "Hall")]
    assert [e.name for e in listed_photos(table)] == ["a.jpg"]


def test_numbers_beside_a_file_name_are_no_features(tmp_path):
    (table := tmp_path / "m.csv").write_text("filename,width,height,class\na.jpg,4,3,Hall\n")
    assert read_feature_table(table) is None
    table.write_text("depth,width,height,class\n2,4,3,Hall\n")
    assert read_feature_table(table)[0].tolist() == [[2, 4, 3]]


def test_a_separator_may_end_every_row(tmp_path):
    (tmp_path / "m.csv").write_text("path,label,group\na.jpg,Hall,x,\nb.jpg,Mill,y,\n")
    assert [e.group for e in labelled_photos(tmp_path / "m.csv")] == ["x", "y"]


@pytest.mark.parametrize(
    ("method", "message", "kept"),
    [("auto", "took 8 rows with an empty label", 32), ("lda", "skipped 8 rows with an empty", 24)],
)
def test_rows_with_an_empty_label(method, message, kept, photos):
    rows = [f"{label}/{n}.jpg,{label * (n < 6)}" for label in KNOWN for n in range(8)]
    (photos / "m.csv").write_text("\n".join(["path,label", *rows]))
    with pytest.warns(DataWarning, match=message) as caught:
        model = Recognizer("pixels", method).fit(photos / "m.csv").model
    assert (len(caught), len(model.gallery.photos)) == (1, kept)


@pytest.mark.parametrize(("old", "new"), [("uam", "UAM"), ("Old Mill", "old_mill"), ("é", "e")])
def test_a_near_twin_is_named(old, new):
    for known, labels in (([Building(old)], [new, new]), ([], [old, new])):
        with pytest.warns(DataWarning, match="nearly the same") as caught:
            assert len(with_labels(known, labels)) == 2
        [warning] = caught
        assert repr(old) in str(warning.message)
    assert len(with_labels([], ["1", "-1", "01", "1.5", "15", "1-5", "C", "C++"])) == 8


def test_evaluate_names_a_near_twin(trained, street):
    with pytest.warns(DataWarning, match="'LIBRARY' is nearly the same as 'Library'"):
        evaluate(Recognizer.load(trained).model, labelled_photos(street / "new/Library", "LIBRARY"))


def test_a_whole_number_is_one_label_however_it_is_typed(street):
    photos = sorted((street / "old/Library").iterdir())
    model = Recognizer("pixels").fit(photos[:4], ["2.0", "2", "007", "7"])
    model.add(photos[4:6], [7.0, "2.00"]).add(photos[:1], [2])
    assert model.model.gallery.sizes == {"007": 1, "2": 3, "7": 2}
    assert evaluate(model.model, labelled_photos(photos[6:], ["2.0", 7.0]))["photos"] == 2
    saved = [Building("2.0"), Building("2")]  # as a file may hold them
    assert [find_building(saved, label) for label in ("2.0", "2")] == [0, 1]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_names_that_are_not_utf8(model, street, photos, tmp_path):
    odd = os.fsdecode(b"caf\xe9")
    (folder := tmp_path / odd).mkdir()
    shutil.copy(street / "new/Library/8.jpg", folder / f"{odd}.jpg")
    (tmp_path / "m.csv").write_text(
        run("identify", model, odd, "--csv", "--threshold=-1", cwd=tmp_path).stdout, "utf-8"
    )
    assert run("add", model, tmp_path / "m.csv").stderr == ""
    assert "caf\ufffd/caf\ufffd.jpg" in Recognizer.load(model).model.gallery.photos.name
    folder.rename(photos / odd)
    with pytest.raises(DataError, match=r"caf.: a label must be UTF-8.*rename the folder"):
        labelled_photos(photos)
