"""Connect this process to the service's server if it is up, else to a private one."""

import gc
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from typing import Self

from ...schemas.errors import UnavailableError
from ...schemas.settings import Settings
from ...stages.system.garbage import uncollected
from ...stages.text.printing import Say
from .environment import Address, prefect_environment
from .host import START_SECONDS, Server, answers, running_service

HISTORY_SECONDS = 5


class Connection:
    """Costs nothing until start or open is called, so a call with nothing to do ends at once."""

    def __init__(self, settings: Settings, say: Say) -> None:
        self.settings, self._say = settings, say
        self._server: Address | Server | None = None
        self._is_up: bool | None = None
        self._held = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def start(self) -> Address | Server:
        """Returns at once; a private server gets ready in the background."""
        if self._server is None:
            service = running_service(self.settings.home)
            if service and answers(address := Address(service.url, service.secret), START_SECONDS):
                self._server = address
            else:
                self._server = self._held.enter_context(Server(self.settings))
        return self._server

    def open(self, meanwhile: Callable[[], None] = lambda: None) -> bool:
        """Whether there is a server. Without one the work is still done, only not shown.

        meanwhile is called only if we would otherwise wait for a private one.
        """
        if self._is_up is None:
            server = self.start()
            self._held.enter_context(using(self.settings, server.address if isinstance(server, Server) else server))
            try:
                if isinstance(server, Server):
                    meanwhile()
                    server.wait_until_ready()
                self._held.callback(_send_the_rest)
                self._is_up = True
            except UnavailableError as error:
                self._say(f"{error} The work goes on, but will not show in the Prefect UI.")
                self._is_up = False
        return self._is_up


@contextmanager
def using(settings: Settings, address: Address) -> Iterator[None]:
    """Point Prefect at a server, whatever the user has configured. Only for our own processes."""
    ours = prefect_environment(settings.home, address)
    for name in os.environ.keys() - ours.keys():
        del os.environ[name]
    os.environ.update(ours)
    _import_prefect()
    from prefect.context import SettingsContext
    from prefect.settings import Profile
    from prefect.settings import Settings as PrefectSettings

    found = PrefectSettings()
    # A key from a .env file in the working folder is meant for Prefect Cloud.
    keyless = found.model_copy(update={"api": found.api.model_copy(update={"key": None})})
    with SettingsContext(profile=Profile(name="nightscribe"), settings=keyless):
        yield


def _import_prefect() -> None:
    """With all that a first run would import, since the server is still starting now."""
    if "prefect.flow_engine" not in sys.modules:
        with uncollected():
            for module in ("prefect.flow_engine", "prefect.task_engine", "fastapi.encoders", "..recording"):
                import_module(module, __package__)
            gc.freeze()


def _send_the_rest() -> None:
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    for worker in (EventsWorker, APILogWorker):
        with suppress(Exception):  # History is worth a short wait, but never a failure.
            worker.drain_all(timeout=HISTORY_SECONDS, at_exit=False)
