"""The labelling page's routes. Each action answers with the overview that follows from it."""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Annotated

from fastapi import Body, FastAPI, Response
from starlette.exceptions import HTTPException

from eigenlens.archive.labelling import actions
from eigenlens.archive.labelling.session import Session
from eigenlens.archive.labelling.suggestions import proposed_name
from eigenlens.errors import PhotoError
from eigenlens.imaging.photo import photo_digest, thumbnail_jpeg
from eigenlens.web.guard import BehindToken, Guard
from eigenlens.web.responses import Json, add_page, explain_errors

_SMALL, _LARGE = 320, 1400  # pixels

Texts = Annotated[list[str], Body(embed=True)]
Files = Mapping[str, tuple[Path, str]]  # by a photo's digest: a file that shows it, and its digest


def create_app(session: Session, files: Files, token: str) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.add_middleware(BehindToken, token=token)
    app.add_middleware(Guard, hosts=["localhost"])
    add_page(app, "label")
    _add_pictures(app, files)
    explain_errors(app)

    @app.get("/api/overview")
    def overview() -> Response:
        return Json(session.overview())

    @app.post("/api/act")
    def act(action: actions.Action) -> Response:
        session.act(action)
        return overview()

    @app.post("/api/undo")
    def undo(homes: Annotated[dict[str, actions.Home], Body(embed=True)]) -> Response:
        session.undo(homes)
        return overview()

    # These wait for no save, so the page itself says how things stand.
    @app.post("/api/spelling")
    def spelling(typed: Annotated[str, Body(max_length=200)], names: Texts) -> Response:
        return Json(actions.spelling(typed, names))

    @app.post("/api/suggestions")
    def suggestions(own: Texts, others: Texts) -> Response:
        return Json(session.neighbours.more_of(own, others))

    @app.post("/api/proposal")
    def proposal(photos: Texts) -> Response:
        pile = [session.described[digest][1] for digest in photos if digest in session.described]
        return Json(proposed_name(session.file.model, pile))

    @app.get("/api/nearest")
    def nearest(photo: str) -> Response:
        return Json(session.neighbours.nearest(photo))

    return app


def _add_pictures(app: FastAPI, files: Files) -> None:
    def jpeg(digest: str, side: int) -> bytes:
        with suppress(KeyError, PhotoError):
            path, own_digest = files[digest]
            if photo_digest(path) == own_digest:  # or the person would name one photo by another
                return thumbnail_jpeg(path, side)
        raise HTTPException(404, "no such photo")

    remembered = lru_cache(4000)(jpeg)

    @app.get("/photo/{digest}")
    def photo(digest: str, large: bool = False) -> Response:
        content = jpeg(digest, _LARGE) if large else remembered(digest, _SMALL)
        headers = {"Cache-Control": "private, max-age=86400, immutable"}
        return Response(content, media_type="image/jpeg", headers=headers)
