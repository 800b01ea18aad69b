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
    dropped: bool = False

    def slowness(self) -> float:
        if not self.patience or self.patience.expired() or self.dropped:
            return 0
        return self.seconds_waited + time.monotonic() - self.waiting_since


class Uploads:
    """An upload takes up only the bytes that have arrived, until its answer is ready."""

    def __init__(self, limits: Limits | None = None) -> None:
        self._limits = limits or Limits()
        self._uploads: list[_Upload] = []
        self.held_bytes = 0

    @asynccontextmanager
    async def receive(self, request: Request) -> AsyncIterator[bytes]:
        if request.headers.get("content-type", "").startswith("multipart/"):
            raise HTTPException(
                415, "send the photo itself as the body, as curl --data-binary does"
            )
        _check_size(int(request.headers.get("content-length", 0)))
        if len(self._uploads) >= self._limits.uploads and not self._drop_slowest():
            raise HTTPException(503, _BUSY)
        self._uploads.append(upload := _Upload())
        try:
            chunks = request.stream()
            while chunk := await self._next_chunk(upload, chunks):
                _check_size(upload.content.tell() + len(chunk))  # a length need not be declared
                self.held_bytes += upload.content.write(chunk)
            yield upload.content.getvalue()
        finally:
            self._uploads.remove(upload)
            self.held_bytes -= upload.content.tell()
            upload.content.close()

    async def _next_chunk(self, upload: _Upload, chunks: AsyncIterator[bytes]) -> bytes:
        limits = self._limits
        # The oldest may always go on, or half-read uploads could wait for each other for ever.
        while self.held_bytes >= limits.held_bytes and upload is not self._uploads[0]:
            self._drop_slowest()
            await asyncio.sleep(0.1)
        seconds = min(limits.silence_seconds, limits.total_seconds - upload.seconds_waited)
        upload.waiting_since = time.monotonic()
        try:
            async with asyncio.timeout(seconds) as upload.patience:
                return await anext(chunks, b"")
        except (TimeoutError, ClientDisconnect):
            if upload.dropped:
                raise HTTPException(503, _BUSY) from None
            raise HTTPException(408, "the upload stalled; send it again") from None
        finally:
            upload.patience, upload.dropped = None, False
            upload.seconds_waited += time.monotonic() - upload.waiting_since

    def _drop_slowest(self) -> bool:
        slowest = max(self._uploads, key=_Upload.slowness)
        if not slowest.patience or slowest.slowness() < self._limits.slow_seconds:
            return False
        slowest.dropped = True
        slowest.patience.reschedule(0)
        return True


def _check_size(size: int) -> None:
    if size > MAX_UPLOAD:
        raise HTTPException(
            413, f"past the limit of {MAX_UPLOAD // 10**6} MB; scale the photo down"
        )
