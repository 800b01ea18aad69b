"""Routes for the files that a page is made of."""

from collections.abc import Awaitable, Callable, Mapping
from importlib.resources import files
from pathlib import Path

from fastapi import FastAPI, Response

_MEDIA = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


def add_files(app: FastAPI, package: str, routes: Mapping[str, str]) -> None:
    """Serve the named files of ``package``, each at its route. They are read once, here."""
    for route, name in routes.items():
        content = files(package).joinpath(name).read_bytes()
        send = _sender(content, _MEDIA[Path(name).suffix])
        app.add_api_route(route, send, include_in_schema=False)


def _sender(content: bytes, media_type: str) -> Callable[[], Awaitable[Response]]:
    async def send() -> Response:
        return Response(content, media_type=media_type)

    return send
