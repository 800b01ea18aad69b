"""Naming the frames of a video, or of a camera."""

import math
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from PIL import Image

from eigenlens.cores import cores
from eigenlens.errors import DataError, VideoError
from eigenlens.features.describe import describables
from eigenlens.imaging.video import SAMPLE_SECONDS, TimedFrame, Video, is_due
from eigenlens.recognition.model import Model
from eigenlens.tracking.segments import FramePrediction, Segment, segments

Progress = Callable[[int, int], None]


def identify_video(model: Model, video: Any, progress: Progress | None = None) -> Iterator[Segment]:
    """``video`` is a path or (seconds, photo) pairs; ``progress`` gets a file's seconds."""
    failures: list[VideoError] = []
    is_file = isinstance(video, str | os.PathLike)
    frames = _read(video, progress, failures) if is_file else _sampled(video)
    yield from segments(predictions(model, frames), model.calibration.least_confidence)
    if failures:
        raise failures[0]


def predictions(model: Model, frames: Iterable[TimedFrame]) -> Iterator[FramePrediction]:
    def predict(frame: TimedFrame) -> FramePrediction:
        if frame.photo is None:
            return FramePrediction(frame.time)
        [photo] = describables(model.features, [frame.photo])
        match = model.best_match(photo)
        label = model.gallery.labels[match.building]
        return FramePrediction(frame.time, label, match.confidence, match.decision)

    _ = model.matcher  # built once, before the threads need it
    with ThreadPoolExecutor(cores()) as pool:
        yield from pool.map(predict, frames, buffersize=cores())


def _read(path: Any, progress: Progress | None, failures: list[VideoError]) -> Iterator[TimedFrame]:
    """A failure waits in ``failures``, until the segments before it are out."""
    with Video(path) as video:
        try:
            for frame in video.samples():
                if progress:
                    progress(int(frame.time), math.floor(max(video.duration, frame.time)) + 1)
                yield frame
        except VideoError as error:
            failures.append(error)


def _sampled(frames: Iterable[tuple[float, Any]]) -> Iterator[TimedFrame]:
    sampled = latest = -math.inf
    step = SAMPLE_SECONDS
    for time, photo in frames:
        if not (math.isfinite(time) and time >= latest):
            raise DataError(f"a frame at {time} s follows one at {latest} s; give them in order")
        step, latest = time - latest if sampled > -math.inf else step, float(time)
        if is_due(time, sampled):
            # A camera may write its next frame into the same memory.
            own = photo.copy() if isinstance(photo, np.ndarray | Image.Image) else photo
            yield TimedFrame(sampled := latest, own)
    if sampled > -math.inf:
        yield TimedFrame(latest + step, None)
