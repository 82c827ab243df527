"""What a run shows in the Prefect UI. Failing to show something never fails the run."""

import os
import time
from itertools import accumulate
from pathlib import Path
from typing import Any, cast
from urllib.parse import urlsplit
from uuid import UUID

from prefect import get_run_logger
from prefect.artifacts import create_markdown_artifact, create_progress_artifact, update_progress_artifact
from prefect.client.schemas.objects import State
from prefect.settings import get_current_settings
from prefect.states import Cancelled, Completed, Failed

from ...schemas.chunk import Chunk
from ...schemas.errors import CancelledError, Reason
from ...schemas.settings import is_loopback
from ...schemas.state import Outcome
from ...stages.export.document import table
from ...stages.run.job import Job
from ...stages.run.workbench import Workbench
from ...stages.store.results import MINUTES
from ...stages.text.printing import clock, printable
from ...stages.transcribe.result import ChunkResult
from .environment import OWN_API_VARIABLE
from .liveness import ask_server, is_cancelled

PROGRESS_EVERY_SECONDS = 5
# A longer table is slow to store and to show.
MOST_FINDINGS = 500


class ChunkWatch:
    """Follows a recording's chunks in their order, on the console, in the UI and in the index."""

    def __init__(self, job: Job, workbench: Workbench, chunks: list[Chunk], duration_ms: int, at_once: int) -> None:
        self.at_once = at_once
        self._job, self._workbench, self._duration_ms = job, workbench, duration_ms
        self._ends_ms, self._done = list(accumulate(chunk.length_ms for chunk in chunks)), 0
        self._id: UUID | None = None
        self._shown_at = self._asked_at = time.monotonic()
        if chunks:
            workbench.progress.advance(job.name, 0, duration_ms)

    def check_cancelled(self) -> None:
        """No runner watches over a run that was started on the command line, or as a subflow."""
        if time.monotonic() - self._asked_at >= PROGRESS_EVERY_SECONDS:
            self._asked_at = time.monotonic()
            if is_cancelled():
                raise CancelledError

    def advance(self) -> None:
        """Shows the next chunk as done, on the recording's scale."""
        share, self._done = self._ends_ms[self._done] / self._ends_ms[-1], self._done + 1
        self._job.headway.advance(share)
        self._workbench.progress.advance(self._job.name, round(share * self._duration_ms), self._duration_ms)
        if share == 1 or time.monotonic() - self._shown_at >= PROGRESS_EVERY_SECONDS:
            self._shown_at = time.monotonic()
            ask_server(lambda: self._show(100 * share))

    def stop(self, error: BaseException) -> None:
        """After an error the running chunks may finish, and keep their checkpoints. A signal does not wait."""
        if not isinstance(error, Exception):
            self._workbench.release_engine()

    def _show(self, percent: float) -> None:
        if self._id is None:
            self._id = cast(UUID, create_progress_artifact(percent, "progress", "Chunks transcribed"))
        else:
            update_progress_artifact(self._id, percent)


def may_show_speech() -> bool:
    """A flow of the user's own may report to another machine, such as Prefect Cloud."""
    url = get_current_settings().api.url
    return not url or is_loopback(urlsplit(url).hostname) or url == os.environ.get(OWN_API_VARIABLE)


def chunk_name(parameters: dict[str, Any]) -> str:
    return f"chunk {parameters['chunk'].index} at {clock(parameters['chunk'].extent.start_ms)}"


def chunk_state(result: ChunkResult) -> State[Any]:
    attempts = result.report.attempts
    for number, attempt in enumerate(attempts, 1):
        for finding in attempt.findings:
            detail = finding.message if may_show_speech() else "see run.json"
            get_run_logger().warning("Attempt %d, %s: %s", number, finding.kind, detail)
    if result.gaps:
        return Failed(name="Gap", message=result.gaps[0].reason, data=result)
    if len(attempts) > 1:
        return Completed(name="Retried", message=f"{len(attempts)} attempts", data=result)
    return Completed(name="Cached" if attempts[0].from_checkpoint else "Completed", data=result)


def show_result(folder: Path, heard: list[ChunkResult]) -> None:
    if not may_show_speech():
        return
    rows = [
        (report.index, clock(report.start_ms), number, "yes" if attempt.accepted else "no", found.kind, found.message)
        for report in (result.report for result in heard)
        for number, attempt in enumerate(report.attempts, 1)
        for found in attempt.findings
    ]
    header = ["Chunk", "Starts", "Attempt", "Used", "Finding", "Detail"]
    findings = table(header, rows[:MOST_FINDINGS]) if rows else "No findings."
    if len(rows) > MOST_FINDINGS:
        findings += f"\n{len(rows) - MOST_FINDINGS} more are in run.json."
    minutes = folder / MINUTES
    ask_server(lambda: create_markdown_artifact(findings, "findings", "What the validator found"))
    ask_server(lambda: create_markdown_artifact(minutes.read_text("utf-8"), "minutes", "The minutes"))


def final_state(outcome: Outcome) -> State[Any]:
    message = printable(outcome.message) if may_show_speech() else None  # It may quote a correction.
    if outcome.skipped:
        return Completed(name="Skipped", message=message)
    if outcome.reason is Reason.CANCELLED:
        return Cancelled(message=message)
    if outcome.status == "complete":
        return Completed(message=message)
    # Partial is a kind of Failed, so that it stands out from good runs in the list.
    return Failed(name={"partial": "Partial", "waiting": "Postponed"}.get(outcome.status, "Failed"), message=message)
