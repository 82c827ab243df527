"""summary.json, and what we keep of a model's replies."""

from enum import StrEnum
from typing import Literal

from .base import Record

Section = Literal["overview", "topics", "decisions", "actions", "questions"]
SECTIONS: tuple[Section, ...] = ("overview", "topics", "decisions", "actions", "questions")


class Cited(Record):
    text: str
    segment_ids: list[int]
    """Strongest support first."""


class Item(Cited):
    owner: str | None = None
    due: str | None = None
    """As it was said, such as "by Friday"."""
    start_ms: int | None = None
    """Where a topic begins."""
    doubtful: bool = False
    """It rests on flagged speech."""
    replaces: list[Cited] = []
    """Earlier decisions that this one changes."""
    original: str | None = None
    """The checked text, where text is its translation."""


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
    notes: list[str] = []
    overview: list[Item] = []
    topics: list[Item] = []
    decisions: list[Item] = []
    actions: list[Item] = []
    questions: list[Item] = []
    unverified: list[Unverified] = []


class SavedReply(Record):
    format_version: Literal[1] = 1
    text: str | None
    """None where the request was too large, and was split."""
