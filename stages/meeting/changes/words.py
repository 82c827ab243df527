"""Correct the transcript: replace words, or give a passage to another speaker."""

from dataclasses import replace
from typing import Literal

from ....schemas.errors import FieldError, UsageError
from ....schemas.log import Attribution, Correction, Erasure, Replacement
from ....schemas.message import Message
from ....schemas.transcript import Segment, Transcript
from ...config.glossary import add_term, glossary_place
from ...export.people import people
from ...replay.carry import vanished
from ...replay.corrections import corrected, describe
from ...replay.erasing import for_good, holds_any, names_in
from ...replay.replay import Result, as_one_change
from ...text.printing import one_line
from ..traces import clear_words
from .change import Change, Context
from .passages import at_time, in_id_range, places_of, with_ids
from .selection import Selected, bare_words, replacements_of
from .speakers import meant
from .typed import LONGEST_PASSAGE, typed_line, typed_name


class Correct(Change):
    kind: Literal["correct"] = "correct"
    old: str | None = None
    new: str | None = None
    speaker: str | None = None
    segments: list[int] | None = None
    id_range: str | None = None
    at: str | None = None
    """Each of the last three names a passage. With none, words are replaced throughout."""
    selection: list[Selected] | None = None
    """It stands for old. Exactly this changes, unless its words are to be replaced throughout."""
    throughout: bool = False
    to_glossary: bool = False
    for_good: bool = False
    """Also remove every trace of all words that were ever corrected."""

    @property
    def erases(self) -> bool:
        return self.for_good

    @property
    def is_for_a_passage(self) -> bool:
        return bool(self.segments or self.id_range or self.at or self.selection) and not self.throughout

    def applied(self, result: Result, context: Context) -> Result:
        asks_only_for_good = self.model_dump(exclude_defaults=True).keys() == {"for_good"}
        added = [] if asks_only_for_good else self.corrections(result.edition.transcript)
        if not (added or asks_only_for_good):
            raise FieldError(Message("Nothing was changed. Type what was said, or cancel."), "new")
        for correction, count in zip(added, corrected(result.edition.transcript, added)[1], strict=True):
            if not (count or (self.for_good and _is_only_outside_speech(correction, result))):
                raise UsageError(
                    Message(
                        "Nothing matches, so this would change nothing: {}. Words are matched whole, and never across "
                        "two segments; `nightscribe search` shows each segment as it was written.",
                        describe(correction),
                    )
                )
            context.done.append(Message("{}: {} segment(s) changed.", describe(correction), count))
        if self.to_glossary:
            glossary, term = glossary_place(context.settings), self._term(result.edition.transcript)
            if add_term(glossary, term):
                added[0] = added[0].model_copy(update={"glossary_term": term})
            context.done.append(Message("It is in the glossary {}.", glossary))
        changed = replace(result, log=[*result.log, *as_one_change(added)])
        return _erased(changed, context) if self.for_good else changed

    def corrections(self, transcript: Transcript) -> list[Correction]:
        if self.selection is not None:
            return self._of_selection(self.selection, transcript)
        passage, found = self._passage(transcript), []
        places = places_of(passage, transcript) if passage else None
        if self.old is not None:
            if self.new is None or not self.old.strip():
                raise UsageError(
                    'Give the misheard words and then the right ones, each in quotes: "Anne Li" "Ann Lee".'
                )
            new = typed_line(self.new, "new", LONGEST_PASSAGE)
            found.append(Replacement(old=one_line(self.old), new=new, places=places))
        if self.speaker is not None:
            if places is None or not self.speaker.strip():
                raise UsageError("--speaker needs a name, and its passage: --at 3:05-4:00 or --segment 12-15.")
            person = meant(name := typed_name(self.speaker, "speaker"), people(transcript))
            found.append(Attribution(speaker=person.name if person else name, places=places))
        if not found:
            raise UsageError("Say what to change there: the misheard and the right words, or --speaker NAME.")
        return found

    def _of_selection(self, selection: list[Selected], transcript: Transcript) -> list[Correction]:
        new = typed_line(self.new or "", "new", LONGEST_PASSAGE)
        if not self.throughout:
            return [*replacements_of(selection, new, transcript)]
        if len(selection) > 1:
            raise FieldError(Message("Words of several sentences can be corrected only here."), "scope")
        old, new = bare_words(selection, new, transcript)
        return [] if old == new else [Replacement(old=old, new=new)]

    def _term(self, transcript: Transcript) -> str:
        new = one_line(self.new or "")
        return bare_words(self.selection, new, transcript)[1] if self.selection else new

    def _passage(self, transcript: Transcript) -> list[Segment]:
        if self.id_range is not None and self.at is not None:
            raise UsageError("Give --segment or --at, not both.")
        if self.id_range is not None:
            return in_id_range(transcript, self.id_range)
        if self.at is not None:
            return at_time(transcript, self.at)
        return [] if self.segments is None else with_ids(transcript, self.segments)


def _is_only_outside_speech(correction: Correction, result: Result) -> bool:
    """Whether the words are in a name, or in what a model or the user wrote. A quotation does not count."""
    if not isinstance(correction, Replacement) or correction.places:
        return False
    texts = names_in(result.heard, result.log)
    texts += [getattr(step, name, None) for step in result.log for name in ("text", "owner", "due", "title", "new")]
    for summary in filter(None, [result.written, result.edition.summary]):
        texts += [summary.title, summary.series, *summary.attendees, *(item.owner for item in summary.items)]
        texts += [item.text for item in [*summary.items, *summary.unverified] if not item.is_quotation]
    return any(holds_any(text, [correction]) for text in filter(None, texts))


def _erased(result: Result, context: Context) -> Result:
    """The other traces go first, while the log still names the words. So a call that was cut short can be repeated."""
    if not any(isinstance(step, Replacement | Erasure) for step in result.log):
        raise UsageError('No words were corrected that could be removed. Give them: "Ann Lee" "" --for-good.')
    replacements = [step for step in result.log if isinstance(step, Replacement)]
    clear_words(context.meeting, result.run, replacements, context.settings, context.say)
    erased = for_good(result)
    names = zip(result.edition.transcript.segments, erased.edition.transcript.segments, strict=True)
    for old, new in {old.speaker: new.speaker for old, new in names if old.speaker != new.speaker}.items():
        context.done.append(f"The speaker {old} is now {new}.")
    for item in erased.edition.summary.items if erased.edition.summary else []:
        if vanished(f"{item.owner or ''} {item.text}", result.heard, erased.heard):
            context.say(f"Item {item.id} still holds some of the words. Remove those too: {item.text}")
    return erased
