"""Tell when a file has stopped changing."""

import time
from dataclasses import dataclass
from pathlib import Path

from ...schemas.errors import NightscribeError
from ...schemas.message import Message
from ..store.identity import Fingerprints, hash_file
from ..system.cures import cure_for
from .scan import Stamp


@dataclass
class Watched:
    stamp: Stamp
    since: float
    sha256: str | None = None
    is_settled: bool = False


class Settler:
    """A file is settled when its stamps and its content are the same at both ends of the waiting time.

    Stamps alone are not enough: a copy may set the size first and keep an old mtime, and shares cache stamps.
    """

    def __init__(self, home: Path, settle_seconds: float) -> None:
        self._fingerprints, self._seconds = Fingerprints(home), settle_seconds
        self._files: dict[str, Watched] = {}
        self.unreadable: dict[str, str] = {}

    @property
    def is_waiting(self) -> bool:
        return not all(file.is_settled for file in self._files.values())

    def look(self, stamps: dict[str, Stamp]) -> dict[str, str]:
        """The hash of each settled file, by path."""
        before, self._files = self._files, {}
        self.unreadable = {path: reason for path, reason in self.unreadable.items() if path in stamps}
        for path, stamp in stamps.items():
            file = before.get(path)
            try:
                if file is None or file.stamp != stamp:
                    file = self._first_look(path, stamp)
                elif not file.is_settled:
                    self._look_again(path, file)
            except (OSError, NightscribeError) as error:
                # Busy, changing or briefly unreadable: its wait starts again.
                if isinstance(error, OSError):
                    self.unreadable[path] = Message("It can't be read ({}). {}", error.strerror, cure_for(error))
                file = Watched(stamp, time.monotonic())
            self._files[path] = file
        return {path: file.sha256 for path, file in self._files.items() if file.is_settled and file.sha256}

    def _first_look(self, path: str, stamp: Stamp) -> Watched:
        known = self._fingerprints.known(Path(path))
        if known and known.was_settled:
            return Watched(stamp, 0, known.sha256, is_settled=True)
        return Watched(stamp, time.monotonic())

    def _look_again(self, path: str, file: Watched) -> None:
        is_due = time.monotonic() - file.since >= self._seconds
        if file.sha256 is None or is_due:
            fingerprint = hash_file(Path(path))
            self.unreadable.pop(path, None)
            if file.sha256 == fingerprint.sha256:
                file.is_settled = True
                self._fingerprints.remember(Path(path), fingerprint.model_copy(update={"was_settled": True}))
            elif file.sha256 is not None:
                file.since = time.monotonic()
            file.sha256 = fingerprint.sha256
