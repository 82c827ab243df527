"""Small records that remember what was done, and who was heard."""

from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from .base import Record
from .errors import Reason
from .message import Text, WithMessages
from .settings import Settings


class Signature(Record):
    """While this is unchanged, so is the content. ctime moves even where a copy keeps the size and mtime."""

    size: int
    mtime_ns: int
    ctime_ns: int


class Fingerprint(Record):
    """A file's hash. It is stored under a hash of the path, so that it does not name a forgotten meeting."""

    format_version: Literal[1] = 1
    signature: Signature
    sha256: str
    was_settled: bool = False


class Written(Record):
    """The hash of each file as we wrote it, which tells a user's edit from our own output."""

    format_version: Literal[1] = 1
    sha256: dict[str, str] = {}


class Entry(WithMessages):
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
    reason: Text | None = None
    folder: str | None = None
    replaced_by: str | None = None
    """The id of the meeting that this file is a fragment of, or another spelling of."""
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


class Headway(Record):
    """How far the run of a recording has come."""

    format_version: Literal[1] = 1
    stage: str
    percent: int | None = None
    seconds_left: int | None = None


class Reader(Record):
    """The language of an output folder's pages."""

    format_version: Literal[1] = 1
    language: str
    is_chosen: bool
    """Otherwise it is that of the first meetings, and only the index has it."""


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


class Problem(WithMessages):
    file: str | None = None
    message: Text


class DigestContent(Record):
    """All that a digest is rendered from."""

    meetings: list[str] = []
    due_from: list[str] = []
    """The meetings whose open actions it lists."""
    problems: list[Problem] = []


class DigestState(Record):
    format_version: Literal[1] = 1
    covers_from: datetime | None = None
    written_at: datetime
    told: dict[str, Told] | None = None
    """By the recording's hash. Release 0.1.0 went by the two times, and has none."""
    digests: dict[str, DigestContent] = {}
    """By file name."""


class Dropped(Record):
    """A file in the inbox that we wrote ourselves, when it was dropped on the page."""

    format_version: Literal[1] = 1
    uri: str
    sha256: str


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
    message: Text
    folder: Path | None = None
    skipped: bool = False
    reason: Reason = Reason.OTHER

    @property
    def exit_code(self) -> int:
        if self.status == "waiting" and self.skipped:
            return 0  # Left to another run, or to a later one.
        return {"complete": 0, "partial": 3}.get(self.status, 2 if self.reason is Reason.WRONG_USAGE else 1)


class Voiceprint(Record):
    format_version: Literal[1] = 1
    name: str
    model_sha256: str
    """The vector means nothing to another model."""
    vector: list[float]
    heard_ms: int
    is_phone: bool
    source_sha256: str
    speaker_id: int | None
    """The recording that it was taken from, and whose it was there."""
    kept_at: datetime


class Note(Record):
    """An idea of the user's that belongs to no meeting."""

    format_version: Literal[1] = 1
    text: str
    made_at: datetime


class Copies(Record):
    """The files that we wrote of a meeting outside its folder, each by its URI, with its hash."""

    format_version: Literal[1] = 1
    kept_current: dict[str, str] = {}
    exported: dict[str, str] = {}
