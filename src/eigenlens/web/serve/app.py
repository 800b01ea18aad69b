"""The routes. Nothing here writes a file or changes the model."""

import asyncio
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

from fastapi import FastAPI, Query, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from starlette.exceptions import HTTPException

from eigenlens import __version__
from eigenlens.cores import cores
from eigenlens.errors import DataError, ParameterError, PhotoError
from eigenlens.web.guard import Guard
from eigenlens.web.responses import Json, add_page, explain_errors
from eigenlens.web.serve.public import PublicAddress, UnderPath
from eigenlens.web.serve.schemas import Answer, Health, Refusal, Stop
from eigenlens.web.serve.served_model import WatchedModel
from eigenlens.web.serve.uploads import MAX_UPLOAD, Uploads

_PHOTO_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}


def create_app(
    watched: WatchedModel,
    hosts: Collection[str] | None = ("localhost",),
    origins: Collection[str] = (),
    title: str | None = None,
    public: PublicAddress | None = None,
) -> FastAPI:
    """``hosts=None`` accepts any Host name; ``origins`` are other sites that may call the API.

    With a ``title``, the page is a guide for visitors.
    """
    uploads, pool = Uploads(), ThreadPoolExecutor(cores())
    thumbnail_pool = ThreadPoolExecutor(cores())  # so that they do not queue behind uploads
    # FastAPI's own documentation pages would load scripts from another host.
    app = FastAPI(
        title="eigenlens",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
    )
    if origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=list(origins),
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
        )
    if public and public.path:
        app.add_middleware(UnderPath, path=public.path)
    app.add_middleware(Guard, hosts=hosts, origins=origins, public=public.origin if public else "")
    add_page(app, "serve", title=title)
    explain_errors(app)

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
        preview: Annotated[bool, Query(description="false leaves it out of pictures")] = True,
        every_building: Annotated[bool, Query(alias="all", description="Every building")] = False,
        within: Annotated[float | None, Query(description="Metres from the photo's GPS")] = None,
        at: Annotated[str | None, Query(description="LAT,LON, in place of that GPS")] = None,
        only: Annotated[list[str] | None, Query(description="Labels to consider")] = None,
    ) -> Response:
        """Name the photo in the request body. ``name`` comes back as ``photo``."""
        try:
            async with uploads.receive(request) as content:
                job = pool.submit(
                    lambda: watched.served.answer(
                        content,
                        name,
                        top,
                        pictures,
                        preview,
                        every_building,
                        within=within,
                        at=at,
                        only=only,
                    )
                )
                return Json(await asyncio.wrap_future(job))
        except (PhotoError, ParameterError, DataError) as error:
            error.__context__ = error.__traceback__ = None  # their frames hold the upload
            status = 400 if isinstance(error, PhotoError) else 422
            return Json({"photo": name, "error": str(error)}, status)
        except MemoryError as error:
            error.__context__ = error.__traceback__ = None
            return Json({"photo": name, "error": "out of memory; try a smaller photo"}, 503)
        except HTTPException as error:
            return Json({"photo": name, "error": error.detail}, error.status_code)

    @app.get(
        "/api/thumbnail", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}}
    )
    async def thumbnail(
        photo: str | None = None, label: str | None = None, digest: str | None = None
    ) -> Response:
        """A small copy of a training photo, by its name or by the SHA-256 of its file."""
        if photo is None and digest is None:
            raise HTTPException(422, "photo: give its name, or its digest")
        job = thumbnail_pool.submit(watched.served.thumbnail, photo, label, digest)
        if not (jpeg := await asyncio.wrap_future(job)):
            raise HTTPException(404, "no such photo")
        kept = {"Cache-Control": "private, max-age=3600"} if digest else {}  # it names the content
        return Response(jpeg, media_type="image/jpeg", headers=kept)

    @app.get("/api/stops", response_model=list[Stop])
    async def stops() -> Response:
        """Every label, with its details."""
        return Json(await asyncio.wrap_future(thumbnail_pool.submit(watched.served.stops)))

    @app.get("/api/health", response_model=Health)
    async def health() -> Response:
        served = watched.served
        facts = Health(
            status="ok",
            model=watched.path.name,
            checksum=served.checksum,
            up_to_date=watched.up_to_date,
            labels=served.n_labels,
            photos=served.n_photos,
            features=served.model.features.name,
            finds_all=served.model.matches_patches,
            thumbnails=served.thumbnails is not None,
            max_upload_bytes=MAX_UPLOAD,
        )
        return Json(facts.model_dump())

    return app
