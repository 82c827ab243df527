"""What was delivered or failed: one small file a recording, which several machines can share."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import BaseFileLock

from ...schemas.errors import NewerFormatError
from ...schemas.state import Entry
from .files import write_atomic
from .locks import file_lock, is_held
from .records import read_if_sound, to_json

HIDDEN_FOLDER = ".nightscribe"
# Others hold a claim for an instant when they ask whether it is held.
CLAIM_SECONDS = 2


class Ledger:
    def __init__(self, output: Path) -> None:
        self.output = output
        self.folder = output / HIDDEN_FOLDER / "ledger"

    def get(self, sha256: str) -> Entry | None:
        return read_if_sound(self._place(sha256), Entry)

    def files(self) -> list[Path]:
        """A sync program's conflict copy has a longer name, and is no entry."""
        return sorted(self.folder.glob("[0-9a-f]" * 64 + ".json"))

    def entries(self, skip_newer: bool = False) -> list[Entry]:
        found = []
        for path in self.files():
            try:
                found.append(read_if_sound(path, Entry))
            except NewerFormatError:
                if not skip_newer:
                    raise
        return sorted(filter(None, found), key=lambda entry: entry.updated_at)

    def update(self, sha256: str, **changes: Any) -> Entry:
        """Call it only while holding the recording's claim."""
        before = self.get(sha256)
        return self.put(Entry(**(dict(before or {}) | {"sha256": sha256, "updated_at": datetime.now(UTC)} | changes)))

    def put(self, entry: Entry) -> Entry:
        write_atomic(self._place(entry.sha256), to_json(entry))
        return entry

    def forget(self, sha256: str) -> None:
        self._place(sha256).unlink(missing_ok=True)

    def remove_copies(self, sha256: str) -> None:
        """Removes the copies that a sync program has made of an entry."""
        for path in self.folder.glob(f"{sha256}?*.json"):
            path.unlink(missing_ok=True)

    def claim(self, sha256: str) -> BaseFileLock:
        """Held while a recording is worked on. The system frees it when its holder dies."""
        return file_lock(self._claim_place(sha256))

    def headway_place(self, sha256: str) -> Path:
        """What stands there counts only while the claim is held."""
        return self._claim_place(sha256).with_suffix(".json")

    def is_running(self, entry: Entry) -> bool:
        return entry.unfinished_tries > 0 and self.is_claimed(entry.sha256)

    def is_claimed(self, sha256: str) -> bool:
        return self._claim_place(sha256).exists() and is_held(self._claim_place(sha256))

    def is_finished(self, sha256: str) -> bool:
        """A damaged entry counts too: doing an old meeting again is only for `run` and `retry` to decide."""
        entry = self.get(sha256)
        return entry.status != "waiting" if entry else self._place(sha256).exists()

    def _place(self, sha256: str) -> Path:
        return self.folder / f"{sha256}.json"

    def _claim_place(self, sha256: str) -> Path:
        return self.folder.with_name("claims") / f"{sha256}.lock"


def ledger_of(result: Path) -> Ledger:
    """The nearest one above a result, which may lie in any subfolder of the output folder."""
    above = [Ledger(folder) for folder in result.parents]
    return next((ledger for ledger in above if ledger.folder.parent.exists()), above[0])
