"""Clips among the training photos."""

import shutil

import cv2
import pytest
from filming import write_video
from photo_sets import refused, run

from eigenlens import Recognizer
from eigenlens.errors import DataError, DataWarning
from eigenlens.sources.clips import MOST_FRAMES
from eigenlens.sources.collection import labelled_photos


def test_a_clip_enrols_a_few_sharp_and_varied_frames_as_one_group(photos, views):
    shutil.rmtree(photos / "Library")
    (photos / "Library").mkdir()
    blurred = cv2.GaussianBlur(views["Library"][0], (0, 0), 6)
    frames = [each for view in views["Library"] for each in (blurred, view, view * 0, view)] * 5
    write_video(photos / "Library/walk.MOV", frames, rate=2)
    write_video(photos / "Station/0.MOV", views["Station"][:1] * 20)  # a Live Photo's
    model = Recognizer("gist").fit(photos)
    stored = model.model.gallery.photos
    names = [name for name in stored.name if name.startswith("Library/")]
    assert 4 <= len(names) <= 8 <= MOST_FRAMES
    assert all(float(name.removeprefix("Library/walk.MOV@")[:-1]) % 1 == 0.5 for name in names)
    assert (model.review_.few_photos, model.model.gallery.sizes["Station"]) == ([("Library", 1)], 8)
    assert model.predict(views["Library"][3]) == "Library"
    assert "Library" not in model.remove(photo="walk.MOV").classes_


def clips_in(folder):
    return {entry.name.partition("@")[0] for entry in labelled_photos(folder) if entry.clip}


@pytest.mark.parametrize(
    ("name", "kind", "codec"),
    [
        ("a.ts", "mpegts", "libx264"),
        ("a.mpeg", "mpeg", "mpeg2video"),
        ("a.vob", "vob", "mpeg2video"),
        ("MOV001.MOD", "vob", "mpeg2video"),
        ("a.wmv", "asf", "wmv2"),
        ("a.flv", "flv", "flv"),
    ],
)
def test_whatever_video_reads_is_a_clip(name, kind, codec, photos, views):
    write_video(photos / "Library" / name, views["Library"] * 4, 25, codec, format=kind)
    assert clips_in(photos) == {f"Library/{name}"}


def test_a_live_photos_clip_is_left_out_and_a_long_one_is_not(photos, views):
    write_video(photos / "Library/0_HEVC.MOV", views["Library"], rate=4)
    for name, rate in (("1.webm", 4), ("2.webm", 1)):  # as a browser records them, with no duration
        write_video(
            photos / "Library" / name, views["Library"], rate, "libvpx", options={"live": "1"}
        )
    assert clips_in(photos) == {"Library/2.webm"}


def test_a_clip_that_gives_nothing_is_named_and_the_rest_are_read(photos, views):
    def in_ycgco(stream):
        stream.codec_context.colorspace = 8

    write_video(photos / "Library/dark.mp4", [views["Library"][0] * 0] * 9)
    write_video(photos / "Library/odd.mp4", views["Library"], prepare=in_ycgco)
    tagged = write_video(photos / "Library/tagged.mkv", views["Library"])
    tagged.write_bytes(tagged.read_bytes().replace(b"Lavf", b"Caf\xe9"))
    with pytest.warns(DataWarning) as caught:
        assert clips_in(photos) == {"Library/tagged.mkv"}
    dark, odd = (str(each.message) for each in caught)
    assert "dark.mp4: every frame of it is blank" in dark
    assert "odd.mp4: its colours" in odd


def test_two_clips_of_one_name_are_told_apart(model, views, tmp_path):
    for card, frames in (("one", views["Library"][:3]), ("two", views["Library"][3:])):
        (tmp_path / card / "Hall").mkdir(parents=True)
        write_video(tmp_path / card / "Hall/00001.mp4", frames, rate=2)
        run("add", model, tmp_path / card)
    message = refused("remove", model, "--photo", "Hall/00001.mp4")
    assert "several clips are named" in message
    town = Recognizer.load(model)
    assert town.model.gallery.sizes["Hall"] == 8
    town.remove(photo=message.partition("give one of ")[2][:12])
    assert town.model.gallery.sizes["Hall"] in (3, 5)
    assert "Hall" not in town.remove(photo="00001.mp4").classes_

    older = Recognizer.load(model)
    older.model.gallery.photos.clip[:] = ""  # as in format 2
    with pytest.raises(DataError, match="several clips are named"):
        older.remove(photo="00001.mp4")
