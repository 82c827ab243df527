"""summary.json, and what we keep of a model's replies."""

import datetime
from collections.abc import Callable
from enum import StrEnum
from typing import Literal, Self

from .base import Record

Section = Literal["overview", "topics", "decisions", "actions", "questions"]
Kind = Literal["decisions", "actions", "questions"]
SECTIONS: tuple[Section, ...] = ("overview", "topics", "decisions", "actions", "questions")


class Cited(Record):
    text: str
    segment_ids: list[int]
    """Strongest support first."""


class Item(Cited):
    owner: str | None = None
    due: str | None = None
    """As it was said, such as "by Friday"."""
    due_date: datetime.date | None = None
    """Counted from the meeting's day, where that is unambiguous."""
    start_ms: int | None = None
    """Where a topic begins."""
    doubtful: bool = False
    """It rests on flagged speech."""
    replaces: list[Cited] = []
    """Earlier decisions that this one changes."""
    original: str | None = None
    """The checked text, where text is its translation."""
    is_quotation: bool = False
    by_user: bool = False
    """The user added or changed it."""
    done: bool = False


class Possible(Item):
    """Likely, but unsure."""

    section: Kind
    changed_at: int | None = None
    """The id of a later segment that may reverse it."""


class Heading(Record):
    """A section as the user's template has it."""

    section: Section | Literal["possible"] | None = None
    """None for one of the template's own, which holds its items."""
    title: str | None = None
    hidden: bool = False
    items: list[Item] = []


class Fault(StrEnum):
    CITATION = "citation"
    WORDING = "wording"
    NUMBER = "number"
    DATE = "date"
    NAME = "name"
    NEGATION = "negation"
    OWNER = "owner"
    DUE = "due"
    PROPOSAL = "proposal"
    OMISSION = "omission"
    LENGTH = "length"
    INSTRUCTION = "instruction"


class Unverified(Item):
    section: Section
    fault: Fault
    detail: str = ""
    """The words at fault."""
    reason: str


class Summary(Record):
    format_version: Literal[1] = 1
    backend: str
    model: str | None = None
    language: str | None = None
    transcript_sha256: str = ""
    fallback_reason: str | None = None
    """Why the built-in summarizer stood in for the one that was asked for."""
    picked_by: Literal["vectors", "phrases"] | None = None
    """Cue phrases stand in for a missing encoder, and miss most items."""
    notes: list[str] = []
    title: str | None = None
    title_by_user: bool = False
    date: datetime.date | None = None
    date_from: Literal["container tag", "file name", "modification time", "user"] | None = None
    overview: list[Item] = []
    topics: list[Item] = []
    decisions: list[Item] = []
    actions: list[Item] = []
    questions: list[Item] = []
    possible: list[Possible] = []
    layout: list[Heading] = []
    unverified: list[Unverified] = []
    """What a model wrote and the check refused. It is no part of the minutes."""

    @property
    def items(self) -> list[Item]:
        lists = [getattr(self, name) for name in (*SECTIONS, "possible")] + [each.items for each in self.layout]
        return [item for items in lists for item in items]

    def with_items(self, change: Callable[[Item], Item]) -> Self:
        layout = [each.model_copy(update={"items": list(map(change, each.items))}) for each in self.layout]
        lists = {name: list(map(change, getattr(self, name))) for name in (*SECTIONS, "possible")}
        return self.model_copy(update={**lists, "layout": layout})


class SavedReply(Record):
    format_version: Literal[1] = 1
    text: str | None
    """None where the request was too large, and was split."""
