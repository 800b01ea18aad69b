"""Which folders are labels, and which files are photos."""

import pytest
from PIL import Image

from eigenlens.errors import DataError, DataWarning
from eigenlens.sources.collection import labelled_photos

pytestmark = pytest.mark.filterwarnings("error::eigenlens.errors.DataWarning")
LABELS = "Hall", "Mill", "Tower", "Gate"


def write(root, folders, count=1):
    for folder in folders:
        (root / folder).mkdir(parents=True, exist_ok=True)
        for number in range(count):
            Image.new("L", (2, 2)).save(root / folder / f"{number}.jpg")


def under(parents, children=LABELS):
    return [f"{parent}/{child}" for parent in parents for child in children]


def labels(root):
    return {entry.label for entry in labelled_photos(root)}


@pytest.mark.parametrize(
    "folders",
    [
        [*under(["train"]), "test"],
        [*under(["train"], LABELS[:2]), "test1"],
        [*under(["Training"]), "unsorted"],
        [*under(["seg_train", "seg_test"]), "seg_pred"],
        under(["training_set", "test_set"], LABELS[:2]),
        under(["TrainImages", "valData"]),
        under(["entraînement", "validation"]),
        under(["训练集", "测试集"]),
        ["train", "test"],
    ],
)
def test_splits_are_refused(folders, tmp_path):
    write(tmp_path, folders)
    with pytest.raises(DataError, match=r"holds splits .* one folder for each label"):
        labels(tmp_path)


def test_splits_under_any_name_show_in_their_structure(tmp_path):
    write(tmp_path, under(["opetus", "koe"]))
    with pytest.warns(DataWarning, match="looks like a split"):
        labels(tmp_path)
    write(tmp_path, under(["opetus"]), count=3)
    with pytest.raises(DataError, match="opetus looks like a split"):
        labels(tmp_path)


@pytest.mark.parametrize(
    "folders",
    [
        ["Train Station", "Test Lab"],
        under(["Train Station", "Test Lab"], ["day", "night"]),
        under(["train", "bus", "car"], ["red", "blue"]),
        under(LABELS, ["north", "south", "east", "west", "inside"]),
        ["train", "bus"],
        ["Train 1", "Train 2"],
        ["#1 Court", "@home", "$5 Store", "#recycle centre", "@temple"],
    ],
)
def test_labels_that_look_like_something_else(folders, tmp_path):
    write(tmp_path, folders)
    assert labels(tmp_path) == {folder.partition("/")[0] for folder in folders}


def test_a_systems_folders_are_passed_over_at_any_depth(tmp_path):
    own = "#recycle", "#snapshot", "@eaDir", "@Recycle", "@Recently-Snapshot", "$RECYCLE.BIN"
    write(tmp_path, [*LABELS, *under([".", "Hall"], [*own, "lost+found", "~snapshot", "@tmp"])])
    assert len(labelled_photos(tmp_path)) == len(LABELS)


def test_photos_are_found_by_content(tmp_path):
    write(tmp_path, ["Hall"])
    for name, kind in {"subject01.happy": "GIF", "bare": "JPEG", "a.jpg_large": "PNG"}.items():
        Image.new("L", (2, 2)).save(tmp_path / "Hall" / name, kind)
    (tmp_path / "Hall/README").write_text("BMW parked outside")
    with pytest.warns(DataWarning, match="1 with no suffix"):
        assert len(labelled_photos(tmp_path)) == 4
    Image.new("L", (2, 2)).save(tmp_path / "Hall/raw.NEF", "TIFF")
    with pytest.warns(DataWarning, match="1 .nef"):
        assert len(labelled_photos(tmp_path)) == 4
