"""Hold a run still halfway."""

from contextlib import contextmanager, suppress

import psutil
from processes import processes_of
from support import wait_for


@contextmanager
def workers_paused(home):
    """From the first finished chunk on, since a fast machine would otherwise finish them all."""
    wait_for(lambda: list(home.glob("checkpoints/*/chunk-*.json")))
    workers = processes_of(home, "transcribe.worker")
    assert workers
    try:
        for worker in workers:
            worker.suspend()
        yield
    finally:
        for worker in workers:
            with suppress(psutil.NoSuchProcess):
                worker.resume()
