"""The routes. Nothing here writes a file or changes the model."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect

from eigenlens import __version__
from eigenlens.errors import PhotoError
from eigenlens.features.describe import Subject, cores
from eigenlens.recognition.model import Model
from eigenlens.web.guard import Guard
from eigenlens.web.schemas import Answer, Health, Refusal
from eigenlens.web.thumbnails import Thumbnails

MAX_UPLOAD = 50_000_000
_SILENCE_SECONDS = 15
_UPLOAD_SECONDS = 300
_PAGE = {"/": "page.html", "/page.css": "page.css", "/page.js": "page.js"}
_MEDIA = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_PHOTO_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}


class _Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        return json.dumps(content).encode()  # escapes names that are not valid Unicode


def create_app(
    model: Model, photos: Path | None = None, hosts: Collection[str] | None = ("localhost",)
) -> FastAPI:
    """``photos`` is the folder of training photos; ``hosts=None`` accepts any Host name."""
    model.features.prepare()
    _ = model.index  # built before any request
    thumbnails = Thumbnails(model.gallery, photos) if photos else None
    pool = ThreadPoolExecutor(cores())
    # Uploads past these wait unread, so memory does not grow with the number of clients.
    slots = asyncio.Semaphore(2 * cores() + 4)
    # FastAPI's own documentation pages would load scripts from another host.
    app = FastAPI(title="eigenlens", version=__version__, docs_url=None, redoc_url=None)
    app.add_middleware(Guard, hosts=hosts)
    for route, name in _PAGE.items():
        app.add_api_route(route, _file_route(name), include_in_schema=False)

    def name_photo(content: bytes, name: str, top: int) -> dict[str, Any]:
        return replace(model.answer(Subject(model.features, content), top), photo=name).as_dict()

    @app.post(
        "/api/identify",
        response_model=Answer,
        responses={status: {"model": Refusal} for status in (400, 408, 413, 415, 422)},
        openapi_extra=_PHOTO_BODY,
    )
    async def identify(
        request: Request, name: str = "upload", top: Annotated[int, Query(ge=1, le=100)] = 3
    ) -> Response:
        """Name the photo in the request body. ``name`` comes back as ``photo``."""
        try:
            _check_headers(request)
            async with slots:
                content = await _read_upload(request)
                return _Json(await asyncio.wrap_future(pool.submit(name_photo, content, name, top)))
        except PhotoError as error:
            return _Json({"photo": name, "error": str(error)}, 400)
        except HTTPException as error:
            return _Json({"photo": name, "error": error.detail}, error.status_code)

    @app.get(
        "/api/thumbnail", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}}
    )
    async def thumbnail(photo: str, label: str | None = None) -> Response:
        """A small copy of a candidate's ``nearest_photo``, where the server has the folder."""
        jpeg = None
        if thumbnails:
            jpeg = await asyncio.wrap_future(pool.submit(thumbnails.jpeg, label, photo))
        if not jpeg:
            return _Json({"error": "no such photo"}, 404)
        return Response(jpeg, media_type="image/jpeg")

    @app.get("/api/health")
    @app.get("/health", include_in_schema=False)
    async def health() -> Health:
        return Health(
            status="ok",
            labels=len(model.gallery.buildings),
            photos=sum(model.gallery.sizes.values()),
            features=model.features.name,
            thumbnails=thumbnails is not None,
            max_upload_bytes=MAX_UPLOAD,
        )

    @app.exception_handler(RequestValidationError)
    async def explain(_: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        return _Json({"error": f"{first['loc'][-1]}: {first['msg']}"}, 422)

    return app


def _file_route(name: str) -> Callable[[], Awaitable[Response]]:
    content = files("eigenlens.web").joinpath(name).read_bytes()

    async def send() -> Response:
        return Response(content, media_type=_MEDIA[Path(name).suffix])

    return send


def _check_headers(request: Request) -> None:
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise HTTPException(415, "send the photo itself as the body, as curl --data-binary does")
    _check_size(int(request.headers.get("content-length", 0)))


def _check_size(size: int) -> None:
    if size > MAX_UPLOAD:
        raise HTTPException(
            413, f"past the limit of {MAX_UPLOAD // 10**6} MB; scale the photo down"
        )


async def _read_upload(request: Request) -> bytes:
    chunks, size, loop = [], 0, asyncio.get_running_loop()
    deadline = loop.time() + _UPLOAD_SECONDS
    try:
        async with asyncio.timeout(_SILENCE_SECONDS) as patience:
            async for chunk in request.stream():
                _check_size(size := size + len(chunk))  # a body need not declare its length
                chunks.append(chunk)
                patience.reschedule(min(deadline, loop.time() + _SILENCE_SECONDS))
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, "the upload stalled; send it again") from None
    return b"".join(chunks)
