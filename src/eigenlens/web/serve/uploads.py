"""Receiving photos into memory, within one budget, so that slow clients hold up nobody else."""

import asyncio
import io
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

MAX_UPLOAD = 50_000_000
_BUSY = "the server is busy with other uploads; send it again"


@dataclass(frozen=True)
class Limits:
    held_bytes: int = 150_000_000
    uploads: int = 256  # each also has a socket's buffer
    silence_seconds: float = 15
    total_seconds: float = 300
    slow_seconds: float = 3  # an upload that has taken this long gives way when room runs out


@dataclass(eq=False)
class _Upload:
    content: io.BytesIO = field(default_factory=io.BytesIO)
    seconds_waited: float = 0  # for the client, and not for room
    waiting_since: float = 0
    patience: asyncio.Timeout | None = None  # set while waiting for the client
    started: float = field(default_factory=time.monotonic)
    complete: bool = False
    dropped: bool = False

    def seconds_taken(self, counting_queue: bool) -> float:
        now = time.monotonic()
        if counting_queue:
            return now - self.started
        return self.seconds_waited + (now - self.waiting_since if self.patience else 0)

    def drop(self) -> None:
        self.dropped = True
        if self.patience and not self.patience.expired():
            self.patience.reschedule(0)


class Uploads:
    """An upload takes up only the bytes that have arrived, until its answer is ready."""

    def __init__(self, limits: Limits | None = None) -> None:
        self._limits = limits or Limits()
        self._uploads: list[_Upload] = []
        self._last_answer = 0.0
        self.held_bytes = 0

    @asynccontextmanager
    async def receive(self, request: Request) -> AsyncIterator[bytes]:
        if request.headers.get("content-type", "").startswith("multipart/"):
            raise HTTPException(
                415, "send the photo itself as the body, as curl --data-binary does"
            )
        _check_size(int(request.headers.get("content-length", 0)))
        if len(self._uploads) >= self._limits.uploads:
            if not (slow := self._slow_uploads()):
                raise HTTPException(503, _BUSY)
            slow[0].drop()
        self._uploads.append(upload := _Upload())
        try:
            chunks = request.stream()
            while chunk := await self._next_chunk(upload, chunks):
                _check_size(upload.content.tell() + len(chunk))  # a length need not be declared
                self.held_bytes += upload.content.write(chunk)
            upload.complete = True
            yield upload.content.getvalue()
        finally:
            if upload.complete:
                self._last_answer = time.monotonic()
            self._uploads.remove(upload)
            self.held_bytes -= upload.content.tell()
            upload.content.close()

    async def _next_chunk(self, upload: _Upload, chunks: AsyncIterator[bytes]) -> bytes:
        limits = self._limits
        await self._wait_for_room(upload)
        seconds = min(limits.silence_seconds, limits.total_seconds - upload.seconds_waited)
        upload.waiting_since = time.monotonic()
        try:
            async with asyncio.timeout(seconds) as upload.patience:
                return await anext(chunks, b"")
        except TimeoutError, ClientDisconnect:
            if upload.dropped:
                raise HTTPException(503, _BUSY) from None
            raise HTTPException(408, "the upload stalled; send it again") from None
        finally:
            upload.patience = None
            upload.seconds_waited += time.monotonic() - upload.waiting_since

    async def _wait_for_room(self, upload: _Upload) -> None:
        while not upload.dropped:
            # The oldest may always go on, or half-read uploads could wait for each other for ever.
            if self.held_bytes < self._limits.held_bytes or upload is self._uploads[0]:
                return
            self._make_room()
            await asyncio.sleep(0.1)
        raise HTTPException(503, _BUSY)

    def _make_room(self) -> None:
        """Cut slow uploads to half the budget, as they would at once refill a smaller gap."""
        held = 0
        for upload in reversed(self._slow_uploads()):
            held += upload.content.tell()
            if held > self._limits.held_bytes / 2:
                upload.drop()

    def _slow_uploads(self) -> list[_Upload]:
        """Slowest first. Time in the queue counts against them only once the queue has stopped."""
        slow_seconds = self._limits.slow_seconds
        answering = any(upload.complete for upload in self._uploads)
        stopped = not answering and time.monotonic() - self._last_answer > slow_seconds
        taken = {
            u: u.seconds_taken(stopped) for u in self._uploads if not (u.complete or u.dropped)
        }
        return sorted((u for u in taken if taken[u] > slow_seconds), key=lambda u: -taken[u])


def _check_size(size: int) -> None:
    if size > MAX_UPLOAD:
        raise HTTPException(
            413, f"past the limit of {MAX_UPLOAD // 10**6} MB; scale the photo down"
        )
