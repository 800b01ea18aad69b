"""Synthetic videos."""

from fractions import Fraction

import av
import numpy as np

from eigenlens.tracking.sightings import Sighting


def write_video(path, frames, rate=10, codec="libx264", pixels="yuv420p", times=None, **settings):
    """``settings`` may hold the ``format``, its ``options``, and ``prepare``, given the stream."""
    with av.open(
        str(path), "w", settings.get("format"), options=settings.get("options", {})
    ) as film:
        options = {"x265-params": "log-level=none"} if codec == "libx265" else {}
        if codec.startswith("libx26"):
            options["preset"] = settings.get("preset", "ultrafast")
        stream = film.add_stream(codec, rate, options=options)
        encoder = stream.codec_context
        encoder.height, encoder.width = frames[0].shape[:2]
        encoder.pix_fmt = pixels
        encoder.time_base = Fraction(1, 1000 if codec != "mpeg2video" else rate)
        settings.get("prepare", lambda _: None)(stream)
        for number, picture in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture))
            frame.pts = round(1000 * (number / rate if times is None else times[number]))
            frame.time_base = Fraction(1, 1000)
            film.mux(stream.encode(frame))
        film.mux(stream.encode())
    return path


def spans(found):
    return [(round(each.start, 1), round(each.end, 1), each.label) for each in found]


def sightings(text, rate=2):
    """A letter is a sure frame of that building, and a dot a frame of nothing known."""
    return [
        (number / rate, Sighting("a", 0.01) if letter == "." else Sighting(letter, 0.99))
        for number, letter in enumerate(text)
    ]
