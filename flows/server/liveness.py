"""Tell dead flow runs from live ones. Prefect leaves a killed run in Running for ever."""

import logging
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit
from uuid import UUID

from prefect import get_client
from prefect.client.schemas.objects import State
from prefect.context import FlowRunContext
from prefect.exceptions import ObjectNotFound
from prefect.settings import get_current_settings
from prefect.states import Crashed

from ...schemas.settings import Settings, is_loopback
from ...stages.store.ledger import HIDDEN_FOLDER
from ...stages.store.locks import file_lock, is_held

MARKERS = "-".join("[0-9a-f]" * digits for digits in (8, 4, 4, 4, 12)) + ".run"
Answer = TypeVar("Answer")


def current_run_id() -> UUID:
    context = FlowRunContext.get()
    assert context is not None and context.flow_run is not None
    return context.flow_run.id


def own_markers(settings: Settings) -> Path:
    return settings.home / "runs"


def shared_markers(settings: Settings) -> Path:
    """For the service's runs, which any machine that shares the output may take."""
    return settings.output / HIDDEN_FOLDER / "runs"


@contextmanager
def marked_alive(folder: Path) -> Iterator[None]:
    """A marker whose lock is free belongs to a run that did not end in order."""
    marker = folder / f"{current_run_id()}.run"
    with file_lock(marker.with_suffix(".lock")):
        marker.touch()
        yield
        marker.unlink(missing_ok=True)
        marker.with_suffix(".lock").unlink(missing_ok=True)


def crash_dead_runs(settings: Settings) -> None:
    for marker in (*own_markers(settings).glob(MARKERS), *shared_markers(settings).glob(MARKERS)):
        if not is_held(marker.with_suffix(".lock")) and marker.exists():
            with suppress(ObjectNotFound), get_client(sync_client=True) as client:
                run = client.read_flow_run(UUID(marker.stem))
                if run.state and not run.state.is_final():
                    logging.getLogger("nightscribe").warning("The run for %s had died; it is marked Crashed.", run.name)
                    client.set_flow_run_state(run.id, Crashed(message="Its process ended unexpectedly."), force=True)
            marker.unlink(missing_ok=True)
        if not marker.exists():
            marker.with_suffix(".lock").unlink(missing_ok=True)


def ask_server(request: Callable[[], Answer]) -> Answer | None:
    """For what is only shown or asked: it never fails a run, and never waits for retries to a server that is gone."""
    if FlowRunContext.get() is None:
        return None
    address = urlsplit(get_current_settings().api.url or "")
    with suppress(Exception):
        if is_loopback(address.hostname):
            socket.create_connection((address.hostname, address.port or 80)).close()
        return request()
    return None


def is_cancelled() -> bool:
    """Whether someone cancelled the current run in the UI."""

    def read_state() -> State[Any] | None:
        with get_client(sync_client=True) as client:
            return client.read_flow_run(current_run_id()).state

    state = ask_server(read_state)
    return state is not None and (state.is_cancelling() or state.is_cancelled())
