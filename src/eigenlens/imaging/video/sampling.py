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
_LONGEST_REPEAT = 5  # seconds, so that earlier segments still close while nothing moves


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
    changes, shown, end, failure = _Changes(), None, 0.0, None
    try:
        for start, end, picture in frames:  # noqa: B007
            # A frame is shown until the next one, whatever duration it states.
            if shown and changes.takes(shown.time, start, shown.photo):
                yield TimedFrame(shown.time, shown.photo.pixels())
            shown = TimedFrame(start, picture)
    except VideoError as error:
        failure = error
    if shown:
        if changes.takes(shown.time, end, shown.photo):
            yield TimedFrame(shown.time, shown.photo.pixels())
        yield TimedFrame(end, None)
    if failure:
        raise failure


class _Changes:
    """Follows the picture by tiny thumbnails, whose differences are in grey levels."""

    def __init__(self) -> None:
        from av.video.reformatter import VideoReformatter

        self._scaler = VideoReformatter()
        self._last: Array | None = None
        self._taken = TimedFrame(-math.inf, None)
        self._recent: deque[tuple[float, float]] = deque(maxlen=100)

    def takes(self, start: float, end: float, picture: Picture) -> bool:
        """Whether the next frame is a sample. One that only repeats the last sample is not."""
        tiny = picture.thumbnail(self._scaler)
        is_taken = self._begins_shot(start, tiny) or (
            spans_tick(start, end)
            and (
                start > self._taken.time + _LONGEST_REPEAT or _distance(tiny, self._taken.photo) > 1
            )
        )
        if is_taken:
            self._taken = TimedFrame(start, tiny)
        return is_taken

    def _begins_shot(self, time: float, tiny: Array) -> bool:
        """A cut changes the picture far more than any frame did in the moment before it."""
        last, self._last = self._last, tiny
        if last is None:
            return True
        before = [size for then, size in self._recent if time - then < _SHORTEST_SHOT + _ROUNDING]
        self._recent.append((time, change := _distance(tiny, last)))
        return change > 12 + 2 * max(before, default=0)


def _distance(first: Array, second: Array) -> float:
    return float(np.abs(first - second).mean())
