"""The service: a Prefect server with its UI, a runner for the two deployments, and the watcher."""

import contextvars
import json
import logging
import os
import signal
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any, cast
from uuid import UUID

from prefect import get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.objects import StateType
from prefect.runner import Runner
from prefect.schedules import Cron
from prefect.states import Crashed
from prefect.types.entrypoint import EntrypointType
from pydantic import SecretStr

from ...schemas.errors import NightscribeError
from ...schemas.settings import Settings
from ...stages.inbox.timetable import next_nightly, zone_name
from ...stages.store.home import check_room
from ...stages.text.printing import printable
from ..nightly import last_nightly
from ..nightly import nightly as nightly_flow
from ..server.host import Server
from ..server.liveness import crash_dead_runs
from . import deployed, run_process
from .watcher import Watcher, read_runs

# One run transcribes, the next starts up meanwhile, and one is left for the nightly run or one from the UI.
MOST_RUNS = 3
POLL_SECONDS = 3
LOOK_SECONDS = 1
# Looking at a large inbox takes at most this share of the time.
LOOKING_SHARE = 0.006
LONGEST_LOOK_SECONDS = 30
# A run that a machine took but never started, because that machine died.
STUCK_PENDING = timedelta(minutes=5)
SEEK_DEAD_SECONDS = 60

log = logging.getLogger("nightscribe")


async def run_service(settings: Settings, server: Server | None, ready: Callable[[], None]) -> None:
    """Until SIGINT or SIGTERM. Without a server of its own, it only takes runs from another machine's."""
    os.environ[run_process.PID_VARIABLE] = str(os.getpid())
    for_runs = settings.model_dump(mode="json", exclude={"api_secret", "database_url"})
    keys = {
        name: value.get_secret_value() for name, value in settings if name in for_runs and isinstance(value, SecretStr)
    }
    os.environ[run_process.SETTINGS_VARIABLE] = json.dumps(for_runs | keys)
    runner = Runner(name="nightscribe", query_seconds=POLL_SECONDS, limit=MOST_RUNS, pause_on_shutdown=False)

    async def deploy(flow: Any, **schedule: Any) -> UUID:
        deployment = await flow.ato_deployment("inbox", entrypoint_type=EntrypointType.MODULE_PATH, **schedule)
        return await runner.aadd_deployment(deployment)

    recordings = await deploy(deployed.recording)
    stop = threading.Event()
    if server:
        with get_client(sync_client=True) as client:
            schedules = [] if settings.mode == "watch" else [Cron(settings.cron, timezone=zone_name(settings))]
            last_nightly(settings)
            nightly = await deploy(nightly_flow, schedules=schedules)
            for deployment in (recordings, nightly):
                _crash_pending(client, deployment, timedelta(0))
            crash_dead_runs(settings)
            _catch_up(settings, client, nightly)
        arguments = (_keep_watch, settings, server, recordings, stop)
        threading.Thread(target=contextvars.copy_context().run, args=arguments, daemon=True).start()
    signal.signal(signal.SIGINT, runner.handle_sigterm)
    ready()
    try:
        await cast(Any, runner.start())
    finally:
        stop.set()
    if server and server.process.poll() is not None:
        raise NightscribeError(f"The Prefect server ended unexpectedly; see {server.log}. Start the service again.")


def _catch_up(settings: Settings, client: SyncPrefectClient, nightly: UUID) -> None:
    """One run for all the nights that were missed."""
    now = datetime.now(UTC)
    for run in read_runs(client, nightly, [StateType.SCHEDULED]):
        if run.expected_start_time and run.expected_start_time <= now:
            client.delete_flow_run(run.id)
    due = next_nightly(settings, after=last_nightly(settings))
    if due and due <= now:
        log.info("The nightly run of %s was missed, so one starts now.", f"{due:%Y-%m-%d %H:%M}")
        client.create_flow_run_from_deployment(nightly, tags=["catch-up"])


def _crash_pending(client: SyncPrefectClient, deployment: UUID, older_than: timedelta) -> None:
    for run in read_runs(client, deployment, [StateType.PENDING]):
        if run.state and datetime.now(UTC) - run.state.timestamp >= older_than:
            client.set_flow_run_state(run.id, Crashed(message="Its process never started."), force=True)


def _keep_watch(settings: Settings, server: Server, recordings: UUID, stop: threading.Event) -> None:
    reported: list[str] = []
    pause, sought_dead = 0.0, time.monotonic()
    with get_client(sync_client=True) as client:
        watcher = Watcher(settings, client, recordings)
        while not stop.wait(pause):
            if server.process.poll() is not None:
                os.kill(os.getpid(), signal.SIGTERM)
                return
            started = time.thread_time()
            try:
                check_room(settings.home)
                if time.monotonic() - sought_dead >= SEEK_DEAD_SECONDS:
                    sought_dead = time.monotonic()
                    crash_dead_runs(settings)
                    _crash_pending(client, recordings, STUCK_PENDING)
                problems = watcher.look() if settings.mode != "nightly" else []
            except Exception as error:  # The service must outlive any one bad look.
                problems = [printable(error if isinstance(error, NightscribeError) else repr(error))]
            for problem in set(problems) - set(reported):
                log.error("%s", problem)
            reported = problems
            pause = min(max(LOOK_SECONDS, (time.thread_time() - started) / LOOKING_SHARE), LONGEST_LOOK_SECONDS)
