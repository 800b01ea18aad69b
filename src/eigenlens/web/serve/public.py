"""Being reached through a proxy, at an address that may have a path."""

import re
from typing import NamedTuple, Self
from urllib.parse import quote, unquote

from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from eigenlens.errors import ParameterError
from eigenlens.web.guard import clean_origin


class PublicAddress(NamedTuple):
    origin: str
    path: str  # empty, or as in /tour

    @classmethod
    def parse(cls, url: str) -> Self:
        try:
            if found := re.fullmatch(r"(\w+://)([^/]+)((?:/[^/?#]+)*)/?", url):
                scheme, host, path = found.groups()
                name, *port = re.split(r"(?=:\d+$)", host)
                origin = clean_origin(scheme + name.encode("idna").decode() + "".join(port))
                return cls(origin, unquote(path))
        except ValueError:
            pass
        raise ParameterError(
            f"{url!r} is not an address; give the one that visitors open, as in "
            "https://tour.example or https://town.example/tour/"
        )


class UnderPath:
    """Serves ``app`` under ``path`` as well, since some proxies take it off and others do not."""

    def __init__(self, app: ASGIApp, path: str) -> None:
        self.app, self._path = app, path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app, asked = self.app, scope.get("path", "")
        if asked == self._path:  # the page's addresses are relative, so it needs the slash
            app = RedirectResponse(quote(f"{self._path}/"))
        elif asked.startswith(f"{self._path}/"):
            scope = {**scope, "root_path": self._path}
        await app(scope, receive, send)
