"""An answer for each frame of a camera as it comes."""

import math
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from eigenlens.imaging.positions import Position
from eigenlens.imaging.video.file import Video
from eigenlens.imaging.video.sampling import SAMPLE_SECONDS
from eigenlens.sources.entry import Label
from eigenlens.tracking.filter import LabelFilter, Step
from eigenlens.tracking.newest import Frame, newest
from eigenlens.tracking.segments import pooled
from eigenlens.tracking.sightings import LONGEST_GAP, Observer, Sighting, own_copy

_RECENT = 2  # seconds over which the confidence is pooled


@dataclass(frozen=True)
class LiveAnswer:
    """What is in view at ``time``, given the frames so far. ``position`` is this frame's alone.

    ``label`` and ``confidence`` are as in a ``Segment``.
    """

    time: float
    label: Label | None
    confidence: float
    position: Position | None

    def as_dict(self) -> dict[str, Any]:
        """The object that ``video --live --json`` prints."""
        return {
            "time": round(self.time, 3),
            "label": self.label,
            "confidence": round(self.confidence, 4),
            "position": self.position and self.position.as_dict(),
        }


def track(observer: Observer, frames: Any) -> Iterator[LiveAnswer]:
    """``frames`` are (seconds, photo) pairs, or a path as in ``Video``."""
    observer.prepare()  # before the stream starts, or its first frames would wait
    source = _decoded(frames) if isinstance(frames, str | os.PathLike) else _given(frames)
    looks = (
        (time, observer.look(time, frame, with_position=True)) for time, frame in newest(source)
    )
    return steadied(((time, seen) for time, seen in looks if seen), observer.least_confidence)


def steadied(
    sightings: Iterable[tuple[float, Sighting]], least_confidence: float
) -> Iterator[LiveAnswer]:
    """How long a frame will last is not yet known, so it weighs the time since the last one."""
    last = math.inf
    for time, sighting in sightings:
        if not 0 <= time - last <= LONGEST_GAP:  # or the camera's clock was set back
            labels, last, named = LabelFilter(least_confidence), time - SAMPLE_SECONDS, None
        if time > last:  # or the filter would fill with steps that never grow old
            labels.update(Step(last, time, sighting))
        label, run = next(groupby(reversed(labels.unsettled()), lambda step: step.label))
        recent = (step for step in run if step.end > time - _RECENT)
        # A name takes the confidence that a photo needs. It then lasts while the filter holds it,
        # and it is the best guess for half the recent time, however doubtful.
        now = pooled(recent, 0.01 if label == named else least_confidence)
        last, named = time, now.label
        yield LiveAnswer(time, named, now.confidence, sighting.position)


def _decoded(path: Any) -> Iterator[Frame]:
    with Video(path, pipes=True, live=True) as video:
        yield from video.every_frame()


def _given(frames: Iterable[Frame | None]) -> Iterator[Frame]:
    for time, photo in filter(None, frames):
        if photo is not None and math.isfinite(time):
            yield float(time), own_copy(photo)
