"""Turn the likeliest segments into passages to read, with a later decision before the one that it replaced."""

import os
import sqlite3
from dataclasses import dataclass, replace
from itertools import groupby, takewhile
from pathlib import Path

import numpy as np
import orjson

from ...text.printing import printable
from ...text.terms import overlap, terms
from ...text.words import join_texts
from ..search import Hit, link_to
from .question import Question
from .weigh import BEFORE, Weighed

MOST_SOURCES, PASSAGE_SEGMENTS = 5, 5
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


def passages_for(meetings: list[Weighed], question: Question) -> list[Passage]:
    """Picks passages in turn: each is the run of segments that holds most of the odds that are left."""
    odds, taken = [each.odds for each in meetings], [set[int]() for _ in meetings]

    def run_from(number: int, start: int) -> list[int]:
        own = meetings[number]
        stop = start + 1 if start < len(own.anchors) else min(start + PASSAGE_SEGMENTS, len(own.rows))
        return list(takewhile(lambda at: at not in taken[number], range(start, stop)))

    def take(number: int, run: list[int]) -> Passage:
        taken[number].update(run)
        return _passage(meetings[number], run, question)

    found: list[Passage] = []
    while len(found) < MOST_SOURCES:
        runs = [
            (number, run) for number, own in enumerate(meetings) for at in own.places if (run := run_from(number, at))
        ]
        if not runs:
            break
        number, run = max(runs, key=lambda each: odds[each[0]][each[1]].sum())
        found.append(passage := take(number, run))
        own, changes = meetings[number], passage.changed_at()
        for at, row in enumerate(own.rows):
            if row["kind"] == "speech" and row["segment_id"] in changes and at not in taken[number]:
                starts = range(max(len(own.anchors), at - BEFORE), at + 1)
                run = next(run for start in starts if at in (run := run_from(number, start)))
                found.insert(len(found) - 1, take(number, run))
    return found[:MOST_SOURCES]


def _passage(meeting: Weighed, run: list[int], question: Question) -> Passage:
    """Makes a passage of a run. It starts with a speaker whom the question names, if its best segment follows."""
    likeliest = int(meeting.odds[run].argmax())
    theirs = (step for step in range(likeliest + 1) if meeting.rows[run[step]]["speaker"] in question.people)
    run = run[next(theirs, 0) :]
    items = [meeting.rows[at] for at, anchor in enumerate(meeting.anchors) if anchor in run]
    decisions = [row for row in items if row["kind"] == "decisions"]
    return Passage(meeting.best.meeting, [meeting.rows[at] for at in run], decisions)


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
        is_time_estimated=bool(first["is_time_estimated"]),
        title=meeting["title"],
        segment_ids=[row["segment_id"] for row in passage.rows if row["segment_id"] is not None],
        turns=turns,
        link=link_to(folder, first["segment_id"]),
    )
    return replace(source, replaced=bool(passage.changed_at()))
