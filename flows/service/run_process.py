"""The service starts a process for each run. This is what such a process gets from it."""

import logging
import os
import threading
import time
from functools import cache
from pathlib import Path

import psutil
from prefect import get_run_logger

from ...schemas.settings import Settings
from ...schemas.state import Outcome
from ...stages.config.glossary import with_own_glossary
from ...stages.run.progress import Progress
from ...stages.text.printing import printable

# Set by the service for the runs that it starts.
SETTINGS_VARIABLE, PID_VARIABLE = "_NIGHTSCRIBE_SERVICE_SETTINGS", "_NIGHTSCRIBE_SERVICE_PID"


class LoggedProgress(Progress):
    def __init__(self) -> None:
        self._logger = get_run_logger()

    def say(self, message: str) -> None:
        self._logger.info("%s", printable(message))

    def finish(self, outcome: Outcome) -> None:
        print(f"{Path(outcome.source).name}: {outcome.status}. {outcome.message}", flush=True)  # The service shows it.


@cache
def service_settings() -> Settings:
    # A task that ends while the process does can't send its last line, and logging would print a traceback for that.
    logging.raiseExceptions = False
    threading.Thread(target=_exit_with_service, args=[int(os.environ[PID_VARIABLE])], daemon=True).start()
    return with_own_glossary(Settings.model_validate_json(os.environ[SETTINGS_VARIABLE]))


def _exit_with_service(pid: int) -> None:
    """After kill -9 of the service its runs have no server, and must not hold the machine."""
    try:
        service = psutil.Process(pid)
        while service.is_running() and service.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    finally:
        os._exit(1)
