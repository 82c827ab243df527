"""Small records that remember what was done."""

from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from .base import Record
from .errors import Reason
from .settings import Settings


class Signature(Record):
    """While this is unchanged, so is the content. ctime moves even where a copy keeps the size and mtime."""

    size: int
    mtime_ns: int
    ctime_ns: int


class Fingerprint(Record):
    """Its file is named after a hash of the path, so that nothing here tells the name of a forgotten meeting."""

    format_version: Literal[1] = 1
    signature: Signature
    sha256: str
    was_settled: bool = False


class Written(Record):
    """The hash of each file as we wrote it, which tells a user's edit from our own output."""

    format_version: Literal[1] = 1
    sha256: dict[str, str] = {}


class Entry(Record):
    """One recording in the ledger."""

    format_version: Literal[1] = 1
    sha256: str
    source_uri: str
    """Empty for a meeting that was forgotten, whose status is superseded."""
    part_uris: list[str] = []
    """Further files that were joined to it."""
    status: Literal["waiting", "complete", "partial", "failed", "superseded"] = "waiting"
    updated_at: datetime
    delivered_at: datetime | None = None
    """None for a delivery by release 0.1.0."""
    reason: str | None = None
    folder: str | None = None
    settings: dict[str, Any] = {}
    """Those that shaped the text, for `retry`."""
    settings_key: str | None = None
    needs_only_minutes: bool = False
    """The transcript is whole, but the summarizer that was asked for failed."""
    lacks_voices: bool = False
    """They were wanted, and could not be told apart."""
    unfinished_tries: int = 0
    """Raised when work starts and cleared when it ends in order, so it counts crashes."""
    size: int = 0
    samples: dict[int, str] = {}
    """Hashes of small blocks by offset, which recognise the rest of a file that was taken too early."""


class Mount(Record):
    """The file system that a folder was last seen on."""

    format_version: Literal[1] = 1
    uri: str


class Told(Record):
    """A delivery or a failure that a digest holds."""

    digest: str
    at: datetime | None
    """Only tells it from a later one of the same recording. Clocks go wrong, so it is never compared for order."""
    is_delivery: bool


class DigestState(Record):
    format_version: Literal[1] = 1
    covers_from: datetime | None = None
    written_at: datetime
    told: dict[str, Told] | None = None
    """By the recording's hash. Release 0.1.0 went by the two times, and has none."""


class NightlyState(Record):
    format_version: Literal[1] = 1
    started_at: datetime


class ServiceRecord(Record):
    """How other commands reach the running service. Only the user can read it."""

    format_version: Literal[1] = 1
    url: str
    secret: str = Field(repr=False)
    settings: Settings


class Outcome(Record):
    """What became of one file."""

    source: str
    status: Literal["complete", "partial", "failed", "waiting"]
    message: str
    folder: Path | None = None
    skipped: bool = False
    reason: Reason = Reason.OTHER

    @property
    def exit_code(self) -> int:
        if self.status == "waiting" and self.skipped:
            return 0  # Left to another run, or to a later one.
        return {"complete": 0, "partial": 3}.get(self.status, 2 if self.reason is Reason.WRONG_USAGE else 1)
