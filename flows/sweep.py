"""The sweep: all that the ledger does not know, oldest first, and then a digest."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

from prefect.artifacts import create_markdown_artifact
from prefect.client.schemas.objects import State
from prefect.context import FlowRunContext
from prefect.states import Completed, Failed

from ..schemas.errors import Reason
from ..schemas.message import Message
from ..schemas.settings import Settings
from ..schemas.state import Outcome, Problem
from ..stages.archive.catalog import refresh_index
from ..stages.archive.digest import write_digest
from ..stages.inbox.queue import Backlog
from ..stages.inbox.timetable import zone
from ..stages.run.progress import Progress
from ..stages.run.workbench import Workbench
from ..stages.store.ledger import Ledger
from ..stages.text.printing import printable
from .server.launch import process
from .server.liveness import ask_server
from .server.runs import run_as_flow


def sweep(
    settings: Settings, backlog: Backlog, progress: Progress, before_each: Callable[[], None] = lambda: None
) -> tuple[list[Outcome], Path]:
    """Inside a flow run, each recording is a subflow. Returns the outcomes and the digest."""
    outcomes = []
    for path in backlog.ready.values():
        before_each()
        # A workbench for each, so that the machine is free in between and a manual run goes next.
        with Workbench(settings, progress, manual=False) as workbench:
            outcomes.append(process(workbench, path, connect=lambda: FlowRunContext.get() is not None))
        progress.finish(outcomes[-1])
        if outcomes[-1].reason is Reason.WRONG_USAGE:
            break
    for path, problem in backlog.unsettled.items():
        outcomes.append(
            Outcome(
                source=printable(path),
                status="waiting",
                reason=Reason.UNAVAILABLE if problem else Reason.STILL_WRITTEN,
                message=Message("{} It is left for next time.", problem or Message("It is still being written.")),
                skipped=not problem,
            )
        )
        progress.finish(outcomes[-1])
    undone = [outcome for outcome in outcomes if outcome.folder is None]
    problems = [Problem(message=message) for message in backlog.problems]
    problems += [Problem(file=Path(outcome.source).name, message=outcome.message) for outcome in undone]
    digest = write_digest(Ledger(settings.output), problems, datetime.now(zone(settings)), progress.say)
    refresh_index(settings.output, settings.home, progress.say)  # Results may have been deleted or moved.
    ask_server(lambda: create_markdown_artifact(digest.read_text("utf-8"), "digest", "The digest"))
    return outcomes, digest


def sweep_state(outcomes: list[Outcome], problems: list[str]) -> State[Any]:
    counts = {
        status: sum(o.status == status for o in outcomes) for status in ("complete", "partial", "failed", "waiting")
    }
    message = ", ".join(f"{count} {status}" for status, count in counts.items() if count) or "Nothing new"
    if problems or any(outcome.exit_code for outcome in outcomes):
        return Failed(name="Partial" if counts["complete"] else "Failed", message=" ".join([f"{message}.", *problems]))
    return Completed(message=message)


def sweep_as_flow(
    settings: Settings, backlog: Backlog, progress: Progress, is_connected: bool
) -> tuple[list[Outcome], Path]:
    return run_as_flow(
        settings,
        ("sweep", f"sweep {datetime.now(zone(settings)):%Y-%m-%d %H:%M}"),
        settings.inbox,
        lambda: sweep(settings, backlog, progress),
        lambda result: sweep_state(result[0], backlog.problems),
        is_connected,
    )
