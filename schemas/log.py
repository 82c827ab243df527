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


class Replacement(Record):
    kind: Literal["replace"] = "replace"
    old: str
    new: str
    places: list[Place] | None = None
    """None is everywhere."""

    def __hash__(self) -> int:
        return hash((self.old, self.new))


class Erasure(Record):
    """A replacement for good. It knows the old words only by a hash, so that a new run can replace them again."""

    kind: Literal["erase"] = "erase"
    salt: str
    sha256: str
    length: int
    new: str
    places: list[Place] | None = None


class Attribution(Record):
    kind: Literal["speaker"] = "speaker"
    speaker: str
    places: list[Place]


class Renaming(Record):
    kind: Literal["rename"] = "rename"
    names: dict[str, str]
    """All at once, so that two can be swapped."""
    by_id: dict[int, str | int] = {}
    """A name, or the id to merge into. With these, names is only for segments that have no speaker's id."""


class Edit(Record):
    """A change to the minutes. What is None stays as it is, and an empty owner or due date is removed."""

    kind: Literal["edit"] = "edit"
    item: int | None = None
    """The item's id."""
    adds: bool = False
    strikes: bool = False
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


Correction = Replacement | Erasure | Attribution | Renaming
"""A change to the transcript."""
Step = Correction | Edit


class Log(Record):
    format_version: Literal[1, 2, 3] = 3
    """2 added erasures, and 3 added edits."""
    corrections: list[Annotated[Step, Field(discriminator="kind")]] = []
