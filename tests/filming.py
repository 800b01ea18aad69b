"""Synthetic videos."""

from fractions import Fraction

import av
import numpy as np


def write_video(path, frames, rate=10, codec="libx264", pixels="yuv420p", times=None, **settings):
    """``settings`` may hold the container's ``options``, and ``prepare``, given the stream."""
    with av.open(str(path), "w", options=settings.get("options", {})) as film:
        quiet = {"x265-params": "log-level=none"} if codec == "libx265" else {}
        stream = film.add_stream(codec, rate, options={"preset": "ultrafast", **quiet})
        encoder = stream.codec_context
        encoder.height, encoder.width = frames[0].shape[:2]
        encoder.pix_fmt, encoder.time_base = pixels, Fraction(1, 1000)
        settings.get("prepare", lambda _: None)(stream)
        for number, picture in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture))
            frame.pts = round(1000 * (number / rate if times is None else times[number]))
            frame.time_base = Fraction(1, 1000)
            film.mux(stream.encode(frame))
        film.mux(stream.encode())
    return path
