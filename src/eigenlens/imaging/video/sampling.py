"""Which frames of a film are looked at. The clock decides, so the frame rate does not matter."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from eigenlens.errors import VideoError
from eigenlens.imaging.video.picture import Picture
from eigenlens.numerics.arrays import Array

SAMPLE_SECONDS = 0.5  # between two ticks
_ROUNDING = 0.002  # containers round their timestamps, some to the millisecond
_SHORTEST_SHOT = 0.2  # seconds


class TimedFrame(NamedTuple):
    """It counts until the next one. With no ``photo`` it marks an end: nothing more is seen."""

    time: float  # in seconds
    photo: Any


def spans_tick(start: float, end: float) -> bool:
    """Whether a frame is the one on show at some tick."""
    first, last = (math.ceil((time - _ROUNDING) / SAMPLE_SECONDS) for time in (start, end))
    return first < last


def samples(frames: Iterable[tuple[float, float, Picture]]) -> Iterator[TimedFrame]:
    """The frame on show at each tick, the first of each shot, and then the end.

    ``frames`` come with their start and the end that the file states. If it is cut off,
    ``VideoError`` follows the end of what could be read.
    """
    cuts, shown, is_cut, end, failure = _CutDetector(), None, False, 0.0, None
    try:
        for start, end, picture in frames:  # noqa: B007
            # A frame is shown until the next one, whatever duration it states.
            if shown and (is_cut or spans_tick(shown.time, start)):
                yield TimedFrame(shown.time, shown.photo.pixels())
            is_cut, shown = cuts.begins_shot(start, picture), TimedFrame(start, picture)
    except VideoError as error:
        failure = error
    if shown:
        if is_cut or spans_tick(shown.time, end):
            yield TimedFrame(shown.time, shown.photo.pixels())
        yield TimedFrame(end, None)
    if failure:
        raise failure


class _CutDetector:
    """A cut changes the picture far more than any frame did in the moment before it."""

    def __init__(self) -> None:
        from av.video.reformatter import VideoReformatter

        self._scaler = VideoReformatter()
        self._last: Array | None = None
        self._changes: deque[tuple[float, float]] = deque(maxlen=100)

    def begins_shot(self, time: float, picture: Picture) -> bool:
        last, self._last = self._last, picture.thumbnail(self._scaler)
        if last is None:
            return True
        change = float(np.abs(self._last - last).mean())
        recent = (size for then, size in self._changes if time - then < _SHORTEST_SHOT + _ROUNDING)
        is_cut = change > 12 + 2 * max(recent, default=0)
        self._changes.append((time, change))
        return is_cut
