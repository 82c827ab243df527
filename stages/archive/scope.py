"""Which meetings a command is about: a series, one meeting, or a stretch of time."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

from ...schemas.errors import UsageError
from ...schemas.message import Message
from ..text.dates.periods import read_period
from ..text.printing import first_few
from ..text.titles import series_in, series_key

MOST_SERIES_NAMED = 10


@dataclass(frozen=True)
class Scope:
    series: str | None = None
    meeting_id: str | None = None
    since: str | None = None
    until: str | None = None

    def of(self, meetings: Sequence[sqlite3.Row]) -> list[sqlite3.Row]:
        """Those of the catalog's meetings that are meant."""
        key = None if self.series is None else find_series(self.series, meetings)
        since = str(read_period(self.since, "--since").first) if self.since else ""
        until = str(read_period(self.until, "--until").last) if self.until else "9999"
        return [
            each
            for each in meetings
            if key in (None, each["series_key"])
            and self.meeting_id in (None, each["meeting_id"])
            and since <= (each["recorded_at"] or "")[:10] <= until
        ]


EVERYTHING = Scope()


def find_series(typed: str, meetings: Sequence[sqlite3.Row]) -> str:
    """Returns the key of exactly one series. A part of its name will do, and so will a meeting's title."""
    names = {each["series_key"]: each["series"] for each in meetings if each["series_key"]}
    keys = [key for key in (series_key(typed), series_key(series_in(typed))) if key]
    found = [key for key in keys if key in names][:1] or [key for key in names if keys and keys[0] in key]
    if len(found) == 1:
        return found[0]
    listed = first_few([f"“{names[key]}”" for key in found or reversed(names)], MOST_SERIES_NAMED)
    if found:
        raise UsageError(Message("{} fits {} series: {}. Name one.", repr(typed), len(found), listed))
    others = (
        Message("There are: {}.", listed) if names else Message("`nightscribe edit MEETING --series NAME` makes one.")
    )
    raise UsageError(Message("There is no series {}. {}", repr(typed), others))
