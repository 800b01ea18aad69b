"""Video as it comes, and its segments."""

import json
import socket
import struct
import subprocess
import sys
import wave
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from filming import sightings, spans, write_video
from photo_sets import refused, run

from eigenlens import Recognizer
from eigenlens.errors import DataError, VideoError
from eigenlens.imaging.video.file import Video
from eigenlens.tracking.segments import segments
from eigenlens.tracking.sightings import Sighting


def pooled(text):
    found = segments([*sightings(text), (len(text) / 2, None)], 0.5)
    return "".join((each.label or ".") * round(2 * (each.end - each.start)) for each in found)


@pytest.mark.parametrize(
    ("frames", "expected"),
    [
        ("aaaabaaa.aaaa", "aaaaaaaaaaaaa"),
        (".....a.....b", "............"),
        ("baaaaaab", "aaaaaaaa"),
        ("aaaaabbbbb........aaaaa", None),
        ("a" * 30 + "b" * 30, None),
        ("a", None),
    ],
)
def test_one_odd_frame_changes_nothing_and_a_cut_is_sharp(frames, expected):
    assert pooled(frames) == (expected or frames)


def test_many_doubtful_frames_do_not_add_up_to_a_sure_segment():
    [found] = segments([*((t, Sighting("a", 0.6)) for t in range(500)), (500, None)], 0.5)
    assert (found.label, found.confidence) == ("a", 0.6)


def test_a_camera_gets_its_segments_as_they_close(trained, tour):
    buffer, sent = np.empty_like(tour[0]), []

    def camera():
        for number, frame in enumerate(tour + tour[-1:] * 200):
            buffer[:] = frame
            sent.append(number)
            yield number / 10, buffer

    found = Recognizer.load(trained).identify_video(camera())
    assert spans([next(found)]) == [(0, 4.5, "Library")]
    assert len(sent) < 150
    assert spans(found) == [(4.5, 8, None), (8, 32, "Station")]
    with pytest.raises(DataError, match="in order"):
        list(Recognizer.load(trained).identify_video([(1, buffer), (0, buffer)]))


def test_every_format_of_output(model, tour, tmp_path):
    run("rename", model, "Station", "<b>A & B</b>")
    words = "video", model, write_video(tmp_path / "tour.mp4", tour)
    lines = [json.loads(line) for line in run(*words, "--json").stdout.splitlines()]
    assert list(lines[0]) == ["start", "end", "label", "confidence"]
    assert [tuple(line.values())[:3] for line in lines] == [
        (0, 4.3, "Library"),
        (4.3, 8, None),
        (8, 12, "<b>A & B</b>"),
    ]
    assert "00:00:04.3  00:00:08.0  (unknown)" in run(*words).stdout
    assert run(*words, "--csv").stdout.splitlines()[2].startswith("4.3,8.0,,")
    for kind, text in (("srt", "\u2039b\u203aA & B"), ("vtt", "&lt;b&gt;A &amp; B")):
        (path := tmp_path / f"tour.{kind}").write_text(run(*words, f"--{kind}").stdout, "utf-8")
        with av.open(str(path)) as subtitles:
            cues = [packet for packet in subtitles.demux() if packet.size]
            assert [float(cue.pts * cue.time_base) for cue in cues] == [0, 8]
            assert bytes(cues[1]).decode().startswith(text)


def first_frame(path):
    with Video(path) as video:
        return next(video.samples()).photo


def assert_alike(found, expected):
    assert found.shape == expected.shape
    assert np.abs(found.astype(int) - expected).mean() < 8


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_phone_that_was_held_any_way(turns, tour, tmp_path):
    stored = [np.rot90(tour[0], -turns)] * 3
    path = tmp_path / "IMG_1.MOV"
    content, unit = write_video(path, stored).read_bytes(), 2**16
    cos, sin = unit * round(np.cos(turns * np.pi / 2)), unit * round(np.sin(turns * np.pi / 2))
    matrix = content.index(b"tkhd") + 44  # the track's display matrix
    turned = struct.pack(">5i", cos, -sin, 0, sin, cos)
    path.write_bytes(content[:matrix] + turned + content[matrix + len(turned) :])
    assert_alike(first_frame(path), tour[0])


def test_ten_bit_hevc_and_pixels_that_are_not_square(tour, tmp_path):
    assert_alike(
        first_frame(write_video(tmp_path / "a.mov", tour[:3], 10, "libx265", "yuv420p10le")),
        tour[0],
    )

    def wide_pixels(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    squeezed = [cv2.resize(tour[0], None, fx=0.5, fy=1, interpolation=cv2.INTER_AREA)] * 3
    assert_alike(
        first_frame(write_video(tmp_path / "b.mp4", squeezed, prepare=wide_pixels)), tour[0]
    )


def test_a_variable_frame_rate_keeps_its_times(trained, tour, tmp_path):
    times = [*np.arange(40) / 10, *np.arange(4, 20, 0.8)]
    path = write_video(tmp_path / "a.mkv", tour[:40] + tour[-20:], times=times)
    [first, second] = spans(Recognizer.load(trained).identify_video(path))
    assert (first, second[::2]) == ((0, 4, "Library"), (4, "Station"))
    assert second[1] > 19


@pytest.mark.parametrize("name", ["cut.mp4", "cut.mkv"])
def test_a_file_that_was_cut_off_gives_what_it_can(name, trained, tour, tmp_path):
    options = {"movflags": "faststart"} if name.endswith("mp4") else {}
    whole = write_video(tmp_path / name, tour, options=options).read_bytes()
    (tmp_path / name).write_bytes(whole[: len(whole) // 2])
    done = run("video", trained, tmp_path / name, "--json", status=1)
    assert json.loads(done.stdout.splitlines()[0])["label"] == "Library"
    assert "cut off" in done.stderr


def test_other_files_are_explained_and_a_playlist_opens_nothing(trained, street, tour, tmp_path):
    with wave.open(str(tmp_path / "talk.wav"), "w") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000))
    assert "no picture" in refused("video", trained, tmp_path / "talk.wav")
    assert "use identify" in refused("video", trained, street / "new/Library/9.jpg")
    write_video(tmp_path / "other.mp4", tour[:3])
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/a.ts"
        (tmp_path / "a.m3u8").write_text(
            f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{address}\n#EXT-X-ENDLIST\n"
        )
        (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
        for given in (tmp_path / "a.m3u8", tmp_path / "list.mp4", address):
            with pytest.raises(VideoError, match=r"not a video|no such file"):
                Video(given)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_wrong_path_shows_before_the_network_is_loaded(trained, monkeypatch):
    recognizer = Recognizer.load(trained)
    monkeypatch.setattr(type(recognizer.model), "prepare", lambda _: pytest.fail("loaded"))
    with pytest.raises(VideoError, match="no such"):
        next(recognizer.identify_video("missing.mp4"))


def test_without_pyav_one_line_says_how_to_get_it(trained):
    code = "import sys; sys.modules['av'] = None; from eigenlens.cli.main import main; main()"
    words = sys.executable, "-c", code, "video", trained, "a.mp4"
    [line] = subprocess.run(words, capture_output=True, text=True).stderr.splitlines()
    assert line.endswith("pip install '.[video]'")
