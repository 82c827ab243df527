"""summary.json, and what we keep of a model's replies."""

import datetime
from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import Literal, Self, TypeVar

from .base import Record
from .message import Text, WithMessages
from .template import Part, Section
from .transcript import Transcript

Kind = Literal["decisions", "actions", "questions"]
SECTIONS: tuple[Section, ...] = ("overview", "topics", "decisions", "actions", "questions")
POSSIBLE, NOTES, USER_NOTES = "possible", "topic_notes", "user_notes"
READING_ORDER = ("overview", "decisions", "actions", "questions", POSSIBLE, "topics")


class Cited(Record):
    text: str
    segment_ids: list[int]
    """Strongest support first."""


class Item(Cited):
    id: int | None = None
    """Its number in the meeting, which never changes."""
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
    topic_id: int | None = None
    """The topic under which the user put this note."""


AnyItem = TypeVar("AnyItem", bound=Item)


class Topic(Item):
    """Its text is its heading, and it cites its first segment first."""

    notes: list[Item] = []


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

    @property
    def name(self) -> str:
        return self.section or self.title or ""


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


FAULTS = {
    Fault.CITATION: "it cites no segment that exists",
    Fault.WORDING: "the cited words do not support it",
    Fault.NUMBER: "this number was not said there",
    Fault.DATE: "this date was not said there",
    Fault.NAME: "this name was not said there",
    Fault.NEGATION: "the cited words seem to say the opposite",
    Fault.OWNER: "this owner was not named there",
    Fault.DUE: "this due date was not said there",
    Fault.PROPOSAL: "it was only asked or proposed there",
    Fault.OMISSION: "it leaves out what was settled, or its condition",
    Fault.LENGTH: "it is too long to check",
    Fault.INSTRUCTION: "it rests on words that were aimed at the summarizer",
}


class Unverified(Item):
    section: Section
    fault: Fault
    detail: str = ""
    """The words at fault."""
    reason: str


class Summary(WithMessages):
    format_version: Literal[1] = 1
    backend: str
    model: str | None = None
    language: str | None = None
    transcript_sha256: str = ""
    fallback_reason: Text | None = None
    """Why the built-in summarizer stood in for the one that was asked for."""
    picked_by: Literal["vectors", "phrases"] | None = None
    """Cue phrases stand in for a missing encoder, and miss most items."""
    notes: list[Text] = []
    title: str | None = None
    title_by_user: bool = False
    date: datetime.date | None = None
    date_from: Literal["container tag", "file name", "modification time", "user"] | None = None
    series: str | None = None
    """From the user or a calendar. Without it, the title says which series it is in."""
    attendees: list[str] = []
    """Those whom a calendar names. They may not have come."""
    overview: list[Item] = []
    topics: list[Topic] = []
    decisions: list[Item] = []
    actions: list[Item] = []
    questions: list[Item] = []
    possible: list[Possible] = []
    user_notes: list[Item] = []
    """The user's own notes or agenda. Nobody said them."""
    layout: list[Heading] = []
    last_item_id: int | None = None
    """The highest that was ever given, so that none is given twice. None before release 0.3.0."""
    unverified: list[Unverified] = []
    """What a model wrote and the check refused. It is no part of the minutes."""

    @property
    def headings(self) -> list[Heading]:
        """In reading order: the template's, and then the sections that it does not name."""
        named = {heading.section for heading in self.layout}
        return [*self.layout, *(Heading(section=name) for name in READING_ORDER if name not in named)]

    @property
    def lists(self) -> dict[str, list[Item]]:
        """Copies of the lists of items, by their headings' names. The notes of all topics are a list of their own."""
        usual = {name: list(getattr(self, name)) for name in (*SECTIONS, POSSIBLE, USER_NOTES)}
        usual[NOTES] = [note for topic in self.topics for note in topic.notes]
        return usual | {heading.name: list(heading.items) for heading in self.layout if not heading.section}

    @property
    def items(self) -> list[Item]:
        return [item for items in self.lists.values() for item in items]

    def with_template(self, parts: Sequence[Part]) -> Self:
        """Orders, renames and hides the sections. One of its own keeps the items that it has, and so do former ones."""
        own = {heading.title: heading for heading in self.layout if not heading.section}
        layout = [
            Heading(section=part.show, title=part.title, hidden=part.hidden)
            if part.show
            else own.pop(part.title, Heading(title=part.title)).model_copy(update={"hidden": part.hidden})
            for part in parts
        ]
        return self.model_copy(update={"layout": [*layout, *own.values()]})

    def with_lists(self, lists: dict[str, list[Item]]) -> Self:
        layout = [each if each.section else each.model_copy(update={"items": lists[each.name]}) for each in self.layout]
        usual = {name: lists[name] for name in (*SECTIONS, POSSIBLE, USER_NOTES)}
        topics = [Topic.model_validate(dict(each) | {"notes": []}) for each in lists["topics"]]
        topics.sort(key=lambda each: (not each.segment_ids, each.segment_ids[:1]))
        overview = list(lists["overview"])
        for note in lists[NOTES]:
            (topic_of(note, topics).notes if topics else overview).append(note)
        return self.model_copy(update=usual | {"overview": overview, "topics": topics, "layout": layout})

    def with_items(self, change: Callable[[Item], Item]) -> Self:
        return self.with_lists({name: list(map(change, items)) for name, items in self.lists.items()})

    def reworded(self, change: Callable[[str], str]) -> Self:
        """Changes the title, and each item's text, owner and due date."""

        def reword(item: Item) -> Item:
            owner, due = item.owner and change(item.owner), item.due and change(item.due)
            return item.model_copy(update={"text": change(item.text), "owner": owner or None, "due": due or None})

        return self.with_items(reword).model_copy(update={"title": (self.title and change(self.title)) or None})

    def with_doubts(self, transcript: Transcript) -> Self:
        """Marks the items that rest on doubtful speech, or whose owner may be another speaker."""
        segments = {segment.id: segment for segment in transcript.segments}

        def mark(item: Item) -> Item:
            cited = [segments[number] for number in item.segment_ids if number in segments]
            unsure_speakers = {segment.speaker for segment in cited if segment.has_uncertain_speaker} - {None}
            is_doubtful = any(segment.is_doubtful for segment in cited) or item.owner in unsure_speakers
            return item.model_copy(update={"doubtful": is_doubtful})

        return self.with_items(mark)


def topic_of(note: Item, topics: Sequence[AnyItem]) -> AnyItem:
    """Where the user put it, or else where it was said. A note that cites nothing is the last topic's."""
    if chosen := [each for each in topics if note.topic_id and each.id == note.topic_id]:
        return chosen[0]
    if not note.segment_ids:
        return topics[-1]
    begun = [each for each in topics if each.segment_ids and each.segment_ids[0] <= note.segment_ids[0]]
    return max(begun, key=lambda each: each.segment_ids[0], default=topics[0])


class Said(Record):
    text: str
    speaker: str | None


class OriginalSummary(Summary):
    """summary.original.json: the minutes as the summarizer wrote them."""

    corrected_segments: dict[int, Said] | None = None
    """What the summarizer read, where that differed from the original transcript. None before release 0.3.0."""
    is_outdated: bool = False
    """transcript.json was edited by hand after they were written."""


class SavedReply(Record):
    format_version: Literal[1] = 1
    text: str | None
    """None where the request was too large, and was split."""
