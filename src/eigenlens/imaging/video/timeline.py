"""From a container's timestamps to the seconds that a player shows."""

import math
from typing import Any

_JITTER = 0.5  # seconds by which a timestamp may lie before the last
# Formats whose files can be joined end to end, each part with its own clock; and how far ahead a
# timestamp may lie before it is taken for another part's. MPEG has no use for long-held frames.
_JOINABLE = {"mpegts": 60, "mpeg": 60, "ogg": math.inf}


class Timeline:
    """Seconds from the start of the file, which never run backwards."""

    def __init__(self, container: Any, stream: Any) -> None:
        self.start = self.end = 0.0  # of the latest frame
        self._time_base, self._usual = stream.time_base, 1 / float(stream.guessed_rate or 25)
        self._longest_hold = _JOINABLE.get(container.format.name)
        # AVI stores only the order of decoding, and FFmpeg's guess at the rest is out of order.
        self._stamp = "dts" if container.format.name == "avi" else "pts"
        stated = self._stamp == "pts" and container.start_time is not None
        self._origin: float | None = container.start_time / 1e6 if stated else None
        self._reached = 0.0

    def span(self, frame: Any) -> tuple[float, float]:
        """The next frame's start, and the end that it states."""
        if (stamp := getattr(frame, self._stamp)) is None:
            self.start = self.end
        else:
            seconds = float(stamp * self._time_base)
            if self._origin is None or self._begins_part(seconds - self._origin):
                self._origin = seconds - self.end
            self.start = max(self.start, seconds - self._origin)
        self.end = self.start + (
            float(frame.duration * self._time_base) if frame.duration else self._usual
        )
        return self.start, self.end

    def note(self, packet: Any) -> None:
        """Of any stream, since sound may outlast the picture."""
        if packet.pts is not None:
            ends = float((packet.pts + (packet.duration or 0)) * packet.time_base)
            self._reached = max(self._reached, ends)

    def reaches(self, duration: float) -> bool:
        return max(self._reached, self.end) >= duration - max(0.5, 2 * self._usual)

    def _begins_part(self, time: float) -> bool:
        if self._longest_hold is None:
            return False
        return not self.start - _JITTER <= time <= self.end + self._longest_hold
