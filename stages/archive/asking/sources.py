"""Choose the sources of an answer, and put the latest word first."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from ...text.terms import overlap, stem, terms
from ...text.words import join_texts
from ..search import Hit, to_hit
from ..tables import rows_in
from .passages import Passage, passage_at
from .question import Question

MOST_SOURCES = 5
# Passages this near to the best one's score speak to the question as well as it does.
AS_GOOD = 1.5
# Those this near still speak of its matter.
ON_THE_MATTER = 2.0
# Two decisions that share this much of their words are on one matter.
SAME_MATTER = 0.4
ROWS_BEFORE_A_CHANGE = 2


@dataclass(frozen=True)
class Source(Hit):
    segment_ids: list[int]
    turns: list[str]
    """The text, with a line for each change of speaker."""
    replaced: bool
    """It holds a decision that its meeting went back on."""
    is_earlier: bool
    """The first source is a later meeting's word on the matter."""


def choose(
    passages: Sequence[Passage], scores: Sequence[float], question: Question, database: sqlite3.Connection
) -> list[Passage]:
    """No row is in two of them."""
    ranked: list[tuple[float, Passage]] = []
    for score, passage in sorted(zip(scores, passages, strict=True), key=lambda pair: -pair[0]):
        if rest := _without(passage, [other for _, other in ranked]):
            ranked.append((score, rest))
    asked = set(map(stem, question.words))
    ordered = [passage for _, passage in ranked] if question.period else _latest_first(ranked, asked)
    chosen: list[Passage] = []
    for passage in ordered[:MOST_SOURCES]:
        for each in [*_changes_of(passage, ordered, database), passage]:
            chosen += filter(None, [_without(each, chosen)])
    return chosen[:MOST_SOURCES]


def to_sources(passages: Sequence[Passage], people: Sequence[str], output: Path) -> list[Source]:
    sources = []
    for passage in passages:
        # It is linked at the words of a speaker whom the question names.
        first = next((row for row in passage.rows if row["speaker"] in people), passage.rows[0])
        turns = [
            ": ".join(filter(None, [speaker, join_texts(row["text"] for row in rows)]))
            for speaker, rows in groupby(passage.rows, lambda row: row["speaker"])
        ]
        hit = replace(to_hit(first, passage.meeting, output), text=join_texts(row["text"] for row in passage.rows))
        ids = [row["segment_id"] for row in passage.rows if row["segment_id"] is not None]
        sources.append(
            Source(
                **vars(hit),
                segment_ids=ids,
                turns=turns,
                replaced=bool(passage.changed_at()),
                is_earlier=passage.is_earlier,
            )
        )
    return sources


def _latest_first(ranked: Sequence[tuple[float, Passage]], asked: set[str]) -> list[Passage]:
    """Those that speak to the question as the best one does come first, newest first."""
    if not ranked:
        return []
    best_score, best = ranked[0]
    rivals = [
        passage
        for score, passage in ranked
        if passage is best
        or _is_same_matter(passage, best, asked)
        or (score >= best_score - AS_GOOD and _is_same_series(passage, best))
    ]
    rivals.sort(key=lambda passage: passage.meeting["position"], reverse=True)
    first = rivals[:MOST_SOURCES] if best in rivals[:MOST_SOURCES] else [*rivals[: MOST_SOURCES - 1], best]
    history = [passage for score, passage in ranked if passage in rivals or score >= best_score - ON_THE_MATTER]
    return [
        replace(passage, is_earlier=passage in history and _is_outdated(passage, first[0], asked))
        for passage in first + [passage for _, passage in ranked if passage not in first]
    ]


def _is_outdated(earlier: Passage, later: Passage, asked: set[str]) -> bool:
    is_later = later.meeting["position"] > earlier.meeting["position"] and not later.meeting["is_note"]
    return is_later and (_is_same_series(later, earlier) or _is_same_matter(later, earlier, asked))


def _is_same_series(first: Passage, second: Passage) -> bool:
    return bool(first.meeting["series_key"]) and first.meeting["series_key"] == second.meeting["series_key"]


def _is_same_matter(first: Passage, second: Passage, asked: set[str]) -> bool:
    ours, theirs = _decisions_on(asked, first), _decisions_on(asked, second)
    return any(overlap(one, other) >= SAME_MATTER for one in ours for other in theirs)


def _decisions_on(asked: set[str], passage: Passage) -> list[set[str]]:
    """Their words. A passage may also settle other matters, which only a question in other words can't tell apart."""
    decisions = [set(terms(text)) for text in passage.texts("decisions")]
    if not decisions or all(asked.isdisjoint(terms(row["text"])) for row in passage.rows):
        return decisions
    return [words for words in decisions if words & asked]


def _changes_of(passage: Passage, known: Sequence[Passage], database: sqlite3.Connection) -> list[Passage]:
    """The passages in which its own meeting went back on it."""
    meeting, found = passage.meeting, []
    for segment_id in passage.changed_at():
        rows = enumerate(rows_in(meeting, database))
        at = next((at for at, row in rows if at >= meeting["items"] and row["segment_id"] == segment_id), None)
        if at is not None:
            start = max(at - ROWS_BEFORE_A_CHANGE, passage.first + len(passage.rows))
            holding = (each for each in known if (meeting["id"], at) in each.places)
            found.append(next(holding, None) or passage_at(meeting, min(start, at), database))
    return found


def _without(passage: Passage, others: Sequence[Passage]) -> Passage | None:
    """What is left of it beside the others, if that is most of it."""
    taken = {place for other in others for place in other.places}
    free = [step for step in range(len(passage.rows)) if (passage.meeting["id"], passage.first + step) not in taken]
    if 2 * len(free) <= len(passage.rows) or free[-1] - free[0] >= len(free):
        return None
    rows = passage.rows[free[0] : free[-1] + 1]
    items = [item for item in passage.items if item["segment_id"] in {row["segment_id"] for row in rows}]
    return replace(passage, first=passage.first + free[0], rows=rows, items=items)
