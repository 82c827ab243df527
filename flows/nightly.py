"""The nightly flow: a sweep on the service's schedule, within the work hours."""

import time
from datetime import UTC, datetime, timedelta
from typing import Any

from prefect import flow, runtime, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.states import Cancelled, Completed, Failed
from prefect.utilities.annotations import opaque

from ..schemas.errors import NightscribeError
from ..schemas.settings import Settings
from ..schemas.state import NightlyState, Problem
from ..stages.archive.digest import write_digest
from ..stages.inbox.queue import Inbox
from ..stages.inbox.timetable import why_not_now, zone
from ..stages.run.speaking import INSTALL, has_extra, speak_digest
from ..stages.run.workbench import Workbench
from ..stages.store.files import write_atomic
from ..stages.store.ledger import Ledger
from ..stages.store.locks import file_lock, try_acquire
from ..stages.store.records import read_if_sound, to_json
from ..stages.system.cures import explain_any
from ..stages.text.printing import printable
from .server.liveness import marked_alive, own_markers
from .service.run_process import LoggedProgress, service_settings
from .sweep import sweep, sweep_state

WAIT_SECONDS = 30


def _run_name() -> str:
    return f"nightly {datetime.now(zone(service_settings())):%Y-%m-%d %H:%M}"


@flow(name="nightly", flow_run_name=_run_name, persist_result=False)
def nightly() -> State[Any]:
    """Process all in the inbox that the ledger does not know, and write a digest."""
    settings, started = service_settings(), datetime.now(UTC)

    def wait_until_allowed() -> None:
        while why_not_now(settings):
            time.sleep(WAIT_SECONDS)

    # After a sleep, the runs of all missed nights start at once. One does the work.
    lock = file_lock(settings.home / "locks/nightly.lock")
    if not try_acquire(lock) or last_nightly(settings) >= runtime.flow_run.scheduled_start_time:
        return Cancelled(name="Skipped", message="Another nightly run covers this night.")
    with marked_alive(own_markers(settings)):
        try:
            backlog = Inbox(settings).look_once_settled()
            outcomes, digest = sweep(settings, backlog, LoggedProgress(), wait_until_allowed)
            state = sweep_state(outcomes, backlog.problems)
            if settings.speak_digest:
                speak(opaque(settings), return_state=True)  # So its failure is its own alone.
        except NightscribeError as error:
            digest = write_digest(
                Ledger(settings.output),
                [Problem(message=printable(error))],
                datetime.now(zone(settings)),
                LoggedProgress().say,
            )
            state = Failed(message=printable(error))
        remember_nightly(settings, started)
    print(f"Nightly run: {state.message}\nDigest: {digest}", flush=True)
    return state


@task(name="speak", cache_policy=NO_CACHE, persist_result=False)
def speak(settings: Any) -> State[Any]:
    try:
        if not has_extra():
            raise NightscribeError(INSTALL)
        with Workbench(settings, LoggedProgress(), manual=False) as workbench:
            spoken = speak_digest(workbench)
    except Exception as error:
        print(f"The digest was not read aloud: {printable(explain_any(error, settings.home))}", flush=True)
        # The cause may quote the minutes, and `forget` could not tell whose.
        return Failed(message="The digest was not read aloud. `nightscribe speak` says why.")
    if spoken is None:
        return Completed(name="Skipped", message="The digest holds no meeting that can be read.")
    return Completed(
        message=f"{spoken.path.name}: {spoken.audio_seconds:g} s, {len(spoken.left_out)} line(s) left out."
    )


def last_nightly(settings: Settings) -> datetime:
    """When the last nightly run that ended had started; before the first, when the service first asked."""
    state = read_if_sound(settings.home / "nightly.json", NightlyState)
    if state and state.started_at > datetime.now(UTC):  # The clock was ahead, and no night until then would run.
        return remember_nightly(settings, datetime.now(UTC) - timedelta(days=1))
    return state.started_at if state else remember_nightly(settings, datetime.now(UTC))


def remember_nightly(settings: Settings, started: datetime) -> datetime:
    write_atomic(settings.home / "nightly.json", to_json(NightlyState(started_at=started)))
    return started
