"""What keeps other users of this machine from the page."""

from secrets import compare_digest

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send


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
