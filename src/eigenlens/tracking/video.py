"""The segments of a video, or of a camera's frames."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import Any

from eigenlens.cores import cores
from eigenlens.errors import DataError, VideoError
from eigenlens.imaging.video.file import Video
from eigenlens.imaging.video.sampling import SAMPLE_SECONDS, spans_tick
from eigenlens.tracking.segments import Segment, segments
from eigenlens.tracking.sightings import LONGEST_GAP, Observer, Sighting, own_copy

type Progress = Callable[[int, int], None]
# A time, and frames of that moment, of which the first readable one counts. None marks an end.
type _Sample = tuple[float, list[Any] | None]
type _Seen = tuple[float, Sighting | None]

_SPARE_FRAMES = 2


def identify_video(
    observer: Observer, video: Any, progress: Progress | None = None
) -> Iterator[Segment]:
    """``video`` is a path or (seconds, photo) pairs; ``progress`` gets a file's seconds."""
    failures: list[VideoError] = []
    if isinstance(video, str | os.PathLike):
        sightings = _looked_at(observer, _read(video, progress, failures))
    else:
        sightings = _broken_at_gaps(_looked_at(observer, _sampled(video)))
    yield from segments(sightings, observer.least_confidence)
    if failures:
        raise failures[0]


def _looked_at(observer: Observer, samples: Iterator[_Sample]) -> Iterator[_Seen]:
    def look(sample: _Sample) -> _Seen | None:
        time, frames = sample
        if frames is None:
            return time, None
        return next(((time, seen) for each in frames if (seen := observer.look(time, each))), None)

    first = [*islice(samples, 1)]  # a wrong path shows before the network is fetched
    observer.prepare()
    with ThreadPoolExecutor(cores()) as pool:
        yield from filter(None, pool.map(look, chain(first, samples), buffersize=cores()))


def _read(path: Any, progress: Progress | None, failures: list[VideoError]) -> Iterator[_Sample]:
    """A failure waits in ``failures``, until the segments before it are out."""
    with Video(path, pipes=True) as video:
        try:
            for time, photo in video.samples():
                if progress:
                    progress(int(time), math.floor(max(video.duration, time)) + 1)
                yield time, None if photo is None else [photo]
        except VideoError as error:
            failures.append(error)


def _sampled(frames: Iterable[tuple[float, Any] | None]) -> Iterator[_Sample]:
    """The first frame, and the one on show at each tick, with those just before it as spares."""
    recent: deque[Any] = deque(maxlen=1 + _SPARE_FRAMES)
    shown = latest = -math.inf
    step, is_first = SAMPLE_SECONDS, True
    for time, photo in filter(None, frames):
        if not (math.isfinite(time) and time >= latest):
            raise DataError(f"a frame at {time} s follows one at {latest} s; give them in order")
        latest = time
        if photo is None:
            continue
        if recent:
            is_gap = time - shown > LONGEST_GAP
            step = step if is_gap else time - shown
            if is_first or spans_tick(shown, time):
                yield shown, list(recent)
                recent.clear()
            is_first = is_gap
        recent.appendleft(own_copy(photo))
        shown = float(time)
    if recent:
        if is_first or spans_tick(shown, shown + step):
            yield shown, list(recent)
        yield shown + (step or SAMPLE_SECONDS), None


def _broken_at_gaps(sightings: Iterable[_Seen]) -> Iterator[_Seen]:
    """A file says how long a frame is held, but a camera that falls silent has seen nothing."""
    last = math.inf
    for time, sighting in sightings:
        if time - last > LONGEST_GAP:
            yield last + SAMPLE_SECONDS, None
        yield (last := time), sighting
