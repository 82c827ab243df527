"""Start the service: check what can be checked at once, then bring up the server. Prefect is imported last."""

import asyncio
import logging
import os
import socket
from collections.abc import Callable
from contextlib import ExitStack

from ...schemas.errors import NightscribeError, UsageError
from ...schemas.settings import Settings
from ...stages.config.glossary import glossary_prompt
from ...stages.config.load import read_template
from ...stages.inbox.scan import scan
from ...stages.store.files import check_writable
from ...stages.store.home import open_home, service_lock_path
from ...stages.store.locks import file_lock, try_acquire
from ...stages.system.logs import log_to_file
from ...stages.text.printing import Say
from ...stages.transcribe.choosing.chooser import Chooser
from ..review.guard import Keys
from ..review.host import HOST, serving_pages
from ..server.connection import using
from ..server.environment import Address
from ..server.host import Server, announce_service, answers, listen, running_service

# Others hold the lock for an instant when they ask whether the service is up.
LOCK_SECONDS = 1
REMOTE_SECONDS = 20


def serve(settings: Settings, say: Say, ready: Callable[[Address, str], None]) -> None:
    """ready gets the addresses of the Prefect UI and of the pages for review."""
    open_home(settings.home)
    lock = file_lock(service_lock_path(settings.home))
    if not try_acquire(lock, LOCK_SECONDS):
        other = running_service(settings.home)
        raise NightscribeError(
            f"A service is already running for {settings.home}{f' at {other.url}' if other else ''}. "
            "Stop it first, or set NIGHTSCRIBE_HOME to another folder."
        )
    with ExitStack() as held:
        held.callback(lock.release)
        (settings.home / "service.json").unlink(missing_ok=True)
        check_writable(settings.output, "output")
        glossary_prompt(settings.glossary)
        read_template(settings.minutes_template)
        scan(settings)
        server = None if settings.server_url else held.enter_context(Server(settings, for_service=True))
        address = server.address if server else _other_machine(settings)
        Chooser(settings, say).first()
        # Runs are started with `python -m`, which would import from the working folder.
        os.chdir(service_lock_path(settings.home).parent)
        held.enter_context(using(settings, address))
        from .runner import run_service

        log_to_file(settings.home / "logs/service.log")
        logging.getLogger("nightscribe").setLevel(logging.INFO)
        logging.getLogger("nightscribe").addHandler(logging.StreamHandler())
        if server:
            server.wait_until_ready()
        announce_service(settings, address)
        pages = held.enter_context(serving_pages(settings, held.enter_context(_port(settings)), Keys(address.secret)))
        asyncio.run(run_service(settings, server, lambda: ready(address, pages)))


def _port(settings: Settings) -> socket.socket:
    """A second service on this machine must still start."""
    try:
        return listen(HOST, settings.review_port)
    except UsageError:
        return listen(HOST, 0)


def _other_machine(settings: Settings) -> Address:
    if not (settings.server_url and settings.api_secret):
        raise UsageError("server_url needs api_secret: set NIGHTSCRIBE_API_SECRET to that server's user:password.")
    address = Address(settings.server_url.rstrip("/").removesuffix("/api"), settings.api_secret.get_secret_value())
    if not answers(address, REMOTE_SECONDS):
        raise NightscribeError(
            f"{address.url} does not answer, or refuses the secret. Check server_url and api_secret."
        )
    return address
