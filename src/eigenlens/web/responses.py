"""What both servers send: their page, JSON, and errors as JSON."""

import json
import mimetypes
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from jinja2 import Template
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles

from eigenlens.errors import EigenlensError


class Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        return json.dumps(content).encode()  # escapes names that are not valid Unicode


def add_page(app: FastAPI, name: str, **variables: Any) -> None:
    """Serve the template static/NAME/page.html at the root, and its files under /static."""
    template = (Path(__file__).parent / "static" / name / "page.html").read_text("utf-8")
    html = Template(template, autoescape=True).render(variables)
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may call it plain text
    folders = [("eigenlens.web", f"static/{folder}") for folder in (name, "common")]
    app.mount("/static", StaticFiles(packages=[*folders]))

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return HTMLResponse(html)


def explain_errors(app: FastAPI) -> None:
    """Whatever goes wrong, the answer is an object with an ``error``."""

    @app.exception_handler(EigenlensError)
    async def mistake(_: Request, error: EigenlensError) -> Response:
        return Json({"error": str(error)}, 400)

    @app.exception_handler(RequestValidationError)
    async def bad_parameter(_: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        return Json({"error": f"{first['loc'][-1]}: {first['msg']}"}, 422)

    @app.exception_handler(HTTPException)
    async def refusal(_: Request, error: HTTPException) -> Response:
        return Json({"error": error.detail.lower()}, error.status_code, error.headers)

    @app.exception_handler(Exception)
    async def fault(_: Request, __: Exception) -> Response:
        return Json({"error": "the server failed; its terminal says why"}, 500)
