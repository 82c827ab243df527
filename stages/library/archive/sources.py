"""Turn the best windows into passages to read, with a later decision before the one that it replaced."""

import os
import sqlite3
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from pathlib import Path

import numpy as np
import orjson

from ...grounding.terms import overlap, terms
from ...text.printing import printable
from ...text.words import join_texts
from .question import Question
from .rank import PASSAGE_SEGMENTS, Candidate, rows_in
from .search import Hit, link_to

MOST_SOURCES = 5
# Two decisions that are this alike, in meaning or in words, are taken to be on one matter.
SAME_MEANING, SAME_WORDS = 0.6, 0.4


@dataclass(frozen=True)
class Source(Hit):
    title: str | None
    segment_ids: list[int]
    turns: list[str]
    """The text, with a line for each change of speaker."""
    link: str
    replaced: bool = False
    """It holds a decision that its meeting went back on."""


@dataclass(frozen=True)
class Passage:
    meeting: sqlite3.Row
    rows: list[sqlite3.Row]
    decisions: list[sqlite3.Row]
    """Those of the minutes that it settles."""

    @property
    def ids(self) -> set[int]:
        return {row["segment_id"] for row in self.rows}

    def changed_at(self) -> list[int]:
        """The segments that replace what was decided here."""
        return [new for old, new in orjson.loads(self.meeting["replaced"]) if old in self.ids and new not in self.ids]


def passages_for(candidates: list[Candidate], question: Question, database: sqlite3.Connection) -> list[Passage]:
    rows_of_meeting = cache(lambda meeting: rows_in(meeting, 0, meeting["rows"], database))
    found: list[Passage] = []

    def around(meeting: sqlite3.Row, first: int, count: int) -> Passage | None:
        """It stops where an earlier passage begins. An answer tends to follow the words that are like the question."""
        rows = rows_of_meeting(meeting)
        taken = {number for each in found if each.meeting == meeting for number in each.ids}
        free = [at for at in range(first, first + count) if rows[at]["segment_id"] not in taken]
        if len(free) <= count // 2:
            return None
        start, stop = free[0], free[0] + 1
        for step in (*[1] * (len(free) - 1), 1, -1, 1, -1, -1, 1, -1, 1):
            at = stop if step > 0 else start - 1
            if (
                stop - start < PASSAGE_SEGMENTS
                and meeting["items"] <= at < len(rows)
                and rows[at]["segment_id"] not in taken
            ):
                start, stop = min(start, at), max(stop, at + 1)
        theirs = [at for at in range(start, free[-1] + 1) if rows[at]["speaker"] in question.people]
        own = rows[theirs[0] if theirs else start : stop]
        ids = {row["segment_id"] for row in own}
        return Passage(meeting, own, [row for row in rows if row["kind"] == "decisions" and row["segment_id"] in ids])

    def at_segment(meeting: sqlite3.Row, segment_id: int) -> Passage | None:
        rows = enumerate(rows_of_meeting(meeting))
        place = next((at for at, row in rows if row["kind"] == "speech" and row["segment_id"] == segment_id), None)
        return None if place is None else around(meeting, place, 1)

    for each in candidates:
        row = rows_of_meeting(each.meeting)[each.first]
        if row["kind"] == "speech":
            passage = around(each.meeting, each.first, each.count)
        elif row["segment_id"] is None:  # The user wrote it.
            passage = Passage(each.meeting, [row], [row] * (row["kind"] == "decisions"))
        else:
            passage = at_segment(each.meeting, row["segment_id"])
        if passage:
            found.append(passage)
            for later in passage.changed_at():
                if newer := at_segment(each.meeting, later):
                    found.insert(len(found) - 1, newer)
        if len(found) >= MOST_SOURCES:
            break
    return found[:MOST_SOURCES]


def newest_decisions_first(passages: list[Passage], meanings: dict[str, np.ndarray]) -> list[Passage]:
    """meanings has the vectors of their decisions, if there is an encoder."""

    def is_one_matter(first: str, second: str) -> bool:
        is_alike = bool(meanings) and float(meanings[first] @ meanings[second]) >= SAME_MEANING
        return is_alike or overlap(set(terms(first)), set(terms(second))) >= SAME_WORDS

    def replaces(later: Passage, earlier: Passage) -> bool:
        if later.meeting == earlier.meeting:
            return not later.ids.isdisjoint(earlier.changed_at())
        is_later = (later.meeting["recorded_at"] or "") > (earlier.meeting["recorded_at"] or "")
        return is_later and any(is_one_matter(a["text"], b["text"]) for a in later.decisions for b in earlier.decisions)

    ordered: list[Passage] = []
    for passage in passages:
        ordered.insert(
            next((at for at, other in enumerate(ordered) if replaces(passage, other)), len(ordered)), passage
        )
    return ordered


def to_source(passage: Passage, output: Path) -> Source:
    meeting, first, folder = passage.meeting, passage.rows[0], output / os.fsdecode(passage.meeting["folder"])
    turns = [
        ": ".join(filter(None, [speaker, join_texts(row["text"] for row in rows)]))
        for speaker, rows in groupby(passage.rows, lambda row: row["speaker"])
    ]
    source = Source(
        meeting=meeting["name"],
        folder=printable(folder),
        recorded_at=meeting["recorded_at"],
        **{name: first[name] for name in ("start_ms", "segment_id", "kind", "speaker")},
        text=join_texts(row["text"] for row in passage.rows),
        title=meeting["title"],
        segment_ids=[row["segment_id"] for row in passage.rows if row["segment_id"] is not None],
        turns=turns,
        link=link_to(folder, first["segment_id"]),
    )
    return replace(source, replaced=bool(passage.changed_at()))
