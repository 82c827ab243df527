"""The replay: from the originals and the log to the transcript and the minutes that the user reads."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ...schemas.language import split_language
from ...schemas.log import Check, Correction, Edit, Erasure, Replacement, Step
from ...schemas.message import Message
from ...schemas.run import Run
from ...schemas.summary import Item, OriginalSummary, Said, Summary
from ...schemas.transcript import Transcript
from ..text.chinese import to_script
from ..text.dates.deadlines import due_date
from .carry import carried, vanished
from .corrections import corrected, corrected_text, describe
from .edits import edited

OUTDATED = Message(
    "transcript.json was edited after its minutes were written. `nightscribe summarize` writes them again."
)


@dataclass(frozen=True)
class Edition:
    """What the user reads."""

    transcript: Transcript
    summary: Summary | None
    notes: list[str] = field(default_factory=list)
    """What the user should check."""


@dataclass(frozen=True)
class History:
    heard: Transcript
    """As the engine wrote it, less any words that were removed for good."""
    written: OriginalSummary | None
    log: list[Step]

    @property
    def corrections(self) -> list[Correction]:
        return [step for step in self.log if not isinstance(step, Edit)]

    @cached_property
    def edition(self) -> Edition:
        return replay(self)


@dataclass(frozen=True)
class Result(History):
    """All that a result folder stores. Its other files are rendered from this."""

    run: Run


def replay(history: History) -> Edition:
    transcript, counts = corrected(history.heard, history.corrections)
    notes: list[str] = [
        Message("A correction changes nothing in this transcript: {}.", describe(correction))
        for correction, count in zip(history.corrections, counts, strict=True)
        if not count and not isinstance(correction, Erasure | Check)
    ]
    if history.written is None:
        return Edition(transcript, None, notes)
    summary, to_check = unedited_minutes(history, history.written, transcript)
    summary = finished(edited(summary, history.log, history.heard))
    to_check += _worded_before_a_correction(summary, history)
    notes += [
        Message("Check item {} against the change: {}", item.id, item.text)
        for item in summary.items
        if item.id in to_check
    ]
    if summary.title and not summary.title_by_user and vanished(summary.title, history.heard, transcript):
        notes.append(Message("Check the title against the change: {}", summary.title))
    return Edition(transcript, summary, notes)


def _worded_before_a_correction(summary: Summary, history: History) -> list[int | None]:
    """What the user wrote stays as it is when the passage that it rests on is corrected, so they should check it."""
    segments, log = {each.id: each for each in history.heard.segments}, history.log
    worded_at = {step.item: index for index, step in enumerate(log) if isinstance(step, Edit) and step.text}

    def is_outdated(item: Item) -> bool:
        later = [step for step in log[worded_at[item.id] :] if isinstance(step, Replacement)]
        cited = [segments[number] for number in item.segment_ids if number in segments]
        return any(place.holds(each, each.track) for step in later for place in step.places or [] for each in cited)

    return [item.id for item in summary.items if item.id in worded_at and not item.is_quotation and is_outdated(item)]


def unedited_minutes(
    history: History, written: OriginalSummary, transcript: Transcript
) -> tuple[Summary, list[int | None]]:
    """Returns the minutes with the corrections but without the edits, and the ids of the items to check."""
    said = written.corrected_segments or {}
    segments = [
        each.model_copy(update=dict(said[each.id])) if each.id in said else each for each in history.heard.segments
    ]
    as_summarized = history.heard.model_copy(update={"segments": segments})
    summary, to_check = carried(Summary.model_validate(dict(written)), as_summarized, transcript)
    title = summary.title and corrected_text(summary.title, history.corrections)
    return summary.model_copy(update={"title": title or None}), to_check


def as_original(summary: Summary, heard: Transcript, transcript: Transcript) -> OriginalSummary:
    """Keeps minutes that fit transcript, with what a replay needs to know of that transcript."""
    originally = {each.id: (each.text, each.speaker) for each in heard.segments}
    said = {
        each.id: Said(text=each.text, speaker=each.speaker)
        for each in transcript.segments
        if originally.get(each.id) != (each.text, each.speaker)
    }
    return OriginalSummary.model_validate(dict(summary) | {"corrected_segments": said})


def finished(summary: Summary) -> Summary:
    """Leaves out items with no words left, counts due dates, and puts all into the meeting's Chinese script."""
    language, script = split_language(summary.language)

    def with_day(item: Item) -> Item:
        return item.model_copy(update={"due_date": due_date(item.due, summary.date, language) if item.due else None})

    lists = {name: [with_day(item) for item in items if item.text] for name, items in summary.lists.items()}
    summary = summary.with_lists(lists)
    return summary.reworded(lambda text: to_script(text, script)) if script else summary


def as_one_change(steps: Sequence[Step]) -> list[Step]:
    """Marks steps so that one undo takes them all back."""
    return [*steps[:1], *(step.model_copy(update={"with_previous": True}) for step in steps[1:])]
