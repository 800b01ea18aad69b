"""What keeps other web sites from using the server, or the page from loading theirs."""

from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Refuses a Host outside ``hosts`` (None allows all), and requests from another origin."""

    def __init__(self, app: ASGIApp, hosts: Collection[str] | None) -> None:
        self.app = app
        self.hosts = hosts and {"localhost", "127.0.0.1", "::1", *hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._refusal(Headers(scope=scope)) if scope["type"] == "http" else None
        await (app or self.app)(scope, receive, send_with_headers)

    def _refusal(self, headers: Headers) -> JSONResponse | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        try:
            known = not self.hosts or (
                "@" not in host and urlsplit(f"//{host}").hostname in self.hosts
            )
        except ValueError:
            known = False
        if not known:
            return JSONResponse({"error": "unknown Host; use localhost, or serve with --host"}, 400)
        if origin is not None and origin.partition("://")[2] != host:
            return JSONResponse({"error": "requests from other web sites are refused"}, 403)
        return None
