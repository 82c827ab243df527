"""Note how far a run has come, beside its claim, where `status` and the index can read it."""

import time
from contextlib import suppress
from pathlib import Path

from ...schemas.state import Headway
from ..store.files import write_atomic
from ..store.records import to_json

# Those that a user waits for. The others are brief, or run beside these.
SHOWN_STAGES = ("load", "decode", "find_speech", "transcribe", "summarize")


class HeadwayFile:
    def __init__(self, path: Path) -> None:
        self._path, self._stage, self._started = path, "", 0.0

    def stage(self, name: str) -> None:
        if name in SHOWN_STAGES and name != self._stage:
            self._stage, self._started = name, time.monotonic()
            self._write(Headway(stage=name))

    def advance(self, share: float) -> None:
        """The rest of the stage is taken to go as fast as this share of it did."""
        seconds_left = (time.monotonic() - self._started) * (1 - share) / share
        self._write(Headway(stage=self._stage, percent=int(100 * share), seconds_left=round(seconds_left)))

    def remove(self) -> None:
        with suppress(OSError):
            self._path.unlink()

    def _write(self, headway: Headway) -> None:
        with suppress(OSError):  # Failing to show something never fails the run.
            write_atomic(self._path, to_json(headway))
