"""Segments go by time, however the film is stored."""

import json

import av
import numpy as np
import pytest
from filming import spans, write_video
from hypothesis import given, settings
from hypothesis import strategies as st
from photo_sets import run
from PIL import Image

from eigenlens import Recognizer
from eigenlens.errors import DataWarning, VideoError


@pytest.fixture(scope="module")
def town(trained):
    return Recognizer.load(trained)


@pytest.fixture(scope="module")
def stills(tour):
    return {"Library": tour[0], None: tour[50], "Station": tour[-1]}


def at_rate(shots, rate):
    ends = np.cumsum([seconds for _, seconds in shots])
    return [shots[np.searchsorted(ends, n / rate + 1e-6)][0] for n in range(round(ends[-1] * rate))]


def steady(suffix, rate, codec="libx264", **settings):
    return lambda path, shots: write_video(
        path.with_suffix(suffix), at_rate(shots, rate), rate, codec, **settings
    )


def held(suffix, late=0):
    """One frame a shot, and one more to end the last."""

    def write(path, shots):
        times = late + np.cumsum([0, *(seconds for _, seconds in shots)])
        times[-1] -= 0.1
        pictures = [picture for picture, _ in (*shots, shots[-1])]
        return write_video(path.with_suffix(suffix), pictures, times=times)

    return write


def gif(path, shots):
    first, *rest = (Image.fromarray(picture) for picture, _ in shots)
    lengths = [round(1000 * seconds) for _, seconds in shots]
    first.save(path.with_suffix(".gif"), save_all=True, append_images=rest, duration=lengths)
    return path.with_suffix(".gif")


def joined(suffix, codec, late=(0, 0)):
    """A camcorder's parts, each with its own clock, as cat joins them."""

    def write(path, shots):
        frames, path, content = at_rate(shots, 25), path.with_suffix(suffix), b""
        for part, start in zip((frames[:30], frames[30:]), late, strict=True):
            times = start + np.arange(len(part)) / 25
            content += write_video(path, part, 25, codec, times=times).read_bytes()
        path.write_bytes(content)
        return path

    return write


def pairs(path, shots):
    return [(number / 7, picture) for number, picture in enumerate(at_rate(shots, 7))]


WAYS = {
    "30 a second": steady(".mp4", 30),
    "3 a second": steady(".mkv", 3),
    "reordered in AVI": steady(".avi", 4, preset="fast"),
    "held": held(".mp4"),
    "held, with a late start": held(".ts", late=700),
    "GIF": gif,
    "joined": joined(".ts", "libx264"),
    "joined, with the clock far back": joined(".ts", "libx264", (3000, 0)),
    "joined, with the clock far ahead": joined(".ts", "libx264", (0, 3000)),
    "joined program streams": joined(".mpg", "mpeg2video"),
    "a camera's": pairs,
}


@pytest.mark.parametrize("way", WAYS)
@settings(max_examples=4)
@given(
    order=st.permutations(["Library", None, "Station"]),
    tenths=st.tuples(*[st.integers(20, 70)] * 3),
)
def test_any_way_of_storing_a_film_gives_its_shots(
    way, town, stills, tmp_path_factory, order, tenths
):
    shots = [(stills[label], n / 10) for label, n in zip(order, tenths, strict=True)]
    found = list(town.identify_video(WAYS[way](tmp_path_factory.mktemp("film") / "a", shots)))
    assert [each.label for each in found] == order
    assert [each.end for each in found] == pytest.approx(np.cumsum(tenths) / 10, abs=0.5)


def test_a_frame_that_is_held_after_a_fade_counts_as_long_as_it_is_shown(town, stills, tmp_path):
    library, station = stills["Library"], stills["Station"]
    fade = [
        (library + share * (station - library.astype(float))).astype(np.uint8)
        for share in np.linspace(0, 1, 9)
    ]
    times = [*np.arange(40) / 10, *(4.05 + np.arange(9) / 25), *(34 + np.arange(40) / 10)]
    path = write_video(tmp_path / "screen.mp4", [library] * 40 + fade + [library] * 40, times=times)
    assert spans(town.identify_video(path)) == [
        (0, 4.4, "Library"),
        (4.4, 34, "Station"),
        (34, 38, "Library"),
    ]


@pytest.mark.parametrize("way", ["reordered in AVI", "joined", "GIF"])
@pytest.mark.parametrize("share", [0.6, 0.99])
def test_a_cut_off_file_that_states_no_duration_says_so(way, share, trained, stills, tmp_path):
    path = WAYS[way](tmp_path / "a", [(picture, 3) for picture in stills.values()])
    whole = path.read_bytes()
    path.write_bytes(whole[: int(share * len(whole))])
    done = run("video", trained, path, "--json", status=1)
    assert json.loads(done.stdout.splitlines()[0])["label"] == "Library"
    assert "cut off" in done.stderr


def test_a_whole_theora_file_of_stills(town, stills, ffmpeg, tmp_path):
    source = steady(".mkv", 10)(tmp_path / "a", [(stills["Library"], 4), (stills["Station"], 4)])
    ffmpeg("-i", source, "-c:v", "libtheora", "-q:v", 8, "-g", 100, tmp_path / "a.ogv")
    with av.open(tmp_path / "a.ogv") as film:
        assert sum(not packet.size for packet in film.demux()) > 10
    first, second = spans(town.identify_video(tmp_path / "a.ogv"))
    assert (first, second[::2]) == ((0, 4, "Library"), (4, "Station"))


def test_colours_that_cannot_be_converted_are_explained(town, tour, tmp_path):
    def in_ycgco(stream):
        stream.codec_context.colorspace = 8

    with pytest.raises(VideoError, match="its colours"):
        list(town.identify_video(write_video(tmp_path / "a.mp4", tour[:5], prepare=in_ycgco)))


@pytest.mark.parametrize("bad", [None, b"\xff\xd8\xff\xe0 broken"])
def test_a_cameras_bad_frames_are_passed_over(bad, town, tour, recwarn):
    frames = [(n / 10, frame if n % 5 else bad) for n, frame in enumerate(tour)]
    found = list(town.identify_video(frames))
    assert [each.label for each in found] == ["Library", None, "Station"]
    assert [each.end for each in found] == pytest.approx([4.3, 8, 12], abs=0.5)
    assert [each.category for each in recwarn] == [DataWarning] * (bad is not None)


@pytest.mark.parametrize("filler", [[], [None] * 600])
def test_a_gap_is_no_sighting(filler, town, stills):
    view = [stills["Library"]] * 8
    frames = [
        *((n / 2, frame) for n, frame in enumerate(view)),
        *enumerate(filler, 4),
        *((604 + n / 2, frame) for n, frame in enumerate(view)),
    ]
    assert spans(town.identify_video(frames)) == [(0, 4, "Library"), (604, 608, "Library")]
