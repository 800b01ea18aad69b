"""Skipping to the newest frame, so that answers never fall behind a camera."""

import math
from collections.abc import Iterable, Iterator
from threading import TIMEOUT_MAX, Condition, Thread
from time import monotonic
from typing import Any

type Frame = tuple[float, Any]

# A recording is played this much faster than life at least, which also drains what a pipe has
# gathered while the model loaded.
_CATCHING_UP = 1.25


def newest(frames: Iterable[Frame]) -> Iterator[Frame]:
    """``frames`` are read on another thread, where each replaces the last if that is still waiting.

    A frame that comes before its time, as a recording's do, waits for that time first. So a
    recording loses frames only where a camera would.
    """
    mailbox = _Mailbox()
    Thread(target=mailbox.fill, args=[frames], daemon=True).start()
    try:
        while frame := mailbox.take():
            yield frame
    finally:
        mailbox.close()


class _Mailbox:
    def __init__(self) -> None:
        self._changed, self._closed = Condition(), False
        self._frame: Frame | None = None
        self._failure: BaseException | None = None

    def fill(self, frames: Iterable[Frame]) -> None:
        due, last = math.inf, math.inf  # the first frame finds the box empty
        try:
            for time, photo in frames:
                due += max(time - last, 0) / _CATCHING_UP
                with self._changed:
                    early = min(due - monotonic(), TIMEOUT_MAX)
                    self._changed.wait_for(lambda: self._closed or not self._frame, early)
                    if self._closed:
                        return
                    self._frame, last, due = (time, photo), time, min(due, monotonic())
                    self._changed.notify_all()
        except BaseException as error:  # it is the taker's to handle
            self._failure = error
        finally:
            self.close()

    def take(self) -> Frame | None:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or self._frame)
            frame, self._frame = self._frame, None
            self._changed.notify_all()
        if not frame and self._failure:
            raise self._failure
        return frame

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
