"""The recording flow as the service deploys it, for the watcher and the UI."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import quote

from prefect import flow, runtime
from prefect.client.schemas.objects import State
from prefect.states import Failed

from ...schemas.errors import NightscribeError, Reason
from ...schemas.state import Outcome
from ...stages.inbox.timetable import why_not_now
from ...stages.run.recording import Recording
from ...stages.run.workbench import Workbench
from ...stages.store.paths import lies_in, path_from_uri
from ...stages.system.cures import explain
from ...stages.text.printing import printable
from ..recording import FLOW_NAME, attempt
from ..server.display import final_state
from ..server.liveness import marked_alive, shared_markers
from .run_process import LoggedProgress, service_settings

ENCODED = "file://"


def to_parameter(path: Path, inbox: Path) -> str:
    """Relative, so that machines may mount the inbox in different places; encoded if it is not plain text."""
    relative = str(path.relative_to(inbox))
    return relative if printable(relative) == relative else ENCODED + quote(os.fsencode(relative))


def from_parameter(text: str) -> Path:
    return path_from_uri(text) if text.startswith(ENCODED) else Path(text)


def _run_name() -> str:
    return printable(from_parameter(runtime.flow_run.parameters["path"]).name) or "no file"


@flow(name=FLOW_NAME, flow_run_name=_run_name, persist_result=False)
def recording(path: str, automatic: bool = False) -> State[Any]:
    """Transcribe and summarize one recording.

    Args:
        path: A file in the inbox, by its full path or its path from there.
        automatic: Set by the watcher. Such a run keeps to the work hours, and never redoes a recording.
    """
    settings = service_settings()
    source = settings.inbox / from_parameter(path)
    automatic = automatic and runtime.flow_run.run_count <= 1  # Only a person retries a run, in the UI.
    if "\0" in str(source) or not lies_in(source, settings.inbox):
        return Failed(name="Refused", message=f"Only files in the inbox ({settings.inbox}) can be started here.")
    try:
        with (
            marked_alive(shared_markers(settings)),
            Workbench(settings, LoggedProgress(), manual=not automatic) as workbench,
            Recording(workbench, source) as taken,
        ):
            if automatic:
                workbench.take_turn()  # The wait for it may outlast the work hours.
                if why := why_not_now(settings):
                    return final_state(
                        Outcome(source=taken.name, status="waiting", reason=Reason.HELD_BACK, message=why)
                    )
            job = taken.begin()
            return final_state(job if isinstance(job, Outcome) else attempt(taken, job))
    except (NightscribeError, OSError) as error:
        return Failed(message=printable(explain(error)))
