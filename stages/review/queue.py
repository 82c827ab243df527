"""The recordings that have no whole result yet, as the index lists them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from ...schemas.settings import Settings
from ..inbox.status import Row, headway_in_words, overview
from ..store.companions import may_be_transcript
from ..store.files import short_key


@dataclass(frozen=True)
class Queued:
    row: Row
    is_started: bool
    """From the index. It may still wait for its turn."""

    @property
    def name(self) -> str:
        return Path(self.row.source).name

    @property
    def key(self) -> str:
        return short_key(self.row.source, self.row.id or "")

    @property
    def headway(self) -> str:
        return headway_in_words(self.row)

    @property
    def is_busy(self) -> bool:
        return self.is_started or self.row.status == "running"


@dataclass(frozen=True)
class Queue:
    recordings: list[Queued]
    passed_over: list[str]
    problems: list[str]
    deliveries: str
    """Changes whenever a meeting is delivered, changed in its standing, or forgotten."""


def queue_of(settings: Settings, started: Collection[str], failures: Mapping[str, str]) -> Queue:
    """started and failures are by file, for the runs that the index has started."""
    standing = overview(settings)
    rows = [row for row in standing.recordings if row.status != "complete"]
    listed = {row.source for row in standing.recordings}
    problems = standing.problems if settings.inbox.exists() else []  # The first upload makes the inbox.
    return Queue(
        recordings=[Queued(_with_failure(row, failures), row.source in started) for row in rows],
        passed_over=[Path(path).name for path in standing.ignored if not may_be_transcript(path)],
        problems=problems + [why for source, why in failures.items() if source not in listed],
        deliveries=short_key(*(f"{row.id} {row.updated_at}" for row in standing.recordings if row.folder)),
    )


def _with_failure(row: Row, failures: Mapping[str, str]) -> Row:
    has_failed = row.source in failures and row.status != "running"
    return replace(row, status="failed", reason=failures[row.source]) if has_failed else row
