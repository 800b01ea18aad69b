"""The labelling page's routes. Each action answers with the overview that follows from it."""

from contextlib import suppress
from functools import lru_cache
from typing import Annotated

from fastapi import Body, FastAPI, Response
from starlette.exceptions import HTTPException

from eigenlens.archive.labelling.session import Session
from eigenlens.archive.piles import NO_PILE
from eigenlens.errors import PhotoError
from eigenlens.imaging.photo import photo_digest, thumbnail_jpeg
from eigenlens.web.guard import BehindToken, Guard
from eigenlens.web.responses import Json, add_page, explain_errors

_SMALL, _LARGE = 320, 1400  # pixels

Digests = Annotated[list[str], Body(embed=True)]
Name = Annotated[str, Body(max_length=200)]


def create_app(session: Session, token: str) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.add_middleware(BehindToken, token=token)
    app.add_middleware(Guard, hosts=["localhost"])
    add_page(app, "label")
    _add_pictures(app, session)
    explain_errors(app)

    @app.get("/api/overview")
    def overview() -> Response:
        return Json(vars(session.overview()))

    @app.get("/api/suggestions")
    def suggestions(label: str) -> Response:
        return Json(session.suggestions(label))

    @app.get("/api/nearest")
    def nearest(photo: str) -> Response:
        return Json(session.nearest(photo))

    @app.post("/api/name")
    def name(photos: Digests, label: Name) -> Response:
        session.name(photos, label)
        return overview()

    @app.post("/api/strangers")
    def strangers(photos: Digests) -> Response:
        session.mark_strangers(photos)
        return overview()

    @app.post("/api/move")
    def move(
        photos: Digests, pile: Annotated[int | None, Body(ge=NO_PILE, lt=2**31)] = None
    ) -> Response:
        session.move(photos, pile)
        return overview()

    @app.post("/api/rename")
    def rename(old: Annotated[str, Body()], new: Name) -> Response:
        session.rename(old, new)
        return overview()

    @app.post("/api/undo")
    def undo() -> Response:
        session.undo()
        return overview()

    return app


def _add_pictures(app: FastAPI, session: Session) -> None:
    def jpeg(digest: str, side: int) -> bytes:
        with suppress(KeyError, PhotoError):
            path = session.described[digest][0].photo
            if photo_digest(path) == digest:  # or the person would name one photo by another
                return thumbnail_jpeg(path, side)
        raise HTTPException(404, "no such photo")

    remembered = lru_cache(4000)(jpeg)

    @app.get("/photo/{digest}")
    def photo(digest: str, large: bool = False) -> Response:
        content = jpeg(digest, _LARGE) if large else remembered(digest, _SMALL)
        headers = {"Cache-Control": "private, max-age=86400, immutable"}
        return Response(content, media_type="image/jpeg", headers=headers)
