"""Turn the OLD=NEW pairs that a user typed into a renaming."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...schemas.correction import Renaming
from ...schemas.errors import UsageError
from ...schemas.transcript import Transcript, number_in_label
from ..export.people import Person, people
from ..text.chinese import folded
from ..text.printing import one_line


def new_renaming(transcript: Transcript, pairs: list[str]) -> Renaming:
    """A number in place of the new name makes the two one person."""
    known, changes = people(transcript), []
    for pair in pairs:
        old, sign, new = map(one_line, pair.replace("＝", "=").partition("="))
        if not (old and sign and new):
            raise UsageError(f'Write a new name like "Speaker 1=Ann" or 1=Ann, not {pair!r}.')
        is_number = bool(re.fullmatch(r"\d{1,2}", new))
        changes.append((_needed(old, known), _needed(new, known) if is_number else new))
    return renaming_of(changes)


def renaming_of(changes: Sequence[tuple[Person, Person | str]]) -> Renaming:
    """Each person gets a name, or is merged into another."""

    def outcome(person: Person, steps: int = 0) -> tuple[Person, str]:
        """Whom they end as, and by which name. In "1=Ann 3=1", the third speaker is Ann too."""
        new = next((new for old, new in changes if old == person), person.name)
        if steps > len(changes):
            raise UsageError("These merges go round in a circle. Merge one speaker into the other, such as 2=1.")
        return (person, new) if isinstance(new, str) else outcome(new, steps + 1)

    names, by_id = {}, {}
    for old, _ in changes:
        target, names[old.name] = outcome(old)
        merged = target.speakers[0].id if target.speakers and target != old else None
        by_id |= {speaker.id: merged or names[old.name] for speaker in old.speakers}
    return Renaming(names=names, by_id=by_id)


def meant(typed: str, known: list[Person]) -> Person | None:
    """A number or a label means one speaker, even where another has the same name."""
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


def _needed(typed: str, known: list[Person]) -> Person:
    if person := meant(typed, known):
        return person
    listed = ", ".join(each.name for each in known)
    hint = f"There are: {listed}." if known else "`nightscribe speakers MEETING --count auto` finds them."
    raise UsageError(f"There is no speaker {typed!r}. {hint}")
