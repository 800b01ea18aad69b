"""XMP sidecars, with ExifTool as their reader and as their other writer."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from photo_sets import run

from eigenlens.archive.sidecars import keywords_for, write_keywords
from eigenlens.errors import DataError
from eigenlens.imaging.box import WHOLE
from eigenlens.recognition.answers import Detection, Identification

RDF = 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"'
DARKTABLE = f"""<?xml version="1.0" encoding="UTF-8"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF {RDF}>
<!-- a note -->
<rdf:Description rdf:about="uuid:1" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="4"
  xmlns:darktable="http://darktable.sf.net/" darktable:note="two&#xA;lines, żółw">
<darktable:history><rdf:Seq><rdf:li darktable:operation="exposure"/></rdf:Seq></darktable:history>
</rdf:Description></rdf:RDF></x:xmpmeta>"""


@pytest.fixture
def photo(photos):
    return str(photos / "Library/0.jpg")


@pytest.fixture
def tags(exiftool, photo):
    def read_or_write(*words, file=f"{photo}.xmp"):
        options = ["-overwrite_original", *words] if words else ["-json", "-xmp:all", "-warning"]
        said = subprocess.run([exiftool, "-q", *options, file], capture_output=True, check=True)
        return None if words else json.loads(said.stdout)[0]

    return read_or_write


def test_only_our_own_keywords_are_replaced(photo, tags):
    tags("-subject=Hall", "-subject=holiday", "-tagslist=Trips/holiday", "-description=Mine")
    before = tags()
    write_keywords(photo, ["Hall", "Mill"])
    assert tags()["Subject"] == ["Hall", "holiday", "Mill"]
    assert tags()["TagsList"] == ["Trips/holiday", "eigenlens/Hall", "eigenlens/Mill"]
    tags("-rating=3")  # another program rewrites the file
    write_keywords(photo, ["Zoo"])
    assert tags()["HierarchicalSubject"] == ["Hall", "holiday", "eigenlens|Zoo"]
    write_keywords(photo, [])
    assert tags().items() >= before.items()


def test_a_word_that_the_user_has_adopted_stays(photo, tags):
    write_keywords(photo, ["Mill"])
    tags("-hierarchicalsubject+=Places|Mill")
    write_keywords(photo, ["Zoo"])
    assert tags()["Subject"] == ["Mill", "Zoo"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_all_else_is_kept_and_a_second_run_changes_nothing(photo, tags, encoding):
    (sidecar := Path(f"{photo}.xmp")).write_text(DARKTABLE, "utf-8")
    before = tags()
    sidecar.write_text(DARKTABLE.replace("UTF-8", encoding[:6].rstrip("-")), encoding)
    write_keywords(photo, ["<b>A|B & C/D</b>"])
    assert tags().items() >= before.items()
    assert "Warning" not in tags()
    assert tags()["Subject"] == "<b>A|B & C/D</b>"
    assert re.findall("[|/]", tags()["HierarchicalSubject"]) == ["|"]
    written = sidecar.read_bytes(), sidecar.stat()
    assert b"<!-- a note -->" in written[0]
    write_keywords(photo, ["<b>A|B & C/D</b>"])
    assert (sidecar.read_bytes(), sidecar.stat().st_ino) == (written[0], written[1].st_ino)


@pytest.mark.parametrize(
    "content",
    [
        "",
        DARKTABLE[:-9],
        "<html/>",
        DARKTABLE.replace("?>", '?><!DOCTYPE x [<!ENTITY e "text">]>'),
        DARKTABLE.replace("xmp:Rating", 'xmlns:dc="http://purl.org/dc/elements/1.1/" dc:subject'),
    ],
)
def test_a_sidecar_that_is_not_understood_is_left_alone(photo, content):
    (sidecar := Path(f"{photo}.xmp")).write_text(content, "utf-8")
    with pytest.raises(DataError, match=r"0\.jpg\.xmp: left alone"):
        write_keywords(photo, ["Mill"])
    assert sidecar.read_text("utf-8") == content


def test_doubt_is_in_the_keyword_and_an_unknown_photo_gets_no_sidecar(photo):
    both = Detection("Mill", 0.95, WHOLE), Detection(7, 0.89, WHOLE)
    assert keywords_for(Identification(label="Mill", buildings=both)) == ["Mill", "7 (unsure)"]
    write_keywords(photo, keywords_for(Identification(confidence=0.2)))
    assert not Path(f"{photo}.xmp").exists()


def test_the_command_and_the_manuals_line_that_embeds(trained, photos, photo, tags, exiftool):
    tags("-xmp:subject=mine", file=photo)
    files = {file: file.read_bytes() for file in photos.rglob("*.jpg")}
    (photos / "Station/0.jpg.xmp").write_text("<broken")
    done = run("identify", trained, photos, "--xmp", "--json", status=1)
    assert "Station/0.jpg.xmp: left alone" in done.stderr
    assert len(done.stdout.splitlines()) == len(list(photos.rglob("*.xmp"))) == 32
    assert {file: file.read_bytes() for file in files} == files
    assert (keyword := tags()["Subject"]).startswith("Library")
    manual = (Path(__file__).parents[2] / "docs/start-with-an-archive.md").read_text("utf-8")
    _, *words, _ = shlex.split(re.search("^exiftool .*", manual, re.MULTILINE)[0])
    for _ in range(2):
        subprocess.run([exiftool, *words, photos / "Library"], check=True, capture_output=True)
        assert tags(file=photo)["Subject"] == ["mine", keyword]
