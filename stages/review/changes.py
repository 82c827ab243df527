"""What a report can ask for. Each change goes into the log that the commands write, and returns what to tell."""

import re
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from ...schemas.correction import Attribution, Erasure, Replacement
from ...schemas.errors import UsageError
from ...schemas.transcript import Segment
from ..config.glossary import glossary_place, glossary_with
from ..export.minutes import Minutes
from ..export.people import Person, people
from ..meeting.delivered import Delivered
from ..meeting.earlier import read_edits
from ..meeting.editing import LONGEST_TEXT, key_of, new_edit, numbered_items
from ..meeting.names import renaming_of
from ..meeting.speakers import hear_voices, keep_voices, warn_of_outdated_voices
from ..meeting.typed import places_of
from ..replay.transcript import LETTER, corrected, describe, word_pattern
from ..store.files import write_atomic
from ..text.chinese import folded
from ..text.printing import Say, one_line

Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=LONGEST_TEXT)]
Words = Annotated[Text, StringConstraints(min_length=1)]


class Asked(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Correct(Asked):
    kind: Literal["correct"]
    old: Words
    new: Text
    segment: int | None = None
    """None is throughout."""
    offset: int = 0
    """Where in the segment, if it holds the words twice."""
    to_glossary: bool = False

    def apply(self, result: Delivered, say: Say) -> None:
        transcript, glossary = result.transcript(), glossary_place(result.settings)
        change = Replacement(old=one_line(self.old), new=one_line(self.new))
        if self.segment is not None:
            [segment] = _segments(result, [self.segment])
            change = _only_there(change, segment, self.offset).model_copy(
                update={"places": places_of([segment], transcript.spoken)}
            )
        if not (count := corrected(transcript, [change])[1][0]):
            raise UsageError(f"That changes nothing: “{self.old}” must be whole words within one sentence.")
        if self.to_glossary:
            write_atomic(glossary.resolve(), glossary_with(glossary, one_line(self.new)))
            say(f"“{self.new}” is in the glossary {glossary}.")
        result.correct([*result.corrections(), change])
        if self.segment is None:
            say(f"“{self.old}” → “{self.new}” × {count}")


class Attribute(Asked):
    kind: Literal["attribute"]
    segments: list[int] = Field(min_length=1)
    speaker: Words

    def apply(self, result: Delivered, say: Say) -> None:
        places = places_of(_segments(result, self.segments), result.transcript().spoken)
        change = Attribution(speaker=one_line(self.speaker), places=places)
        if not corrected(result.transcript(), [change])[1][0]:
            raise UsageError(f"That passage is {self.speaker}'s already.")
        result.correct([*result.corrections(), change])


class Name(Asked):
    kind: Literal["name"]
    names: dict[str, Words] = {}
    merges: dict[str, str] = {}
    """Each speaker with the one whom they really are."""

    def apply(self, result: Delivered, say: Say) -> None:
        changes: list[tuple[Person, Person | str]] = [
            *((_person(result, old), _person(result, same)) for old, same in self.merges.items()),
            *((_person(result, old), one_line(new)) for old, new in self.names.items()),
        ]
        if not changes:
            raise UsageError("Give a speaker a name, or say who is the same person.")
        result.correct([*result.corrections(), renaming_of(changes)])
        warn_of_outdated_voices(result, say)


class Remember(Asked):
    kind: Literal["remember"]
    names: list[str] = Field(min_length=1)

    def apply(self, result: Delivered, say: Say) -> None:
        wanted = [_person(result, one_line(name)) for name in self.names]
        if not all(person.named_by for person in wanted):
            raise UsageError("A voice is remembered by its name. Give the speaker one first.")
        keep_voices(result, hear_voices(result, wanted, say), say)


class EditMinutes(Asked):
    kind: Literal["edit"]
    item: str | None = None
    """Its key. Without one, a text is a new item."""
    strikes: bool = False
    text: Words | None = None
    section: str | None = None
    owner: Text | None = None
    due: Text | None = None
    title: Words | None = None
    date: Words | None = None

    def apply(self, result: Delivered, say: Say) -> None:
        minutes = Minutes(result.minutes(), result.published())
        numbers = {key_of(*each): number for number, each in enumerate(numbered_items(minutes), 1)}
        if self.item and self.item not in numbers:
            raise UsageError("That item has been changed or struck meanwhile. Close this, and look at it again.")
        if not (self.item or self.text or self.title or self.date):
            raise UsageError("Give an item, a title or a date.")
        typed = self.model_dump(include={"text", "section", "owner", "due", "title"})
        result.add_edit(new_edit(minutes, numbers.get(self.item or ""), self.strikes, self.date, **typed))


class Undo(Asked):
    kind: Literal["undo"]

    def apply(self, result: Delivered, say: Say) -> None:
        if not last_change(result):
            raise UsageError("There is nothing to take back. A removal for good can't be.")
        if _is_edit_last(result):
            result.edit(read_edits(result.folder)[:-1])
        else:
            result.correct(result.corrections()[:-1])
            warn_of_outdated_voices(result, say)


Change = Annotated[Correct | Attribute | Name | Remember | EditMinutes | Undo, Field(discriminator="kind")]


def last_change(result: Delivered) -> str | None:
    """What undo would take back, in words that need no translation."""
    if _is_edit_last(result):
        edit = read_edits(result.folder)[-1]
        return edit.text or (edit.target and edit.target.text) or edit.title or str(edit.date)
    corrections = result.corrections()
    return describe(corrections[-1]) if corrections and not isinstance(corrections[-1], Erasure) else None


def _is_edit_last(result: Delivered) -> bool:
    edits = read_edits(result.folder)
    return bool(edits) and edits[-1].earlier_corrections >= len(result.corrections())


def _segments(result: Delivered, ids: list[int]) -> list[Segment]:
    known = {segment.id: segment for segment in result.transcript().segments}
    if not known.keys() >= set(ids):
        raise UsageError("That passage is no longer in the transcript. Select it again.")
    return [known[number] for number in ids]


def _person(result: Delivered, name: str) -> Person:
    if person := next((each for each in people(result.transcript()) if each.name == name), None):
        return person
    raise UsageError(f"There is no speaker {name!r} any more. Close this, and look at the speakers again.")


def _only_there(change: Replacement, segment: Segment, offset: int) -> Replacement:
    """Words that a segment holds twice take their neighbours along. Unlike a time, those fit again after a redo."""
    text, comparable = segment.text, folded(segment.text)
    found = list(word_pattern(change.old).finditer(comparable))
    if len(found) < 2:
        return change
    start, stop = first, last = min(found, key=lambda each: abs(each.start() - offset)).span()
    tokens = [each.span() for each in re.finditer(rf"{LETTER}+(?:['’]{LETTER}+)*|\w", text)]

    def is_ambiguous(words: str) -> bool:
        return len(re.findall(f"(?i)(?={word_pattern(words).pattern})", comparable)) > 1  # Matches may overlap.

    while is_ambiguous(text[first:last]) and (first, last) != (0, len(text)):
        first = max((begin for begin, _ in tokens if begin < first), default=0)
        last = min((end for _, end in tokens if end > last), default=len(text))
    return Replacement(old=one_line(text[first:last]), new=one_line(text[first:start] + change.new + text[stop:last]))
