"""The server's own process. It stops when its standard input closes, so it never outlives its parent."""

import gc
import logging
import os
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from ...stages.system.logs import log_to_file

# Less than the parent waits before it kills us.
GRACE_SECONDS = 8
HISTORY_SECONDS, SETTLE_SECONDS = 5, 0.05


def main() -> None:
    listener, log = socket.socket(fileno=int(sys.argv[1])), Path(sys.argv[2])
    stop_asked = threading.Event()
    threading.Thread(target=_watch_parent, args=[stop_asked], daemon=True).start()
    # Importing Prefect makes a million lasting objects; looking through them for garbage takes a third of the time.
    gc.disable()
    try:
        _serve(listener, log, stop_asked)
    except BaseException:
        log_to_file(log)
        logging.exception("The server failed")
    os._exit(0)


def _serve(listener: socket.socket, log: Path, stop_asked: threading.Event) -> None:
    import uvicorn
    from prefect.server.api.server import create_app
    from prefect.settings import get_current_settings

    from .database import prepare_database

    prepare_database()
    _put_our_routes_first(log)
    app = create_app(ephemeral=not get_current_settings().server.ui.enabled)
    # The API's description is served outside the part that asks for the secret.
    open_pages = ("/docs", "/redoc", "/openapi.json")
    app.router.routes[:] = [route for route in app.routes if not getattr(route, "path", "").startswith(open_pages)]
    log_to_file(log, "uvicorn")
    gc.freeze()
    gc.enable()
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        lifespan="on",
        timeout_keep_alive=60,
        timeout_graceful_shutdown=2,
    )
    server = uvicorn.Server(config)

    def stop_when_asked() -> None:
        stop_asked.wait()
        _wait_for_history(log)
        server.should_exit = True

    threading.Thread(target=stop_when_asked, daemon=True).start()
    server.run(sockets=[listener])


@contextmanager
def _prefects_own(name: str, cost: str, log: Path) -> Iterator[None]:
    """Guards our use of something that Prefect does not promise to keep. The server also works without it."""
    try:
        yield
    except (ImportError, AttributeError, KeyError, TypeError):
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("a", encoding="utf-8") as file:  # Prefect has not set logging up yet.
            cure = "Install the version that nightscribe's constraints.txt names."
            print(f"Prefect {version('prefect')} has changed its {name}, so {cost}. {cure}", file=file)


def _put_our_routes_first(log: Path) -> None:
    """A request builds every group of routes that is tried before its own. All of them would take a second."""
    ours = ("/csrf-token", "/flows", "/flow_runs", "/admin", "/logs", "/artifacts", "/events")
    with _prefects_own("API_ROUTERS", "each run starts about a second later", log):
        from prefect.server.api import server

        server.API_ROUTERS = tuple(sorted(server.API_ROUTERS, key=lambda router: router.prefix not in ours))


def _wait_for_history(log: Path) -> None:
    """Task runs arrive as events. A stopping server stores those it has taken up, but drops those still queued."""
    with _prefects_own("METRICS", "the last tasks of a run may be missing from the UI", log):
        from prefect.server.utilities.messaging.memory import METRICS

        deadline, events = time.monotonic() + HISTORY_SECONDS, METRICS["events"]
        time.sleep(SETTLE_SECONDS)
        while events["consumed"] < events["published"] and time.monotonic() < deadline:
            time.sleep(SETTLE_SECONDS)


def _watch_parent(stop_asked: threading.Event) -> None:
    os.read(0, 1)
    stop_asked.set()
    time.sleep(GRACE_SECONDS)
    os._exit(1)


if __name__ == "__main__":
    main()
