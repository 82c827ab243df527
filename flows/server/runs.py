"""Run work as a flow in this process. The files are the truth, so its result stands even if the server is gone."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from prefect import flow
from prefect.client.schemas.objects import State

from ...schemas.settings import Settings
from ...stages.text.printing import printable
from .liveness import marked_alive, own_markers

Result = TypeVar("Result")


def run_as_flow(
    settings: Settings,
    names: tuple[str, str],
    path: Path,
    work: Callable[[], Result],
    state_of: Callable[[Result], State[Any]],
    is_connected: bool,
) -> Result:
    """names are the flow's and the run's; path is only shown."""
    outcome: Future[Result] = Future()

    @flow(name=names[0], flow_run_name=lambda: names[1], persist_result=False)
    def run(path: str) -> State[Any]:
        with marked_alive(own_markers(settings)):
            try:
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)
        return state_of(outcome.result())

    if is_connected:
        with suppress(Exception):  # The work's own error is raised below, and Prefect's are not the work's.
            run(printable(path), return_state=True)
    return outcome.result() if outcome.done() else work()
