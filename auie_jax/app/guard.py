"""Who may talk to the server. Any page in the user's browser can send it requests."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' blob:; frame-ancestors 'none'",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}
_REFUSAL = "Open the link that `auie app` printed. It is new each time the app starts.\n"


class Guard:
    """Passes on a request that has the token, the server's own name, and no other site behind it.

    The link holds the token in its query, and every other address starts with it. A cookie would
    also be sent to every other server on this machine.
    """

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._token = app, token.encode()
        ending = "" if port == 80 else f":{port}"
        self._hosts = {f"127.0.0.1{ending}", f"localhost{ending}"}

    def _allows(self, request: Request) -> bool:
        host, origin = request.headers.get("host"), request.headers.get("origin")
        token = request.scope["path"][1:].partition("/")[0] or request.query_params.get("token", "")
        has_token = secrets.compare_digest(token.encode(errors="replace"), self._token)
        return has_token and host in self._hosts and origin in (None, f"http://{host}")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._app if self._allows(Request(scope)) else PlainTextResponse(_REFUSAL, 403)
        await app(scope, receive, send_guarded)
