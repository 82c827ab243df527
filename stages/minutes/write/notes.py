"""A model's notes on each topic, and the headings and the overview that it writes from them."""

from collections.abc import Sequence
from dataclasses import replace

from ....schemas.summary import Cited, Item, Topic
from ...text.terms import length_in_words, terms
from ...text.words import join_texts
from ..check.lines import Line, sentences
from ..pick.draft import Draft
from ..pick.network import Role
from ..pick.passages import passages, worthiest_run
from . import prompts
from .builtin import topic
from .checked import CheckedModel
from .titles import KeyWords

NOTES_FOR_A_PASSAGE, OVERVIEW_NOTES, OVERVIEW_LINES = 2, 8, 3
# A line says nothing new if another holds this share of its words.
SAME_WORDS = 0.65
# The picker's chance of a decision in a passage, below which a note may not report one.
ENOUGH_FOR_AGREEMENT = 0.2


def written_topics(draft: Draft, model: CheckedModel, listed: list[Item]) -> list[Topic]:
    """No note repeats a listed item."""
    by_topic = [passages(draft, stretch) for stretch in draft.topics]
    written = iter(_notes(draft, model, [passage for own in by_topic for passage in own]))
    said, found = list(listed), []
    for stretch, own in zip(draft.topics, by_topic, strict=True):
        notes = []
        for note in [note for _ in own for note in next(written)]:
            if not _is_repeat(note, said):
                notes.append(note)
                said.append(note)
        if notes:
            found.append((stretch, sorted(notes, key=lambda note: min(note.segment_ids))))
    headings, key_words = titles(model, [notes for _, notes in found]), KeyWords(draft)
    return [
        topic(heading or key_words.heading(stretch, _indexes(draft, stretch, notes)), stretch, notes, draft.lines)
        for heading, (stretch, notes) in zip(headings, found, strict=True)
    ]


def titles(model: CheckedModel, groups: Sequence[Sequence[Item]]) -> list[Cited | None]:
    """A title for each group of checked lines."""
    replies = model.ask(prompts.wording("title", model.language), [_listed(group) for group in groups])
    return [
        model.checked_against("topics", reply.strip(' ."“”。'), _as_lines(group, model))
        for reply, group in zip(replies, groups, strict=True)
    ]


def written_overview(draft: Draft, model: CheckedModel, topics: list[Topic]) -> list[Item]:
    """Each sentence may rest on one note alone, since a small model garbles what it joins."""
    worth = {number: draft.worth[at] for at, line in enumerate(draft.lines) for number in line.segment_ids}

    def worth_of(note: Item) -> float:
        return max(worth[number] for number in note.segment_ids)

    best = sorted((max(each.notes, key=worth_of) for each in topics), key=worth_of, reverse=True)[:OVERVIEW_NOTES]
    notes = sorted(best, key=lambda note: note.segment_ids)
    [reply] = model.ask(prompts.wording("overview", model.language), [_listed(notes)])
    found: list[Item] = []
    for text in sentences(reply, model.code):
        source = max(notes, key=lambda note: len(set(terms(note.text)).intersection(terms(text))))
        item = model.checked_against("overview", text, _as_lines([source], model))
        if item and not _is_repeat(item, found):
            found.append(item)
    return found[:OVERVIEW_LINES]


def _notes(draft: Draft, model: CheckedModel, asked: list[list[int]]) -> list[list[Item]]:
    """For each passage. Where a line fails, the model gets one more try, on the passage's better half."""
    notes = _tried(draft, model, asked)
    failed = [at for at, own in enumerate(notes) if None in own]
    halves = [worthiest_run(draft, asked[at], _words(draft, asked[at]) / 2) for at in failed]
    for at, again in zip(failed, _tried(draft, model, halves), strict=True):
        passed = list(filter(None, notes[at]))
        notes[at] = [*passed, *(note for note in again if note and not _is_repeat(note, passed))]
    return [list(filter(None, own))[:NOTES_FOR_A_PASSAGE] for own in notes]


def _tried(draft: Draft, model: CheckedModel, asked: list[list[int]]) -> list[list[Item | None]]:
    """None stands for a line that failed."""
    contents = [as_turns([draft.lines[index] for index in passage]) for passage in asked]
    found = []
    for passage, reply in zip(asked, model.ask(prompts.wording("notes", model.language), contents), strict=True):
        # The model was not told who spoke, so no speaker's name may come from there.
        lines = [replace(draft.lines[index], speaker=None) for index in passage]
        may_settle = not draft.picker or draft.picker.chances[passage, Role.DECIDES].max() >= ENOUGH_FOR_AGREEMENT
        texts = list(sentences(reply, model.code)) or [""]
        found.append([model.checked_note(text, lines, may_settle) for text in texts])
    return found


def as_turns(lines: Sequence[Line]) -> str:
    turns: list[list[Line]] = []
    for line in lines:
        if turns and turns[-1][-1].speaker == line.speaker:
            turns[-1].append(line)
        else:
            turns.append([line])
    return "\n".join(f"- {join_texts(line.tidy or line.text for line in turn)}" for turn in turns)


def _words(draft: Draft, passage: list[int]) -> float:
    return sum(length_in_words(draft.lines[index].fluent) for index in passage)


def _indexes(draft: Draft, stretch: range, notes: list[Item]) -> list[int]:
    cited = {number for note in notes for number in note.segment_ids}
    return [index for index in stretch if cited.intersection(draft.lines[index].segment_ids)]


def _is_repeat(item: Item, others: Sequence[Item]) -> bool:
    own = set(terms(item.text))
    return any(len(own.intersection(terms(other.text))) >= SAME_WORDS * len(own) for other in others)


def _listed(items: Sequence[Item]) -> str:
    return "\n".join(item.text for item in items)


def _as_lines(items: Sequence[Item], model: CheckedModel) -> list[Line]:
    return [Line(item.text, tuple(item.segment_ids), language=model.code) for item in items]
