"""What keeps other web sites, and other users of this machine, from a server."""

import re
from collections.abc import Collection
from secrets import compare_digest
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from eigenlens.errors import ParameterError

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Refuses a Host outside ``hosts`` (None allows all), and other sites than ``origins``.

    ``public`` is the server's own origin behind a proxy, which may or may not pass on the Host.
    """

    def __init__(
        self,
        app: ASGIApp,
        hosts: Collection[str] | None,
        origins: Collection[str] = (),
        public: str = "",
    ) -> None:
        self.app = app
        self.origins = origins
        self.hosts = hosts and {"localhost", "127.0.0.1", "::1", *hosts}
        self.public, self.public_host = public, urlsplit(public).hostname

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", "no-store")
                # An <img> sends no Origin, so only its Referer tells whose page it is on.
                referrer = Headers(scope=scope).get("referer", "")
                if any(referrer.startswith(f"{origin}/") for origin in self.origins):
                    headers["Cross-Origin-Resource-Policy"] = "cross-origin"
                    headers.add_vary_header("Referer")
            await send(message)

        app = self._refusal(Headers(scope=scope)) if scope["type"] == "http" else None
        await (app or self.app)(scope, receive, send_with_headers)

    def _refusal(self, headers: Headers) -> JSONResponse | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        try:
            name = "" if "@" in host else urlsplit(f"//{host}").hostname or ""
        except ValueError:
            name = ""
        if self.hosts and name not in self.hosts and name != self.public_host:
            remedy = (
                "use localhost, or behind a proxy serve with --public and the visitors' address"
            )
            return JSONResponse({"error": f"unknown Host; {remedy}"}, 400)
        # Under the public name, a page with another scheme or port is another site's.
        same_site = origin and origin.partition("://")[2] == host and name != self.public_host
        if (
            origin is not None
            and not same_site
            and origin not in [*self.origins, self.public or None]
        ):
            return JSONResponse({"error": "requests from other web sites are refused"}, 403)
        return None


def clean_origin(text: str) -> str:
    """The origin as a browser would send it."""
    found = re.fullmatch(r"(https?)://([\w.-]+|\[[0-9a-f:]+\])(:\d+)?/?", text.lower(), re.ASCII)
    if not found:
        raise ParameterError(
            f"{text!r} is not an origin; give a scheme, host and port, as in http://localhost:5173"
        )
    scheme, host, port = found.groups("")
    implied = (scheme, port) in (("http", ":80"), ("https", ":443"))
    return f"{scheme}://{host}{'' if implied else port}"


class BehindToken:
    """Serves ``app`` under /TOKEN/, so that each relative address carries the token."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self.app, self._prefix = app, f"/{token}/"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self.app
        if scope["type"] != "lifespan":
            start = scope["path"][: len(self._prefix)]
            if compare_digest(start.encode(errors="replace"), self._prefix.encode()):
                scope = {**scope, "root_path": self._prefix[:-1]}
            else:
                app = JSONResponse({"error": "open the address that eigenlens label printed"}, 403)
        await app(scope, receive, send)
