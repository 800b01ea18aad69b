"""What lies in an archive besides JPEGs: masters, raw files, sidecars and catalogues."""

import csv
import io

import numpy as np
import pytest
from photo_sets import run
from PIL import Image
from PIL.ExifTags import GPS
from PIL.TiffImagePlugin import IFDRational

from eigenlens import Recognizer
from eigenlens.errors import DataWarning, PhotoError
from eigenlens.imaging.photo import read_photo
from eigenlens.imaging.positions import Position, recorded_position
from eigenlens.sources.collection import labelled_photos, listed_photos

PREVIEW = Image.new("RGB", (16, 12), "red")


@pytest.mark.parametrize("listing", [listed_photos, labelled_photos])
def test_all_that_is_passed_over_is_counted_in_one_line(photos, listing):
    quiet = "0.jpg.xmp 0.AAE 1.jpg.json notes.txt Thumbs.db desktop.ini .DS_Store ._0.jpg"
    for name in quiet.split():
        (photos / "Library" / name).write_text("<text/>")
    for name in ("Library/0.pdf", "Station/b.PDF"):
        (photos / name).write_text("%PDF-1.4")
    for name in ("Library/.IMG_1.HEIC.icloud", "Station/0.new-format"):
        (photos / name).write_bytes(bytes(9))
    PREVIEW.save(photos / "Library/0.GPR", "TIFF")
    with pytest.warns(DataWarning) as caught:
        assert len(listing(photos)) == 32
    [line] = [str(each.message) for each in caught]
    assert "5 files whose format is not read (2 .pdf, 1 .gpr, 1 .icloud, 1 .new-format)" in line


@pytest.mark.parametrize(
    ("name", "size", "options"),
    [
        ("a.jp2", (1024, 768), {}),
        ("a.j2k", (1001, 777), {}),
        ("a.jpx", (1024, 768), {"num_resolutions": 2}),
    ],
)
def test_jpeg_2000_is_read(street, tmp_path, name, size, options):
    picture = Image.open(street / "old/Library/0.jpg").resize(size)
    deep = Image.fromarray(np.asarray(picture.convert("L"), np.uint16) * 257)
    for master in (picture, deep):
        master.save(tmp_path / name, **options)
        [entry] = listed_photos(tmp_path)
        ours, expected = (read_photo(p, lambda *_: (64, 48))[0] for p in (entry.photo, master))
        assert np.abs(ours.astype(int) - expected).mean() < 6


def test_raw_and_jpeg_xl_files_are_not_called_damaged(tmp_path):
    PREVIEW.save(tmp_path / "a.NEF", "TIFF")
    PREVIEW.save(dng := io.BytesIO(), "TIFF", tiffinfo={254: 1, 50706: b"\1\4\0\0"})
    for photo in (tmp_path / "a.NEF", dng.getvalue(), b"\xff\x0a" + bytes(40), b"FUJIFILMCCD-RAW "):
        with pytest.raises(PhotoError, match="format is not read"):
            read_photo(photo, lambda *size: size)


def test_a_catalogues_columns_and_the_details_come_back(model, photos):
    with Recognizer.editing(model) as recognizer:
        recognizer.add(None, details={"Library": {"built": "1901", "Note": "its"}})
    (photos / "list.csv").write_text(
        'id;file;label;note;id\n007;Library/0.jpg;old;"a;b";=x\n008;gone.jpg;;;\n'
    )
    done = run("identify", model, photos / "list.csv", "--csv", status=1)
    found, gone = csv.DictReader(io.StringIO(done.stdout))
    further = {"id": "007", "given_label": "old", "note": "a;b", "id_": "'=x", "built": "1901"}
    assert list(found.items())[8:] == [*further.items(), ("label_Note", "its")]
    assert (found["label"], gone["id"], gone["built"]) == ("Library", "008", "")
    assert "warning" not in done.stderr


def test_gps_in_decimal_minutes_and_a_void_fix():
    none, half = IFDRational(0, 0), IFDRational(300, 10)
    gps = {GPS.GPSLatitudeRef: "S", GPS.GPSLatitude: (52, half, none)}
    gps |= {GPS.GPSLongitudeRef: "E", GPS.GPSLongitude: (16, none, none)}
    assert recorded_position(gps) == Position(-52.5, 16)
    assert recorded_position(gps | {GPS.GPSStatus: "V"}) is None
    assert recorded_position(gps | {GPS.GPSLatitude: (none,) * 3}) is None
