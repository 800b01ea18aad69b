"""A video in a file or a pipe, as frames with their times."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from eigenlens.cores import cores
from eigenlens.errors import VideoError, needing_extra
from eigenlens.imaging.video.picture import Picture
from eigenlens.imaging.video.sampling import TimedFrame, samples
from eigenlens.imaging.video.timeline import Timeline

STANDARD_INPUT = "-"
# Containers that hold their own pictures, by FFmpeg's names, with their files' suffixes. Its
# playlists would open other files and addresses.
_CONTAINERS = {
    "mov": ".mp4 .m4v .mov .qt .f4v .3gp .3g2",
    "matroska": ".mkv .webm",
    "avi": ".avi .divx",
    "mpegts": ".ts .mts .m2ts .m2t .tod",
    "mpeg": ".mpg .mpeg .mpe .vob .vro .mod",
    "asf": ".wmv .asf",
    "flv": ".flv",
    "ogg": ".ogv .ogg .ogm",
    "mxf": ".mxf",
    "dv": ".dv",
    "nut": ".nut",
    "yuv4mpegpipe": ".y4m",
    "gif,apng": "",  # in a folder, these are photos
    "mp3,wav,flac,aac": "",  # so that the message can say that they hold no picture
}
VIDEO_SUFFIXES = set(" ".join(_CONTAINERS.values()).split())
_WITHOUT_TIMES = "jpeg_pipe", "mjpeg", "mpjpeg", "h264", "hevc"  # as cameras write them
# FFmpeg would otherwise study the first five seconds before it gave a frame.
_AT_ONCE = {
    "analyzeduration": "1",
    "fpsprobesize": "0",
    "probesize": "32",
    "formatprobesize": "8192",
}
_TS_PACKET_BYTES = 188, 192, 204


class Video:
    """A local file, as a context manager. With ``pipes``, also a named pipe or standard input."""

    def __init__(
        self, path: str | os.PathLike[str], pipes: bool = False, live: bool = False
    ) -> None:
        with needing_extra("video", "video"):
            import av
        is_input = pipes and os.fspath(path) == STANDARD_INPUT
        self.name = "standard input" if is_input else os.fspath(path)
        if is_input and sys.stdin.isatty():
            raise VideoError("standard input is the terminal; pipe a video into it")
        if not (is_input or Path(path).is_file() or (pipes and Path(path).is_fifo())):
            raise VideoError(f"{path}: no such file; give the path of a video on this machine")
        with ExitStack() as stack:
            source = sys.stdin.fileno() if is_input else path
            try:  # unbuffered, so that a pipe's frame never waits for the next to fill a buffer
                self._bytes = stack.enter_context(open(source, "rb", 0, closefd=not is_input))
            except OSError as error:
                raise VideoError(f"{self.name}: {error.strerror}") from None
            self._file = stack.enter_context(self._container(live))
            cover = av.stream.Disposition.attached_pic
            films = [each for each in self._file.streams.video if not each.disposition & cover]
            if not films or films[0].codec_context is None:
                raise VideoError(f"{self.name}: holds no picture that can be read; give a video")
            self._stream, self._format = films[0], self._file.format.name
            # Threads that each take a whole frame hold that many frames back.
            self._stream.codec_context.thread_type = "SLICE" if live else "AUTO"
            self._stream.codec_context.thread_count = cores()
            self.duration = self._stated_duration() if self._bytes.seekable() else 0.0
            self._closing = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    def samples(self) -> Iterator[TimedFrame]:
        return samples(self._frames())

    def every_frame(self) -> Iterator[tuple[float, Picture]]:
        """Each as soon as it is decoded. In a stream without times, it is timed as it arrives."""
        began = time.monotonic()
        for start, _, picture in self._frames(whole=False):
            yield time.monotonic() - began if self._format in _WITHOUT_TIMES else start, picture

    def _container(self, live: bool) -> Any:
        import av

        options = {
            "format_whitelist": ",".join([*_CONTAINERS, *(_WITHOUT_TIMES if live else ())]),
            "protocol_whitelist": "none",
            "correct_ts_overflow": "0",  # it takes a clock that starts again for one a day ahead
        }
        cause = (
            "not a video, or one that was cut off before its index; give an MP4, MOV, MKV, WebM "
            "or AVI file, and for a photo use identify"
        )
        if not self._bytes.seekable():
            options |= _AT_ONCE
            cause = "not a stream of video; have ffmpeg write one with -f yuv4mpegpipe"
        try:
            return av.open(self._bytes, "r", container_options=options)
        except av.FFmpegError, OSError:
            raise VideoError(f"{self.name}: {cause}") from None

    def _frames(self, whole: bool = True) -> Iterator[tuple[float, float, Picture]]:
        """Each with its start and end. With ``whole``, damage is an error once all are out."""
        import av

        timeline, picture, damaged = Timeline(self._file, self._stream), None, False
        broken_at, repeat = -1.0, None
        try:
            for packet in self._file.demux():
                timeline.note(packet)
                if packet.stream is not self._stream:
                    continue
                if not packet.size and packet.pts is not None:  # Theora's "the same again"
                    repeat = packet
                    continue
                repeat = None if packet.size else repeat
                try:
                    frames = packet.decode()
                except av.FFmpegError:  # as players do, go on to the next
                    damaged = True
                    continue
                for frame in frames:
                    aspect = float(self._stream.sample_aspect_ratio or 1)
                    picture = Picture(frame, aspect, self.name)
                    yield *timeline.span(frame), picture
                if packet.is_corrupt or any(frame.is_corrupt for frame in frames):
                    broken_at = timeline.end
        except av.FFmpegError:  # not one frame, but the container, which cannot be read past this
            damaged = whole = True
        if not picture:
            raise VideoError(f"{self.name}: holds no picture that can be read")
        if repeat is not None:
            yield *timeline.span(repeat), picture
        ends_early = not timeline.reaches(self.duration) or broken_at > timeline.end - 0.5
        if whole and (damaged or ends_early or self._lacks_its_ending()):
            raise VideoError(
                f"{self.name}: cut off or damaged; it was read to {timeline.end:.1f} s. "
                "Copy it again"
            )

    def _stated_duration(self) -> float:
        """0 if it states none."""
        if self._format == "avi":  # FFmpeg shortens a cut-off one's to fit
            unknown = self._stream.frames >= 2**30  # it was written to a pipe
            return 0.0 if unknown else float(self._stream.frames * self._stream.time_base)
        return (self._file.duration or 0) / 1e6

    def _lacks_its_ending(self) -> bool:
        """For formats whose length in seconds does not show it."""
        if not self._bytes.seekable():
            return False
        size = self._bytes.seek(0, os.SEEK_END)
        if self._format == "gif":
            self._bytes.seek(max(0, size - 64))
            return b"\0;" not in self._bytes.read()
        if self._format == "avi":
            self._bytes.seek(4)
            return size < int.from_bytes(self._bytes.read(4), "little") < 2**32 - 1
        return self._format == "mpegts" and all(size % each for each in _TS_PACKET_BYTES)
