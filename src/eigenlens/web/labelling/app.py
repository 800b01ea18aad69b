"""The routes. Each action answers with the overview that follows from it."""

import json
from contextlib import suppress
from functools import lru_cache
from typing import Annotated, Any

from fastapi import Body, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from eigenlens.errors import EigenlensError, PhotoError
from eigenlens.recognition.labelling.session import NO_PILE, Session
from eigenlens.sources.photo import photo_digest, thumbnail_jpeg
from eigenlens.web.guard import Guard
from eigenlens.web.labelling.token import BehindToken
from eigenlens.web.static import add_files

_SCRIPTS = "page", "api", "dom", "groups", "grid", "viewer", "keys"
_FILES = {"/": "page.html", "/page.css": "page.css"} | {f"/{s}.js": f"{s}.js" for s in _SCRIPTS}
_SMALL, _LARGE = 320, 1400  # pixels

Digests = Annotated[list[str], Body(embed=True)]
Name = Annotated[str, Body(max_length=200)]


def create_app(session: Session, token: str) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.add_middleware(BehindToken, token=token)
    app.add_middleware(Guard, hosts=["localhost"])
    add_files(app, "eigenlens.web.labelling", _FILES)
    add_files(app, "eigenlens.web", {"/theme.css": "theme.css"})
    _add_pictures(app, session)
    _explain_errors(app)

    @app.get("/api/overview")
    def overview() -> Response:
        return _json(vars(session.overview()))

    @app.get("/api/suggestions")
    def suggestions(label: str) -> Response:
        return _json(session.suggestions(label))

    @app.get("/api/nearest")
    def nearest(photo: str) -> Response:
        return _json(session.nearest(photo))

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
            path = session.roll[digest][0].photo
            if photo_digest(path) == digest:  # or the person would name one photo by another
                return thumbnail_jpeg(path, side)
        raise HTTPException(404, "no such photo")

    remembered = lru_cache(4000)(jpeg)

    @app.get("/photo/{digest}")
    def photo(digest: str, large: bool = False) -> Response:
        content = jpeg(digest, _LARGE) if large else remembered(digest, _SMALL)
        headers = {"Cache-Control": "private, max-age=86400, immutable"}
        return Response(content, media_type="image/jpeg", headers=headers)


def _explain_errors(app: FastAPI) -> None:
    @app.exception_handler(EigenlensError)
    async def mistake(_: Request, error: EigenlensError) -> Response:
        return _json({"error": str(error)}, 400)

    @app.exception_handler(HTTPException)
    async def refusal(_: Request, error: HTTPException) -> Response:
        return _json({"error": error.detail}, error.status_code)

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        return _json({"error": f"{first['loc'][-1]}: {first['msg']}"}, 422)


def _json(content: Any, status: int = 200) -> Response:
    # json.dumps escapes file names that are not valid Unicode.
    return Response(json.dumps(content), status, {"Cache-Control": "no-store"}, "application/json")
