"""Take a file into the recording flow. One with nothing to do ends before Prefect is even imported."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ...schemas.state import Outcome
from ...stages.run.recording import Recording
from ...stages.run.workbench import Workbench


def process(
    workbench: Workbench, source: Path, connect: Callable[[], bool], force: bool = False, joined: Sequence[Path] = ()
) -> Outcome:
    """connect says whether there is a Prefect server. It is called only if there is work, while the engine loads."""
    with Recording(workbench, source, force, joined) as recording:
        try:
            job = recording.begin()
            if isinstance(job, Outcome):
                return job
            is_connected = connect()
            from ..recording import run_recording

            return run_recording(recording, job, is_connected)
        except Exception as error:
            return recording.fail(error)
