"""The one place where a video is opened and decoded."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from eigenlens.cores import cores
from eigenlens.errors import VideoError, needing_extra
from eigenlens.numerics.arrays import Array

SAMPLE_SECONDS = 0.5
VIDEO_SUFFIXES = {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".3gp", ".mts", ".m2ts", ".mpg"}
# Containers that hold their own pictures. FFmpeg's playlists would open other files and addresses.
_ONLY_ITSELF = {
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,dv,gif,apng,mp3,wav,flac,aac",
    "protocol_whitelist": "none",
}
_LONGEST_SIDE = 960  # enough for a closer look
_SHORTEST_SHOT = 0.2  # seconds


class TimedFrame(NamedTuple):
    time: float  # in seconds
    photo: Any  # None marks the end of the film


def is_due(time: float, last_sampled: float) -> bool:
    return time - last_sampled >= 0.95 * SAMPLE_SECONDS  # timestamps jitter


class Video:
    """A local video file, as a context manager."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        with needing_extra("video", "video"):
            import av
        self.path = path
        if not Path(path).is_file():
            raise VideoError(f"{path}: no such file; give the path of a video on this machine")
        with ExitStack() as stack:
            try:
                file = stack.enter_context(open(path, "rb"))
                self._file: Any = stack.enter_context(
                    av.open(file, "r", container_options=_ONLY_ITSELF)
                )
            except av.FFmpegError, OSError:
                raise VideoError(
                    f"{path}: not a video, or one that was cut off before its index; give an "
                    "MP4, MOV, MKV, WebM or AVI file, and for a photo use identify"
                ) from None
            cover = av.stream.Disposition.attached_pic
            films = [each for each in self._file.streams.video if not each.disposition & cover]
            if not films or films[0].codec_context is None:
                raise VideoError(f"{path}: holds no picture that can be read; give a video")
            self._stream = films[0]
            self._stream.codec_context.thread_type = "AUTO"
            self._stream.codec_context.thread_count = cores()
            self.duration: float = (self._file.duration or 0) / av.time_base  # 0 if not stated
            self._closing = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    def samples(self) -> Iterator[TimedFrame]:
        """Upright RGB frames, two a second and the first after each cut, and then the end.

        If the file is cut off, ``VideoError`` follows the end of what could be read.
        """
        cuts, last, end, failure = _CutDetector(), -np.inf, 0.0, None
        try:
            for time, end, frame in self._frames():  # noqa: B007
                at_cut = cuts.begins_shot(frame) and time - last >= _SHORTEST_SHOT
                if at_cut or is_due(time, last):
                    yield TimedFrame(last := time, self._upright(frame))
        except VideoError as error:
            failure = error
        if last < 0:
            raise failure or VideoError(f"{self.path}: holds no picture that can be read")
        yield TimedFrame(end, None)
        if failure:
            raise failure

    def _frames(self) -> Iterator[tuple[float, float, Any]]:
        """Each frame with its start and end, counted from the start of the file."""
        import av

        origin = (self._file.start_time or 0) / av.time_base
        usual = 1 / float(self._stream.guessed_rate or 25)
        start = end = 0.0
        reached = 0.0  # by any stream, since sound may outlast the picture
        damaged = False
        try:
            for packet in self._file.demux():
                if packet.pts is not None:
                    reached = max(
                        reached, float((packet.pts + (packet.duration or 0)) * packet.time_base)
                    )
                if packet.stream is not self._stream:
                    continue
                try:
                    frames = packet.decode()
                except av.FFmpegError:  # as players do, go on to the next
                    damaged = True
                    continue
                for frame in frames:
                    start = end if frame.time is None else max(start, frame.time - origin)
                    end = start + (
                        float(frame.duration * frame.time_base) if frame.duration else usual
                    )
                    yield start, end, frame
        except av.FFmpegError:
            damaged = True
        if damaged or max(reached, end) < self.duration - max(0.5, 2 * usual):
            raise VideoError(
                f"{self.path}: cut off or damaged; it was read to {end:.1f} s. Copy it again"
            )

    def _upright(self, frame: Any) -> Array:
        width = frame.width * float(self._stream.sample_aspect_ratio or 1)
        scale = min(1, _LONGEST_SIDE / max(width, frame.height))
        size = max(1, round(scale * width)), max(1, round(scale * frame.height))
        pixels = frame.reformat(*size, "rgb24", interpolation="AREA").to_ndarray()
        if matrix := frame.side_data.get("DISPLAYMATRIX"):
            (across, turn_down), (turn_across, down) = np.frombuffer(bytes(matrix), "i4").reshape(
                3, 3
            )[:2, :2]
            if abs(turn_down) > abs(across):
                pixels, across, down = pixels.swapaxes(0, 1), turn_across, turn_down
            pixels = pixels[:: -1 if down < 0 else 1, :: -1 if across < 0 else 1]
        return np.ascontiguousarray(pixels)


class _CutDetector:
    """A cut changes the picture far more than the frame before it did."""

    def __init__(self) -> None:
        from av.video.reformatter import VideoReformatter

        self._scaler, self._change = VideoReformatter(), 0.0
        self._last: Array | None = None

    def begins_shot(self, frame: Any) -> bool:
        tiny = self._scaler.reformat(frame, 32, 18, "gray", interpolation="POINT")
        grey, before = tiny.to_ndarray().astype(np.int16), self._change
        self._change = 0 if self._last is None else float(np.abs(grey - self._last).mean())
        self._last = grey
        return self._change > 12 + 2 * before
