"""Who may ask: only our own pages, under our own address, with the secret."""

import base64
import hmac
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import quote

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


@dataclass
class Keys:
    secret: str
    ticket: str | None = None
    """Good for one visit. It goes on the browser's command line, which other users can read."""

    @property
    def cookie(self) -> str:
        return hmac.new(self.secret.encode(), b"cookie", "sha256").hexdigest()

    @property
    def root(self) -> str:
        """The cookie is good only under this path. A browser sends cookies to every port, but not to every path."""
        return "/" + hmac.new(self.secret.encode(), b"root", "sha256").hexdigest()[:24]


class Guard:
    def __init__(self, app: ASGIApp, port: int, keys: Keys) -> None:
        self._app, self._keys, self._cookie_name = app, keys, f"nightscribe-{port}"
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_closed(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        is_under_root = _is(scope["path"][: len(self._keys.root) + 1], f"{self._keys.root}/")
        scope["root_path"] = self._keys.root if is_under_root else ""
        await (self._own_answer(Request(scope)) or self._app)(scope, receive, send_closed)

    def _own_answer(self, request: Request) -> Response | None:
        host, root, keys = request.headers.get("host", ""), request.scope["root_path"], self._keys
        if host not in self._hosts:
            return PlainTextResponse("This server answers only as 127.0.0.1 and localhost.", 403)
        # Another port counts as the same site, and would get the cookie sent along.
        is_own = request.headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        if not is_own or request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("Requests from other sites are refused. Put the address in the address bar.", 403)
        given = request.query_params.get("secret")
        if _is(given, keys.secret) or _is(given, keys.ticket):
            keys.ticket = None if given == keys.ticket else keys.ticket
            answer = RedirectResponse(keys.root + quote(request.scope["path"].removeprefix(root)), 303)
            answer.set_cookie(self._cookie_name, keys.cookie, path=f"{keys.root}/", httponly=True, samesite="strict")
            return answer
        if (root and _is(request.cookies.get(self._cookie_name), keys.cookie)) or self._has_password(request):
            return None
        # Only the service's secret is a user and a password.
        asking = {"WWW-Authenticate": 'Basic realm="nightscribe"'} if ":" in keys.secret else {}
        return PlainTextResponse("This needs the secret. Run `nightscribe open`, and use its address.", 401, asking)

    def _has_password(self, request: Request) -> bool:
        """Takes the secret as a user and a password, or whole as the password, as the Prefect UI does."""
        with suppress(ValueError):
            given = base64.b64decode(request.headers.get("authorization", "").removeprefix("Basic ")).decode()
            return _is(given, self._keys.secret) or _is(given.partition(":")[2], self._keys.secret)
        return False


def _is(given: str | None, right: str | None) -> bool:
    return bool(given and right and hmac.compare_digest(given.encode(errors="replace"), right.encode()))
