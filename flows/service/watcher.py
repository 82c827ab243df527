"""Hand the inbox's settled recordings to Prefect, a few at a time. The queue itself is the inbox and the ledger."""

import logging
import time
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import FlowRun, StateType
from prefect.exceptions import ObjectNotFound

from ...schemas.errors import CancelledError
from ...schemas.settings import Settings
from ...stages.inbox.queue import Inbox
from ...stages.inbox.timetable import why_not_now
from ...stages.store.locks import try_acquire
from ...stages.store.paths import path_from_uri
from ...stages.text.printing import printable
from .deployed import to_parameter

# Enough that no machine idles; few enough that the order and the work hours hold.
MOST_UNCLAIMED = 2
# The pause before another try doubles, so that a full disk does not fill the history with runs.
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 5, 900
UNFINISHED = [StateType.SCHEDULED, StateType.PENDING, StateType.RUNNING, StateType.CANCELLING]

log = logging.getLogger("nightscribe")


@dataclass
class Handed:
    run_id: UUID | None = None
    times: int = 0
    not_before: float = 0


def read_runs(client: SyncPrefectClient, deployment: UUID, states: list[StateType]) -> list[FlowRun]:
    wanted = {"deployment_id": {"any_": [deployment]}, "state": {"type": {"any_": states}}}
    return client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(wanted))


class Watcher:
    def __init__(self, settings: Settings, client: SyncPrefectClient, deployment: UUID) -> None:
        self.settings, self.client, self.deployment = settings, client, deployment
        self.inbox = Inbox(settings)
        self._handed: dict[str, Handed] = {}

    def look(self) -> list[str]:
        """Returns the inbox's problems."""
        backlog = self.inbox.look()
        for sha256 in self._handed.keys() - backlog.ready.keys():
            if entry := self.inbox.ledger.get(sha256):
                log.info(
                    "%s: %s. %s",
                    printable(path_from_uri(entry.source_uri).name),
                    entry.status,
                    entry.reason or f"See {entry.folder}",
                )
            del self._handed[sha256]
        if backlog.ready and not why_not_now(self.settings):
            self._hand_over(backlog.ready)
        return backlog.problems

    def _hand_over(self, ready: dict[str, Path]) -> None:
        runs = read_runs(self.client, self.deployment, UNFINISHED)
        active = {run.parameters.get("path") for run in runs} | {run.id for run in runs}
        room = MOST_UNCLAIMED - sum(run.state_type is StateType.SCHEDULED and "watcher" in run.tags for run in runs)
        for sha256, path in ready.items():
            if room <= 0:
                return
            parameter, handed = to_parameter(path, self.settings.inbox), self._handed.setdefault(sha256, Handed())
            if parameter in active or handed.run_id in active or self.inbox.ledger.is_claimed(sha256):
                continue
            if handed.run_id:
                self._note_end(sha256, path, handed.run_id, handed)
            elif time.monotonic() >= handed.not_before:
                handed.run_id = self.client.create_flow_run_from_deployment(
                    self.deployment,
                    parameters={"path": parameter, "automatic": True},
                    name=printable(path.name),
                    tags=["watcher"],
                ).id
                room -= 1

    def _note_end(self, sha256: str, path: Path, run_id: UUID, handed: Handed) -> None:
        """Its run ended with the recording still undone: it crashed, was postponed, or was cancelled in the queue."""
        handed.not_before = time.monotonic() + min(FIRST_PAUSE_SECONDS * 2**handed.times, LONGEST_PAUSE_SECONDS)
        handed.run_id, handed.times = None, handed.times + 1
        try:
            run = self.client.read_flow_run(run_id)
        except ObjectNotFound:
            return
        claim = self.inbox.ledger.claim(sha256)
        if run.state_type is StateType.CANCELLED and self._was_asked_to_cancel(run_id) and try_acquire(claim):
            try:
                if not self.inbox.ledger.is_finished(sha256):
                    facts = {"source_uri": path.as_uri(), "size": path.stat().st_size, "reason": str(CancelledError())}
                    self.inbox.ledger.update(sha256, status="failed", **facts)
            finally:
                claim.release()
        elif run.state and not run.state.is_completed() and not self.inbox.ledger.is_finished(sha256):
            log.warning("%s will be tried again: %s", printable(path.name), run.state.message)

    def _was_asked_to_cancel(self, run_id: UUID) -> bool:
        """A runner that stops cancels its runs too, but only those that it has taken, and without asking first."""
        history = {state.type for state in self.client.read_flow_run_states(run_id)}
        return StateType.CANCELLING in history or StateType.PENDING not in history
