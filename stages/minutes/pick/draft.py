"""Which lines go into the minutes, before they are quoted or worded."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...text.terms import length_in_words
from ..check.lines import Line
from .network import Role
from .picker import Picker
from .picks import Pick
from .promises import one_for_each_promise
from .rules import pick_by_rules, worth_by_rules
from .statements import Statement, statements
from .topics import find_topics, shared_words

# What makes a line worth a note. One that may be a decision or a task, but is not listed, is worth one.
WORTH = {Role.MAIN_POINT: 0.5, Role.TELLS: 0.5, Role.DECIDES: 0.9, Role.COMMITS: 0.7}
# A quotation must also be clear alone, and this says how much that counts.
CLEARNESS_POWER = 1.5
ENOUGH_FOR_NOTE, ANY_WORTH = 0.022, 1e-9
OVERVIEW_POINTS, MOST_POSSIBLE = 3, 4
# A topic gets two notes, and one more for each of these stretches of talk in it.
USUAL_NOTES, WORDS_FOR_ANOTHER_NOTE = 2, 900
# What led up to a decision that was reversed would speak for it.
LEAD_LINES = 3


@dataclass(frozen=True)
class Draft:
    lines: Sequence[Line]
    picks: list[Pick]
    topics: list[range]
    worth: list[float]
    """Of each line as a note."""
    clearness: list[float]
    """Each line's chance of being understood alone."""
    void: set[int]
    """The lines that speak for a decision that was reversed, or may have been."""
    picker: Picker | None


def make_draft(lines: Sequence[Line], picker: Picker | None) -> Draft:
    if picker:
        picks, opens_topic = picker.picks(), picker.chances[:, Role.OPENS_TOPIC]
        worth = (picker.chances[:, list(WORTH)] @ np.array(list(WORTH.values()))).tolist()
        clearness = picker.chances[:, Role.IS_CLEAR].tolist()
    else:
        clearness = [1.0] * len(lines)
        picks, opens_topic, worth = pick_by_rules(lines), -shared_words(lines), worth_by_rules(lines)
    picks = [each for pick in picks for each in one_for_each_promise(pick, lines)]
    void = {index for pick in picks for index in _speaking_for_reversed(pick, lines)}
    return Draft(lines, picks, find_topics(lines, opens_topic), worth, clearness, void, picker)


def with_few_possible(picks: list[Pick]) -> list[Pick]:
    """A long list of guesses would bury the minutes. One that is unsure only for a later change always stays."""
    taken = {index for pick in picks if pick.is_sure for index in pick.cited}
    kept = {pick for pick in picks if pick.is_sure or pick.replaces or pick.strength >= 1}
    room = MOST_POSSIBLE
    for pick in sorted((each for each in picks if each not in kept), key=lambda each: -each.strength):
        if room and (pick.clause or pick.anchor not in taken):
            kept.add(pick)
            taken.update(pick.quoted)
            room -= 1
    return [pick for pick in picks if pick in kept]


def telling_statements(draft: Draft, listed: list[Pick]) -> tuple[list[Statement], list[list[Statement]]]:
    """Those for the overview, and those for each topic. None repeats another, or an item that is listed."""
    barred = draft.void | {index for pick in listed for index in pick.cited}
    as_quoted = [worth * clear**CLEARNESS_POWER for worth, clear in zip(draft.worth, draft.clearness, strict=True)]
    by_topic = [statements(draft.lines, as_quoted, topic, barred) for topic in draft.topics]
    taken: list[Statement] = []

    def take(candidates: list[Statement], count: int, enough: float = ENOUGH_FOR_NOTE) -> list[Statement]:
        start = len(taken)
        for _ in range(count):
            best = max(candidates, key=lambda each: _gain(each, taken), default=None)
            if best and _gain(best, taken) >= enough:
                taken.append(best)
        return sorted(taken[start:], key=lambda each: each.indexes)

    everything = [each for own in by_topic for each in own]
    # With nothing at all, the minutes would not even say what the meeting was about.
    overview = take(everything, OVERVIEW_POINTS) or take(everything, 0 if listed else 1, ANY_WORTH)
    words = [sum(length_in_words(draft.lines[index].text) for index in topic) for topic in draft.topics]
    counts = [USUAL_NOTES + int(each // WORDS_FOR_ANOTHER_NOTE) for each in words]
    return overview, [take(own, count) for own, count in zip(by_topic, counts, strict=True)]


def _gain(statement: Statement, taken: list[Statement]) -> float:
    """Its worth, less the share that the statement most like it has already said."""
    if any(set(statement.indexes) & set(other.indexes) for other in taken):
        return 0
    repeated = max((len(statement.terms & other.terms) for other in taken), default=0)
    return statement.worth * (1 - repeated / len(statement.terms))


def _speaking_for_reversed(pick: Pick, lines: Sequence[Line]) -> set[int]:
    void = {*pick.void, *(pick.cited if pick.doubted_at is not None else ())}
    terms = {term for index in void for term in lines[index].terms}
    near = {index - back for index in void for back in range(-1, LEAD_LINES + 1) if 0 <= index - back < len(lines)}
    return void | {index for index in near if lines[index].terms & terms}
