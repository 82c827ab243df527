"""Forget a meeting everywhere. It is no Prefect flow, since a run would leave the name behind."""

import time
from datetime import UTC, datetime

from ..schemas.errors import UnavailableError
from ..schemas.settings import Settings
from ..stages.meeting.forget import Meeting, clear_digests, clear_home, clear_result
from ..stages.meeting.history import erase_history
from ..stages.store.ledger import CLAIM_SECONDS
from ..stages.store.locks import try_acquire
from ..stages.text.printing import Say
from .server.host import running_service

# A service stores a run's last events, and logs its end, this long after the delivery at most.
LATE_SECONDS = 15


def forget(meeting: Meeting, settings: Settings, say: Say) -> tuple[list[str], list[str]]:
    """What was removed, and what was not."""
    if not try_acquire(claim := meeting.ledger.claim(meeting.sha256), CLAIM_SECONDS):
        raise UnavailableError("A run is working on this meeting. Try again when it has finished.")
    try:
        if running_service(settings.home) and meeting.entries:
            age = (datetime.now(UTC) - meeting.entries[0].updated_at).total_seconds()
            if 0 <= age < LATE_SECONDS:
                say("Waiting for the service to store the last of this meeting's run.")
                time.sleep(LATE_SECONDS - age)
        runs = erase_history(meeting, settings)
        others = clear_home(meeting, settings.home) + clear_digests(meeting)
        others += [f"{runs} run(s) in Prefect's history, with their logs, events and artifacts"] * bool(runs)
        removed = clear_result(meeting, settings.home) + others
    finally:
        claim.release()
    left = [f"{meeting.source}, which is yours to delete; the watcher will not take it again"] * meeting.source.exists()
    left += [f"{path}, which you edited" for path in meeting.ledger.output.glob("index.edited-*")]
    left += [f"its history on {settings.server_url}"] * bool(settings.server_url)
    return removed, [*left, "backups, copies that you sent, other machines' home folders, and the system's own log"]
