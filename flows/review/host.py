"""Serve the pages on loopback, in a thread."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import uvicorn
from starlette.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Receive, Scope, Send

from ...schemas.settings import Settings
from .guard import Guard, Keys

HOST = "127.0.0.1"
# A change that is being saved may finish, but a browser that holds the audio open is not waited for.
STOP_SECONDS = 3


@contextmanager
def serving_pages(settings: Settings, listener: socket.socket, keys: Keys) -> Iterator[str]:
    """Yields their address."""

    @cache
    def pages() -> ASGIApp:
        from .routes import pages_app  # It takes a second and 100 MB, which an idle service should not pay.

        return pages_app(settings)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        await (await run_in_threadpool(pages))(scope, receive, send)

    port = listener.getsockname()[1]
    # Nothing is logged: an address holds a meeting's name, and may hold the secret.
    quiet = {"log_config": None, "log_level": "critical", "access_log": False}
    plain = {"lifespan": "off", "ws": "none", "proxy_headers": False, "timeout_graceful_shutdown": STOP_SECONDS}
    server = uvicorn.Server(uvicorn.Config(Guard(app, port, keys), **quiet, **plain))
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield f"http://{HOST}:{port}"
    finally:
        server.should_exit = True
        thread.join(2 * STOP_SECONDS)
