"""The routes. Nothing here writes a file or changes the model."""

import asyncio
import json
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from eigenlens import __version__
from eigenlens.cores import cores
from eigenlens.errors import DataError, ParameterError, PhotoError
from eigenlens.web.guard import Guard
from eigenlens.web.schemas import Answer, Health, Refusal
from eigenlens.web.static import add_files
from eigenlens.web.uploads import MAX_UPLOAD, Uploads
from eigenlens.web.watching import WatchedModel

_SCRIPTS = "page.js", "api.js", "card.js", "details.js", "intake.js", "queue.js"
_PAGE = {"/": "page.html"} | {f"/{name}": name for name in ("theme.css", "page.css", *_SCRIPTS)}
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
    model: WatchedModel,
    hosts: Collection[str] | None = ("localhost",),
    origins: Collection[str] = (),
) -> FastAPI:
    """``hosts=None`` accepts any Host name; ``origins`` are other sites that may call the API."""
    uploads, pool = Uploads(), ThreadPoolExecutor(cores())
    thumbnail_pool = ThreadPoolExecutor(cores())  # so that they do not queue behind uploads
    # FastAPI's own documentation pages would load scripts from another host.
    app = FastAPI(title="eigenlens", version=__version__, docs_url=None, redoc_url=None)
    if origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=list(origins),
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
        )
    app.add_middleware(Guard, hosts=hosts, origins=origins)
    add_files(app, "eigenlens.web", _PAGE)
    _explain_failures(app)

    @app.post(
        "/api/identify",
        response_model=Answer,
        responses={status: {"model": Refusal} for status in (400, 408, 413, 415, 422, 503)},
        openapi_extra=_PHOTO_BODY,
    )
    async def identify(
        request: Request,
        name: str = "upload",
        top: Annotated[int, Query(ge=1, le=100)] = 3,
        pictures: bool = False,
        within: Annotated[float | None, Query(description="Metres from the photo's GPS")] = None,
        at: Annotated[str | None, Query(description="LAT,LON, in place of that GPS")] = None,
        only: Annotated[list[str] | None, Query(description="Labels to consider")] = None,
    ) -> Response:
        """Name the photo in the request body. ``name`` comes back as ``photo``."""
        try:
            async with uploads.receive(request) as content:
                job = pool.submit(
                    lambda: model.edition.answer(
                        content, name, top, pictures, within=within, at=at, only=only
                    )
                )
                return _Json(await asyncio.wrap_future(job))
        except (PhotoError, ParameterError, DataError) as error:
            error.__context__ = error.__traceback__ = None  # their frames hold the upload
            status = 400 if isinstance(error, PhotoError) else 422
            return _Json({"photo": name, "error": str(error)}, status)
        except MemoryError as error:
            error.__context__ = error.__traceback__ = None
            return _Json({"photo": name, "error": "out of memory; try a smaller photo"}, 503)
        except HTTPException as error:
            return _Json({"photo": name, "error": error.detail}, error.status_code)

    @app.get(
        "/api/thumbnail", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}}
    )
    async def thumbnail(
        photo: str | None = None, label: str | None = None, digest: str | None = None
    ) -> Response:
        """A small copy of a training photo, by its name or by the SHA-256 of its file."""
        if photo is None and digest is None:
            raise HTTPException(422, "photo: give its name, or its digest")
        job = thumbnail_pool.submit(model.edition.thumbnail, photo, label, digest)
        if not (jpeg := await asyncio.wrap_future(job)):
            raise HTTPException(404, "no such photo")
        return Response(jpeg, media_type="image/jpeg")

    @app.get("/api/health", response_model=Health)
    @app.get("/health", include_in_schema=False)
    async def health() -> Response:
        edition = model.edition
        facts = Health(
            status="ok",
            model=model.path.name,
            checksum=edition.checksum,
            up_to_date=model.up_to_date,
            labels=edition.n_labels,
            photos=edition.n_photos,
            features=edition.features.name,
            thumbnails=edition.thumbnails is not None,
            max_upload_bytes=MAX_UPLOAD,
        )
        return _Json(facts.model_dump())

    return app


def _explain_failures(app: FastAPI) -> None:
    """Whatever goes wrong, the answer is an object with an ``error``."""

    @app.exception_handler(RequestValidationError)
    async def bad_parameter(_: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        return _Json({"error": f"{first['loc'][-1]}: {first['msg']}"}, 422)

    @app.exception_handler(HTTPException)
    async def refusal(_: Request, error: HTTPException) -> Response:
        return _Json({"error": error.detail.lower()}, error.status_code, error.headers)

    @app.exception_handler(Exception)
    async def fault(_: Request, __: Exception) -> Response:
        return _Json({"error": "the server failed; its terminal says why"}, 500)
