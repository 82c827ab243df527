"""Name, merge and remember a meeting's speakers."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, Self

from ....schemas.errors import FieldError, UsageError
from ....schemas.log import Renaming
from ....schemas.message import Message
from ....schemas.state import Voiceprint
from ....schemas.transcript import Transcript, number_in_label
from ...export.people import Person, people
from ...replay.replay import Result
from ...store.files import write_atomic
from ...store.home import voiceprints
from ...store.records import to_json
from ...text.chinese import folded
from ...text.printing import one_line
from .change import Change, Context
from .typed import typed_name


class Name(Change):
    kind: Literal["name"] = "name"
    names: dict[str, str] = {}
    merges: dict[str, str] = {}
    """Each speaker with the one whom they really are."""
    remembers: bool = False
    """Also keep the voices of those who are named."""

    @classmethod
    def from_pairs(cls, pairs: list[str], remembers: bool = False) -> Self:
        """Reads OLD=NEW pairs. A number in place of the new name makes the two one person."""
        names, merges = {}, {}
        for pair in pairs:
            old, sign, new = map(one_line, pair.replace("＝", "=").partition("="))
            if not (old and sign and new):
                raise UsageError(f'Write a new name like "Speaker 1=Ann" or 1=Ann, not {pair!r}.')
            (merges if re.fullmatch(r"\d{1,2}", new) else names)[old] = new
        return cls(names=names, merges=merges, remembers=remembers)

    def applied(self, result: Result, context: Context) -> Result:
        renaming = self.renaming(result.edition.transcript)
        named = replace(result, log=[*result.log, renaming])
        if self.remembers:
            Remember(names=list(dict.fromkeys(renaming.names.values()))).applied(named, context)
        rename_remembered_voices(result, named, context)
        return named

    def renaming(self, transcript: Transcript) -> Renaming:
        if not (self.names or self.merges) or not all(map(str.strip, self.names.values())):
            raise UsageError(Message("Give a speaker a name, or say who is the same person."))
        known = people(transcript)
        return _renaming(
            [
                *((_needed(old, known), _needed(same, known)) for old, same in self.merges.items()),
                *((_needed(old, known), typed_name(new, old)) for old, new in self.names.items()),
            ]
        )


class Remember(Change):
    kind: Literal["remember"] = "remember"
    names: list[str] | None = None
    """None is all whom the user has named."""

    def applied(self, result: Result, context: Context) -> Result:
        from ..voices import remember_voices  # Imports scipy and onnxruntime.

        known = people(result.edition.transcript)
        if self.names is None:
            wanted = [person for person in known if person.named_by == "user"]
        else:
            wanted = [person for name in self.names if (person := _needed(name, known)).named_by]
        if not wanted:
            raise UsageError("A voice is remembered by its name. Give the speaker one, such as 1=Ann.")
        remember_voices(wanted, result, context)
        return result


def meant(typed: str, known: list[Person]) -> Person | None:
    """The person whom a name, a number or a label means. A number means one speaker, even if two share a name."""
    number = int(typed) if re.fullmatch(r"\d{1,4}", typed) else number_in_label(typed.capitalize())
    key = folded(typed).casefold()
    for alike in (
        [each for each in known if each.name == typed],
        [replace(each, speakers=[own]) for each in known for own in each.speakers if own.id == number],
        [each for each in known if key in (folded(each.name).casefold(), re.sub(r"\D", "", each.name))],
    ):
        if len(alike) == 1:
            return alike[0]
    return None


def rename_remembered_voices(before: Result, after: Result, context: Context) -> None:
    """A voice follows its speaker's name. Under one that was taken back, it would misname every later meeting."""
    for path, voice in voiceprints(context.settings.home).items():
        if voice.source_sha256 != context.meeting.id:
            continue
        segment_ids = _said_in(voice, before)
        old, new = _speaker_of(segment_ids, before), _speaker_of(segment_ids, after)
        if old != voice.name or new == old:
            continue
        if new and not number_in_label(new):
            write_atomic(path, to_json(voice.model_copy(update={"name": new})), 0o600)
            context.say(Message("The voice that was remembered as {} is now {}'s.", old, new))
        else:
            path.unlink(missing_ok=True)
            context.say(Message("The voice from this meeting is no longer remembered as {}.", old))


def _said_in(voice: Voiceprint, result: Result) -> set[int]:
    """The ids of its segments, as they were heard before any merge. A track's speaker is known only by name."""
    if voice.speaker_id is None:
        return {each.id for each in result.edition.transcript.spoken if each.speaker == voice.name}
    return {each.id for each in result.heard.spoken if each.speaker_id == voice.speaker_id}


def _speaker_of(segment_ids: set[int], result: Result) -> str | None:
    names = Counter(each.speaker for each in result.edition.transcript.spoken if each.id in segment_ids)
    return max(names, key=names.__getitem__, default=None)


def _needed(typed: str, known: list[Person]) -> Person:
    if person := meant(typed, known):
        return person
    listed = ", ".join(each.name for each in known)
    hint = (
        Message("There are: {}.", listed)
        if known
        else Message("`nightscribe speakers MEETING --count auto` finds them.")
    )
    raise UsageError(Message("There is no speaker {}. {}", repr(typed), hint))


def _renaming(changes: Sequence[tuple[Person, Person | str]]) -> Renaming:
    """Makes one renaming, in which each person gets a name or is merged into another."""

    def outcome(person: Person, steps: int = 0) -> tuple[Person, str]:
        """Whom they end as, and by which name. In "1=Ann 3=1", the third speaker is Ann too."""
        new = next((new for old, new in changes if old == person), person.name)
        if steps > len(changes):
            raise FieldError(Message("These merges go round in a circle. Merge one into the other."), person.name)
        return (person, new) if isinstance(new, str) else outcome(new, steps + 1)

    names, by_id = {}, {}
    for old, _ in changes:
        target, names[old.name] = outcome(old)
        merged = target.speakers[0].id if target.speakers and target != old else None
        by_id |= {speaker.id: merged or names[old.name] for speaker in old.speakers}
    return Renaming(names=names, by_id=by_id)
