"""The settled recordings in the inbox that the ledger does not know as delivered or failed."""

import time
from dataclasses import dataclass
from pathlib import Path

from ...schemas.settings import Settings
from ..store.companions import recordings_beside
from ..store.ledger import Ledger
from .scan import Stamp, check_mounted, scan
from .settle import Settler

LOOK_SECONDS = 0.5


@dataclass(frozen=True)
class Backlog:
    ready: dict[str, Path]
    """By hash, oldest first."""
    unsettled: dict[Path, str | None]
    """With why it can't be read, or None if it is still being written."""
    problems: list[str]


class Inbox:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.ledger = Ledger(settings.output)
        self._settler = Settler(settings.home, settings.settle_seconds)
        # Only spares reading the ledger again for each old file.
        self._finished: set[str] = set()

    def look(self) -> Backlog:
        listing = scan(self.settings)
        # Without its ledger, every old meeting would look new.
        check_mounted(
            self.settings.output, self.settings.home, not self.ledger.folder.exists(), f"make {self.ledger.folder}"
        )
        stamps = listing.recordings | listing.beside
        settled = self._settler.look(stamps)
        new = [path for path, sha256 in settled.items() if sha256 not in self._finished]
        ready: dict[str, Path] = {}
        for path in sorted(new, key=lambda path: (stamps[path][1], path)):
            if self.ledger.is_finished(settled[path]):
                self._finished.add(settled[path])
            elif path in listing.recordings or self._has_come_late(Path(path), stamps[path], settled):
                ready.setdefault(settled[path], Path(path))
        reasons = self._settler.unreadable
        unsettled = {Path(path): reasons.get(path) for path in listing.recordings.keys() - settled}
        return Backlog(ready, unsettled, listing.problems)

    def _has_come_late(self, transcript: Path, stamp: Stamp, settled: dict[str, str]) -> bool:
        """Whether a transcript's recording was delivered without it. An upgrade changes no older meeting."""
        entries = [
            self.ledger.get(settled[str(each)]) for each in recordings_beside(transcript) if str(each) in settled
        ]
        delivered = [each.delivered_at for each in entries if each and each.folder and not self.ledger.is_running(each)]
        if any(moment and moment.timestamp() < stamp[2] / 1e9 for moment in delivered):
            return True
        if delivered:
            self._finished.add(settled[str(transcript)])
        return False

    def look_once_settled(self) -> Backlog:
        """Gives new files their time to settle, once. Those that are still changing are left for the next time."""
        backlog = self.look()
        for wait in (LOOK_SECONDS, max(self.settings.settle_seconds - LOOK_SECONDS, LOOK_SECONDS)):
            if backlog.unsettled or self._settler.is_waiting:
                time.sleep(wait)
                backlog = self.look()
        return backlog
