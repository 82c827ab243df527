"""corrections.json: the log of all that the user changed in a meeting, in order."""

import datetime
from typing import Annotated, Literal

from pydantic import Field

from .base import Record, Span


class Place(Span):
    """A passage, by its times, since a new run numbers its segments anew."""

    track: int
    alone: bool = False
    """Another speaks meanwhile. Where a segment has these very times, only that one is meant."""

    def holds(self, item: Span, track: int) -> bool:
        return track == self.track and self.start_ms <= (item.start_ms + item.end_ms) // 2 <= self.end_ms


class Logged(Record):
    with_previous: bool = False
    """The same change made the step before, and undo takes them back together."""


class Replacement(Logged):
    kind: Literal["replace"] = "replace"
    old: str
    new: str
    places: list[Place] | None = None
    """None is everywhere."""
    glossary_term: str | None = None
    """What this change added to the glossary. Undo takes it out again."""

    def __hash__(self) -> int:
        return hash((self.old, self.new))


class Erasure(Logged):
    """A replacement for good. It knows the old words only by a hash, so that a new run can replace them again."""

    kind: Literal["erase"] = "erase"
    salt: str
    sha256: str
    length: int
    new: str
    places: list[Place] | None = None


class Attribution(Logged):
    kind: Literal["speaker"] = "speaker"
    speaker: str
    places: list[Place]


class Renaming(Logged):
    kind: Literal["rename"] = "rename"
    names: dict[str, str]
    """All at once, so that two can be swapped."""
    by_id: dict[int, str | int] = {}
    """A name, or the id to merge into. With these, names is only for segments that have no speaker's id."""


class Check(Logged):
    """The user has listened to these doubts. It holds only for a segment or a doubt with these very times."""

    kind: Literal["check"] = "check"
    places: list[Place] = []
    doubts: list[Span] = []


class Edit(Logged):
    """A change to the minutes. What is None stays as it is, and an empty owner or due date is removed."""

    kind: Literal["edit"] = "edit"
    item: int | None = None
    """The item's id."""
    adds: bool = False
    strikes: bool = False
    places: list[Place] | None = None
    """What an added item rests on."""
    quotes: bool = False
    """Its text is what was said there."""
    after: int | None = None
    """The id of the item or topic that it now follows. 0 puts it first."""
    section: str | None = None
    text: str | None = None
    owner: str | None = None
    due: str | None = None
    done: bool | None = None
    title: str | None = None
    date: datetime.date | None = None
    series: str | None = None
    """Empty lets the title decide again."""
    attendees: list[str] | None = None


Correction = Replacement | Erasure | Attribution | Renaming | Check
"""A change to the transcript."""
Step = Correction | Edit


class Log(Record):
    format_version: Literal[1, 2, 3] = 3
    """2 added erasures, and 3 added edits and checks."""
    corrections: list[Annotated[Step, Field(discriminator="kind")]] = []
