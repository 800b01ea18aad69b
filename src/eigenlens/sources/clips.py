"""A clip among the training photos, as a few sharp and varied frames."""

import io
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from eigenlens import constants
from eigenlens.errors import SetupError, VideoError, warn
from eigenlens.imaging.formats import suffix_of
from eigenlens.imaging.photo import photo_digest
from eigenlens.imaging.video.file import VIDEO_SUFFIXES, Video
from eigenlens.imaging.video.sampling import TimedFrame
from eigenlens.numerics.arrays import Array
from eigenlens.sources.entry import FRAME_MARK, Entry

MOST_FRAMES = 20
_LIVE_PHOTO_SECONDS = 4


class _Frame(NamedTuple):
    sharpness: float
    time: float
    pixels: Array


def is_clip(path: Path | str | None) -> bool:
    return path is not None and suffix_of(path) in VIDEO_SUFFIXES


def live_photo_clips(paths: Sequence[str]) -> set[str]:
    """The clips that lie beside a photo of the same name, as a Live Photo's does."""
    clips = set(filter(is_clip, paths))
    stills = {_stem(path) for path in paths if path not in clips}
    return {clip for clip in clips if _stem(clip) in stills}


def _stem(path: str) -> str:
    """iCloud's downloads name a Live Photo's clip IMG_1_HEVC.MOV."""
    return os.path.splitext(path)[0].removesuffix("_HEVC")


def with_clips_as_frames(entries: Sequence[Entry]) -> list[Entry]:
    live = live_photo_clips([os.path.abspath(entry.path) for entry in entries if entry.path])
    expanded: list[Entry] = []
    for entry in entries:
        if entry.path is None or not is_clip(entry.path):
            expanded.append(entry)
            continue
        beside_photo = os.path.abspath(entry.path) in live
        try:
            if not (beside_photo and _is_short(entry.path)):
                expanded += frame_entries(entry, entry.path)
        except VideoError as error:
            warn(f"skipped {error}")
        except SetupError as error:
            if not beside_photo:
                warn(f"{entry}: skipped: {error}")
    return expanded


def _is_short(path: str) -> bool:
    with Video(path) as video:
        if video.duration:
            return video.duration <= _LIVE_PHOTO_SECONDS
        return all(time <= _LIVE_PHOTO_SECONDS for time, _ in video.samples())


def frame_entries(clip: Entry, path: str) -> Iterator[Entry]:
    with Video(path) as video:
        frames = _varied(_sharpest_of_each_stretch(_until_damage(video)))
    if not frames:
        raise VideoError(f"{path}: every frame of it is blank or blurred; film it again")
    name, digest = clip.stored_name(""), photo_digest(path)
    for frame in frames:
        Image.fromarray(frame.pixels).save(content := io.BytesIO(), "JPEG", quality=95)
        time = f"{FRAME_MARK}{frame.time:.1f}s"
        yield replace(
            clip,
            photo=content.getvalue(),
            name=name + time,
            group=clip.group or name,
            origin=f"{path}{time}",
            clip=digest,
        )


def _until_damage(video: Video) -> Iterator[TimedFrame]:
    """Damage is only a warning, once there are frames to use."""
    has_ended = False
    try:
        for frame in video.samples():
            if not (has_ended := frame.photo is None):
                yield frame
    except VideoError as error:
        if not has_ended:
            raise
        warn(str(error))


def _sharpest_of_each_stretch(frames: Iterable[TimedFrame]) -> list[_Frame]:
    """Stretches grow as the clip goes on, so its length need not be known."""
    seconds = 0.45
    best: dict[int, _Frame] = {}

    def offer(frame: _Frame) -> None:
        stretch = int(frame.time / seconds)
        if stretch not in best or frame.sharpness > best[stretch].sharpness:
            best[stretch] = frame

    for time, pixels in frames:
        edges = cv2.Laplacian(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.CV_32F)
        offer(_Frame(float(edges.var()), time, pixels))
        while len(best) > MOST_FRAMES:
            seconds, kept, best = 1.25 * seconds, list(best.values()), {}
            for frame in kept:
                offer(frame)
    return list(best.values())


def _varied(frames: list[_Frame]) -> list[_Frame]:
    """Without blank or blurred frames, and those that repeat a sharper one."""
    kept: list[_Frame] = []
    thumbnails: list[Array] = []
    usual = np.median([frame.sharpness for frame in frames] or [0])
    for frame in sorted(frames, key=lambda frame: -frame.sharpness):
        tiny = cv2.resize(frame.pixels, (16, 16), interpolation=cv2.INTER_AREA).astype(np.int16)
        new = all(
            np.abs(tiny - other).mean() >= constants.CLIP_LEAST_CHANGE for other in thumbnails
        )
        if new and frame.sharpness > max(1, usual / 4):
            kept.append(frame)
            thumbnails.append(tiny)
    return sorted(kept, key=lambda frame: frame.time)
