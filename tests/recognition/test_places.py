"""Details of labels, and narrowing by name or by distance."""

import numpy as np
import pytest
from photo_sets import KNOWN, tagged
from PIL import Image

from eigenlens import Recognizer
from eigenlens.errors import DataError, DataWarning, ParameterError
from eigenlens.imaging.photo import photo_position
from eigenlens.imaging.positions import Position
from eigenlens.sources.collection import labelled_photos
from eigenlens.sources.details import read_details

MILL = {"lat": -33.5, "lon": -70.25, "Built": "1820"}
# The library is 1,112 m north of the mill.
PLACES = {"Old Mill": MILL, "Library": {"lat": -33.49, "lon": -70.25}}
AT_THE_MILL = {1: "S", 2: (33, 30, 0), 3: "W", 4: (70, 15, 0)}


@pytest.fixture
def town(trained):
    return Recognizer.load(trained).add(details=PLACES)


def details_of(recognizer):
    return {b.label: b.details for b in recognizer.model.gallery.buildings if b.details}


@pytest.mark.parametrize(
    "text",
    [
        "label,lat,lon,Built\nOld Mill,-33.5,-70.25,1820\n",
        "\ufeffOur town\r\n\r\nLabel;Latitude;LNG;Built;\r\nOld  Mill;-33,5;\u221270,25;1820;\r\n",
        "label\tlat\tlon\tBuilt\nOld Mill\t33.5° S\t70.25W\t1820\n",
    ],
)
def test_details_as_spreadsheets_save_them(tmp_path, text):
    (tmp_path / "d.csv").write_bytes(text.encode())
    assert [row[1:] for row in read_details(tmp_path / "d.csv")] == [("Old Mill", MILL)]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("B,91,0", "lat must be"),
        ("B,1,nan", "lon must be"),
        ("B,1E,2", "lat must be"),
        ("B,1,", "half a position"),
        ("B,52,4,16,9", "more cells"),
        ("A,1,3", "A has other details"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, cause):
    (tmp_path / "d.csv").write_text(f"label,lat,lon\nA,1,2\n{row}\n")
    with pytest.raises(DataError, match=f"row 3: {cause}"):
        read_details(tmp_path / "d.csv")


def test_details_change_without_a_refit(town, street, tmp_path):
    space = town.model.space
    with pytest.warns(DataWarning, match="no label 'Libary'; did you mean 'Library'"):
        town.add(details={"Old Mill": {"Built": "", "floors": 3}, "Libary": {"floors": 1}})
    assert town.model.space is space
    town.save(tmp_path / "model")
    photos = [street / "new/Old Mill/9.jpg", street / "new/Station/9.jpg"]
    mill, station = (a.as_dict() for a in Recognizer.load(tmp_path / "model").identify(photos))
    assert mill["details"] == {"lat": -33.5, "lon": -70.25, "floors": "3"}
    assert station["label"] == "Station"
    assert "details" not in station


def test_details_follow_every_edit(street):
    town = Recognizer("gist").fit(street / "old", details=PLACES)
    town.remove("Station").add(street / "more", details={"Museum": {"open": "daily"}})
    assert details_of(town) == PLACES | {"Museum": {"open": "daily"}}
    town.rename("Old Mill", "Mill").rename("Mill", "Library").remove("Museum")
    assert details_of(town) == {"Library": PLACES["Library"] | {"Built": "1820"}}


def test_narrowing_to_one_building_does_not_make_every_photo_that_building(town, street):
    entries = labelled_photos(street / "new")
    photos = [entry.photo for entry in entries]
    for label in KNOWN:
        found = town.identify(photos, only=label)
        assert [a.label for a in found] == [label if e.label == label else None for e in entries]
        assert {c.label for answer in found for c in answer.candidates} == {label}
    assert town.identify(photos, only=KNOWN) == town.identify(photos)


def test_within_goes_by_the_photo_or_by_at(town, street):
    plain = street / "new/Old Mill/9.jpg"
    photo = tagged(plain, AT_THE_MILL)

    def ask(photo, **narrow_by):
        with pytest.warns(DataWarning, match="left out 2 labels with no position"):
            [answer] = town.identify(photo, **narrow_by)
        return answer.label, [c.label for c in answer.candidates], answer.error

    assert ask(photo, within=1110) == ("Old Mill", ["Old Mill"], None)
    assert ask(photo, within=1114) == ("Old Mill", ["Old Mill", "Library"], None)
    assert ask(photo, within=50, at=(-33.49, -70.25)) == (None, ["Library"], None)
    assert ask(photo, within=50, at=(10, 10)) == (None, [], None)
    assert "no GPS position" in ask(plain, within=50)[2]
    assert "not a picture" in ask(b"bad", within=50, at=(10, 10))[2]
    assert town.identify(photo, within=50, only=["Library"])[0].candidates == ()


def test_positions(street):
    plain = street / "new/Old Mill/9.jpg"
    for kind in ("JPEG", "PNG", "WEBP"):
        assert photo_position(tagged(plain, AT_THE_MILL, kind)) == Position(-33.5, -70.25)
    assert photo_position(tagged(plain, AT_THE_MILL | {2: (0, 0, 0), 4: (0, 0, 0)})) is None
    across_the_date_line = Position(60, 179.99).metres_to(np.array([60]), np.array([-179.99]))
    assert across_the_date_line == pytest.approx([1112], abs=1)


@pytest.mark.parametrize(
    ("narrow_by", "cause"),
    [
        ({"at": (1, 2)}, "at needs within"),
        ({"within": 0}, "above 0"),
        ({"within": 5, "at": (95, 2)}, "lat must be"),
        ({"within": 5, "only": "Station"}, "labels that have a position"),
        ({"only": []}, "must name a label"),
    ],
)
def test_narrowing_that_makes_no_sense(town, narrow_by, cause):
    with pytest.raises(ParameterError, match=cause):
        town.identify([], **narrow_by)


def test_unused_columns_are_mentioned_once(tmp_path):
    (tmp_path / "m.csv").write_text("path,label,Notes,confidence\na.jpg,A,x,1\nb.jpg,B,y,1\n")
    with pytest.warns(DataWarning, match="not used: Notes;") as caught:
        assert len(labelled_photos(tmp_path / "m.csv")) == 2
    assert len(caught) == 1


@pytest.mark.parametrize(
    "start", [b"\0\0\0\x18ftypisom", b"\0\0\0\x14ftypqt  ", b"\x1aE\xdf\xa3", b"RIFF\n\0\0\0AVI "]
)
def test_a_video_is_no_photo(town, start):
    assert town.identify(start + bytes(99))[0].error == "a video, not a photo; use eigenlens video"


def test_an_animated_gif_is_named_by_its_first_frame(town, street, tmp_path):
    with (
        Image.open(street / "new/Old Mill/9.jpg") as first,
        Image.open(street / "new/Station/9.jpg") as second,
    ):
        first.save(tmp_path / "moving.gif", save_all=True, append_images=[second])
        second.save(tmp_path / "still.gif")
    with pytest.warns(DataWarning, match="moving.gif: .*eigenlens video") as caught:
        found = town.identify(tmp_path)
    assert [answer.candidates[0].label for answer in found] == ["Old Mill", "Station"]
    assert len(caught) == 1


def test_a_clip_is_found_by_its_name(town):
    gallery = town.model.gallery
    mill, library = gallery.rows_of("Old Mill", None), gallery.rows_of("Library", None)
    gallery.photos.name[mill[:3]] = "m/a.mp4@0.5s", "m/a.mp4@13.0s", "m/b.mp4@0.5s"
    gallery.photos.name[library[0]] = "l/a.mp4@0.5s"
    assert list(gallery.rows_of(None, "m/a.mp4")) == list(mill[:2])
    assert list(gallery.rows_of(None, "b.mp4")) == [mill[2]]
    assert list(gallery.rows_of("Library", "a.mp4")) == [library[0]]
    with pytest.raises(DataError, match="several clips"):
        gallery.rows_of(None, "a.mp4")


@pytest.mark.parametrize("rest", ["B,text\n", 'B,"closed, this one"\n', 'B,"open too\n', ""])
def test_an_unclosed_quote_names_its_row(tmp_path, rest):
    (tmp_path / "d.csv").write_text(f'label,about\nC,fine\nA,"Built in 1820\n{rest}')
    with pytest.raises(DataError, match="row 3: a quote is never closed"):
        read_details(tmp_path / "d.csv")


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("space", ["", " "])
def test_a_cell_of_several_lines_is_read_whatever_it_mentions(tmp_path, separator, space):
    text = 'See "dome.jpg" , left.\nThen, on the right; dome.jpg\tagain'
    rows = [["label", "about"], ["A", text.replace('"', '""')], ["B", "next"]]
    lines = (separator.join(f'"{cell}"{space}' for cell in row) for row in rows)
    (tmp_path / "d.csv").write_text("\n".join(lines))
    assert [row.columns["about"] for row in read_details(tmp_path / "d.csv")] == [text, "next"]


def test_a_column_is_one_however_it_is_spelt_and_keeps_the_files_order(town):
    def columns(label):
        return list(details_of(town)[label].items())[2:]

    town.add(details={"Old Mill": {"Opening hours": "9 to 5", "link": "a"}})
    town.add(details={"Old Mill": {"built": "1821"}, "Library": {"opening_hours": "never"}})
    assert columns("Old Mill") == [("Built", "1821"), ("Opening hours", "9 to 5"), ("link", "a")]
    assert columns("Library") == [("Opening hours", "never")]
    town.add(details={"Old Mill": {"LINK": "a", "opening_hours": "9 to 5"}})
    assert [name for name, _ in columns("Old Mill")] == ["Built", "link", "Opening hours"]
    with pytest.raises(DataError, match="two columns give a b"):
        town.add(details={"Library": {"a_b": 1, "A b": 2}})
