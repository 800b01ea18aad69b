"""Folders and manifests as people really keep them."""

import shutil
import unicodedata

import numpy as np
import pytest
from photo_sets import KNOWN, answers
from PIL import Image
from scipy.io import savemat

from eigenlens import Recognizer
from eigenlens.errors import DataError, DataWarning
from eigenlens.sources.collection import labelled_photos
from eigenlens.sources.matrices import read_matrix

pytestmark = pytest.mark.filterwarnings("error::eigenlens.errors.DataWarning")


def listing(data):
    return [(entry.name, entry.label) for entry in labelled_photos(data)]


def fit(data):
    return Recognizer("gist").fit(data)


def test_clutter_is_never_a_photo_or_a_label(photos):
    clean = listing(photos)
    for name in (
        *(".DS_Store", "notes.txt", "Library/._0.jpg", "Library/Thumbs.db", "Library/notes.txt"),
        *("__MACOSX/Library/0.jpg", ".ipynb_checkpoints/0.jpg", "Library/.ipynb_checkpoints/0.jpg"),
    ):
        (photos / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(photos / "Library/0.jpg", photos / name)
    assert listing(photos) == clean


def test_awkward_file_names_are_read(photos):
    for number, name in enumerate(["IMG.JPG", "a b, [c] (d).jpeg", "été 图书馆.jpg"]):
        (photos / f"Library/{number}.jpg").rename(photos / "Library" / name)
    Image.open(photos / "Library/5.jpg").copy().save(photos / "Library/5.jpg", "PNG")
    assert [*fit(photos).model.gallery.sizes.values()] == [8] * 4


def test_deeper_folders_links_and_loops(photos, street):
    (photos / "Library/a/b").mkdir(parents=True)
    (photos / "Library/0.jpg").rename(photos / "Library/a/b/0.jpg")
    (photos / "Library/linked").symlink_to(street / "new/Library")
    (photos / "Library/a/loop").symlink_to(photos / "Library")
    (photos / "Library/root").symlink_to(photos)
    (photos / "Library/self").symlink_to("self")
    (photos / "Theatre").symlink_to(street / "more/Theatre")
    labels = [label for _, label in listing(photos)]
    assert [labels.count(name) for name in [*KNOWN, "Theatre"]] == [11, 8, 8, 8, 11]


def test_wrong_layouts_show_the_right_one(photos, tmp_path):
    for split in ("train", "test"):
        shutil.copytree(photos, tmp_path / "data" / split)
    for data in (photos / "Library", tmp_path / "data"):
        with pytest.raises(DataError, match=r"one folder for each label, as in .*Town Hall/1\.jpg"):
            fit(data)


def test_a_folder_around_the_label_folders_is_not_learnt_as_one_label(photos):
    with pytest.raises(DataError, match="if those are the labels"):
        fit(photos.parent)


def test_bad_photos_are_named_and_the_rest_used(photos):
    (photos / "Library/0.jpg").write_bytes(b"")
    (photos / "Library/1.jpg").write_bytes((photos / "Library/1.jpg").read_bytes()[:3000])
    with pytest.warns(DataWarning) as caught:
        assert [*fit(photos).model.gallery.sizes.values()] == [6, 8, 8, 8]
    empty, truncated = (str(warning.message) for warning in caught)
    assert "0.jpg: skipped: the file is empty" in empty
    assert "1.jpg: skipped: truncated" in truncated


def test_a_copy_counts_once_and_a_conflict_is_reported(photos):
    shutil.copy(photos / "Library/0.jpg", photos / "Library/copy.jpg")
    shutil.copy(photos / "Station/0.jpg", photos / "Library/stray.jpg")
    with pytest.warns(DataWarning, match=r"conflict: .*stray.jpg \(Library\) and .*\(Station\)"):
        assert [*fit(photos).model.gallery.sizes.values()] == [8, 8, 7, 8]


def test_labels_stay_as_written(photos, tmp_path):
    labels = ["007", "7", "-1", "NA", "unknown", "Café", unicodedata.normalize("NFD", "Café")]
    rows = [f"Library/{number}.jpg,{label}" for number, label in enumerate(labels)]
    (photos / "m.csv").write_text("\n".join(["path,label", *rows]), "utf-8")
    fit(photos / "m.csv").save(tmp_path / "model")
    model = Recognizer.load(tmp_path / "model")
    assert sorted(model.classes_) == sorted(labels[:6])
    assert [a.label for a in model.identify(photos / "m.csv")] == [*labels[:6], "Café"]


SPREADSHEET_HABITS = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "capitals": lambda text: text.replace("path,label", "Path,LABEL"),
    "other headers": lambda text: text.replace("path,label", "File Name,category"),
    "blank rows": lambda text: "\n" + text.replace("\n", "\n,\n\n"),
    "spaces": lambda text: text.replace(",", " , ").replace("\n", "\u00a0\n "),
    "no-break spaces": lambda text: text.replace(",Old ", ",Old\u00a0"),
    "backslashes": lambda text: text.replace("/", "\\"),
    "empty columns": lambda text: text.replace("\n", ",,\n"),
    "title": lambda text: "sep=,\nPhotos of our town\n" + text,
    "quotes": lambda text: '"' + text.replace(",", '","').replace("\n", '"\n"')[:-1],
}


@pytest.mark.parametrize("habit", SPREADSHEET_HABITS)
def test_a_spreadsheets_manifest_gives_the_same_model(habit, photos, trained, street):
    clean = "path,label\n" + "".join(f"{name},{label}\n" for name, label in listing(photos))
    (photos / "m.csv").write_bytes(SPREADSHEET_HABITS[habit](clean).encode())
    expected = answers(Recognizer.load(trained), street / "new")
    assert answers(fit(photos / "m.csv"), street / "new") == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"where,label\na.jpg,A\n", "row 1: the header has no column path"),
        (b"\npath;name\na.jpg;A\n", "row 2: the header has no column label"),
        (b"path,label,label\na.jpg,A,B\n", "two columns are named label"),
        (b"path,label\na.jpg,Hall, East\n", "row 2: more cells"),
        (b"path,label,\na.jpg,Hall, East,\n", "row 2: more cells"),
        (b"path,label,group\na.jpg,Mill, Old,\n", "row 2: more cells.*quotes"),
        (b"path,label,group\na.jpg,Mill, Old,\nb.jpg,Mill, Old,\n", "row 2: more cells"),
        (b"path;label;group;\na.jpg;Hall;;\nb.jpg;Mill;Old;;\n", "row 3: more cells"),
        (b"filename,image,class\na.jpg,b.jpg,A\n", "both filename and image could be the path"),
        (b"path,class,category\na.jpg,A,B\n", "both class and category could be the label"),
        (b"path,label\na.jpg,\n", "its label is empty, as all are"),
        (b'path,label\na.jpg,"Hall\nb.jpg,Mill\n', "row 2: a quote is never closed"),
        ("path,label\na.jpg,Café\n".encode("cp1252"), "CSV UTF-8"),
        ("path,label\n".encode("utf-16"), "CSV UTF-8"),
        (b"path,label\n", "lists no photos"),
    ],
)
def test_a_manifest_that_cannot_be_trusted(content, message, tmp_path):
    (tmp_path / "m.csv").write_bytes(content)
    with pytest.raises(DataError, match=message):
        listing(tmp_path / "m.csv")


def test_bad_rows_are_reported_by_number(photos):
    (photos / "m.csv").write_text("path,label\nLibrary/0.jpg,A\n\nLibrary/1.jpg,\ngone.jpg,B\n")
    with pytest.warns(DataWarning) as caught:
        assert fit(photos / "m.csv").classes_.tolist() == ["A"]
    assert "row 4: took 1 row with an empty label as unlabelled" in str(caught[0].message)
    assert "row 5" in str(caught[1].message)
    assert "gone.jpg: skipped: no such file" in str(caught[1].message)


def test_matrix_files(tmp_path):
    X, y = np.arange(12.0).reshape(4, 3), np.array([1, 1, 2, 2])
    savemat(tmp_path / "a.mat", {"fea": X, "gnd": y[:, None]})
    savemat(tmp_path / "b.mat", {"X": X, "Y": y})
    np.savez(tmp_path / "c.npz", X=X, y=y)
    savemat(tmp_path / "turned.mat", {"fea": X.T, "gnd": y})
    np.savez(tmp_path / "named.npz", X=X, labels=y)
    for name in ("a.mat", "b.mat", "c.npz", "turned.mat", "named.npz"):
        found = read_matrix(tmp_path / name)
        assert (found[0].tolist(), found[1].tolist()) == (X.tolist(), y.tolist())

    np.savez(tmp_path / "short.npz", X=X, y=y[:2])
    np.savez(tmp_path / "pickled.npz", X=X, y=y.astype(object))
    (tmp_path / "new.mat").write_bytes(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM" + bytes(400))
    (tmp_path / "junk.mat").write_bytes(b"junk")
    for name, message in {
        "short.npz": "no matrix has a row or a column for each label",
        "pickled.npz": "plain arrays",
        "new.mat": r"v7\.3",
        "junk.mat": "cannot be read",
    }.items():
        with pytest.raises(DataError, match=message):
            read_matrix(tmp_path / name)
