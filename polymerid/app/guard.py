"""What every request must pass, so that no other user or web page can read or change anything.

The token is in the query of each request. A cookie would not do: browsers send it to every port
of a host, and so to other users' servers.
"""

from __future__ import annotations

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = "127.0.0.1"

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class Guard:
    """Middleware that checks Host, Origin and the token before any body is read."""

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app, self._token = app, token.encode()
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = scope["type"] != "lifespan" and self._refusal(Request(scope))
        app = PlainTextResponse(refusal, 403, {"Connection": "close"}) if refusal else self._app
        await app(scope, receive, with_headers)

    def _refusal(self, request: Request) -> str:
        host = request.headers.get("host")
        if host not in self._hosts:
            return f"polymerid answers only at {HOST}."
        if request.headers.get("origin") not in (None, f"http://{host}"):
            return "polymerid answers only its own page."
        if not secrets.compare_digest(request.query_params.get("token", "").encode(), self._token):
            return "Open the whole address that `polymerid serve` printed. It is new at each start."
        return ""
