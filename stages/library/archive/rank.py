"""Rank passages for a question, by their meaning and by its words."""

import heapq
import math
import sqlite3
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from ...grounding.terms import plain
from ...system.machine import usable_cores
from ...vectors.encoder import Encoder
from .catalog import PASSAGE_BITS, rows_of
from .question import Question
from .vectors import SCALE
from .words import phrase

PASSAGE_SEGMENTS, CANDIDATES, MOST_FROM_ONE_MEETING = 5, 50, 20
# The most that each adds to the likeness of meaning. They were fitted on questions about the training meetings.
WORDS, NEARBY_WORDS, MEETING, MEETING_WORDS, ITEM, SECTION = 0.3, 0.2, 0.85, 0.6, 0.27, 0.05
BEST_SEGMENT, SENSES, SMALL_WORD = 0.4, 0.9, 0.1
OUTCOME, FURTHER_OUTCOME, GOING_ON, OUTCOME_ROWS, FOLLOWED = 0.03, 0.1, 0.15, 14, 10
LUCK, USUAL_WINDOWS = 0.1, 40
SETTLING = ("decisions", "actions", "possible")
# These were set by hand.
SPEAKER, PERIOD = 0.25, 0.25
NEARBY_ROWS, USUAL_ROWS, BEST_OF_A_MEETING = 8, 150, 5
# A word in more rows than this says nothing, and fetching them would take long.
MOST_ROWS = 60_000


@dataclass(frozen=True)
class Candidate:
    score: float
    meeting: sqlite3.Row
    first: int
    count: int
    """Of the meeting's rows in the catalog."""
    likeness: float
    for_words: float
    """The parts of the score that come from its own vector and words."""


class Matches:
    """The rows that hold each of a question's words, and those that its people speak."""

    def __init__(self, question: Question, database: sqlite3.Connection, meetings: list[sqlite3.Row]) -> None:
        def rows(match: str) -> np.ndarray:
            found = database.execute(f"SELECT rowid FROM passages WHERE passages MATCH ? LIMIT {MOST_ROWS}", [match])
            return np.array([row[0] for row in found], np.int64)

        total = sum(meeting["rows"] for meeting in meetings)
        self._words = [
            found for word in question.words if len(found := rows(f"{{words who}}:{phrase(word)}")) < MOST_ROWS
        ]
        weights = np.array([math.log(1 + total / max(len(found), 3)) for found in self._words])
        self._weights = weights / (weights.sum() or 1)
        holding = [len(np.unique(rows >> PASSAGE_BITS)) for rows in self._words]
        spread = np.log(1 + len(meetings) / np.maximum(holding, 1))
        self._meeting_weights = spread / (spread.sum() or 1)
        self._people = rows(" OR ".join(f"who:{phrase(name)}" for name in question.people)) if question.people else None
        self._sections = rows(f"kind:({' OR '.join(question.sections)})") if question.sections else None

    def share(self, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """Of the question's words, with the rare ones counting most."""
        held = (weight * _holds(rows, starts, stops) for rows, weight in zip(self._words, self._weights, strict=True))
        return sum(held, np.zeros(len(starts)))

    def in_meeting(self, meeting: sqlite3.Row) -> float:
        """As BM25 counts them: each word less with each use, and less in a long meeting."""
        first, last = rows_of(meeting["id"])
        counts = np.array([rows.searchsorted(last) - rows.searchsorted(first) for rows in self._words])
        return float(self._meeting_weights @ (counts / (counts + 0.5 + meeting["rows"] / USUAL_ROWS)))

    def bonus(self, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        wanted = ((SPEAKER, self._people), (SECTION, self._sections))
        held = (worth * _holds(rows, starts, stops) for worth, rows in wanted if rows is not None)
        return sum(held, np.zeros(len(starts)))


def best_windows(
    question: Question, meaning: np.ndarray | None, matches: Matches, windows: Iterable[tuple[sqlite3.Row, np.ndarray]]
) -> list[Candidate]:
    best: list[Candidate] = []
    for meeting, own in windows:
        if not len(own):
            continue
        starts = own["first"] + np.int64(meeting["id"] << PASSAGE_BITS)
        stops = starts + own["count"]
        is_speech = own["first"] >= meeting["items"]
        words = WORDS * matches.share(starts, stops)
        nearby = NEARBY_WORDS * matches.share(starts - NEARBY_ROWS * is_speech, stops + NEARBY_ROWS * is_speech)
        likeness = 0 * words if meaning is None else own["vector"].astype(np.float32) @ meaning / SCALE
        # A meeting that keeps coming back to the subject is more likely the one that is meant.
        whole = MEETING * np.sort(likeness + words)[-BEST_OF_A_MEETING:].mean()
        whole -= LUCK * math.log(max(1, len(own) / USUAL_WINDOWS))  # A long one has more tries at a chance likeness.
        whole += MEETING_WORDS * matches.in_meeting(meeting) + PERIOD * is_within(question, meeting)
        scores = likeness + words + nearby + whole + matches.bonus(starts, stops) + ITEM * ~is_speech
        best += [
            Candidate(
                scores.item(at),
                meeting,
                own["first"].item(at),
                own["count"].item(at),
                likeness.item(at),
                words.item(at),
            )
            for at in np.argsort(-scores * (meaning is not None or words > 0))[:MOST_FROM_ONE_MEETING]
            if meaning is not None or words[at]
        ]
        best = heapq.nlargest(CANDIDATES, best, key=lambda each: (each.score, each.meeting["recorded_at"] or ""))
    return best


def looked_into(
    candidates: list[Candidate], question: Question, encoder: Encoder, database: sqlite3.Connection
) -> list[Candidate]:
    """A window's vector blurs a short answer, so the best windows are compared by segment, and piece by piece."""
    asked, said = encoder.tokens(question.text), plain(question.text).lower()
    places = [(at, at + len(word)) for word in question.words if (at := said.find(word)) >= 0]
    weights = np.array([SMALL_WORD + any(a < stop and start < b for a, b in places) for start, stop in asked.spans])

    def compared(text: str) -> tuple[float, np.ndarray]:
        own = encoder.tokens(text)
        return float(own.meaning @ asked.meaning), (asked.senses @ own.senses.T).max(axis=1, initial=0)

    texts = [[row["text"] for row in rows_in(each.meeting, each.first, each.count, database)] for each in candidates]
    distinct = list({text for own in texts for text in own})
    with ThreadPoolExecutor(usable_cores()) as threads:
        found = dict(zip(distinct, threads.map(compared, distinct), strict=True))

    def rescored(each: Candidate, own: list[str]) -> Candidate:
        likenesses, senses = zip(*map(found.__getitem__, own), strict=True)
        covered = np.max(senses, axis=0) @ weights / (weights.sum() or 1)
        gain = BEST_SEGMENT * (max(likenesses) - each.likeness) + SENSES * covered - each.for_words
        return replace(each, score=float(each.score + gain))

    return sorted(map(rescored, candidates, texts), key=lambda each: -each.score)


def with_outcomes(candidates: list[Candidate], database: sqlite3.Connection) -> list[Candidate]:
    """People name a subject when they take it up, and settle it later with "Then that's what we'll do"."""
    outcomes = []
    for each in [each for each in candidates if each.first >= each.meeting["items"]][:FOLLOWED]:
        meeting, after = each.meeting, each.first + each.count
        ahead = rows_in(meeting, each.first, min(OUTCOME_ROWS, meeting["rows"] - each.first), database)
        steps = {row["segment_id"]: step for step, row in enumerate(ahead)}
        settled = [
            (steps[row["segment_id"]], at)
            for at, row in enumerate(rows_in(meeting, 0, meeting["items"], database))
            if row["kind"] in SETTLING and row["segment_id"] in steps
        ]
        outcomes += [
            replace(each, first=at, count=1, score=each.score + OUTCOME - FURTHER_OUTCOME * order)
            for order, (_, at) in enumerate(sorted(settled))
        ]
        if after + 1 < meeting["rows"]:
            count = min(PASSAGE_SEGMENTS, meeting["rows"] - after - 1)
            outcomes.append(replace(each, first=after + 1, count=count, score=each.score - GOING_ON))
    return sorted([*candidates, *outcomes], key=lambda each: -each.score)


def is_within(question: Question, meeting: sqlite3.Row) -> bool:
    day = (meeting["recorded_at"] or "")[:10]
    return bool(question.period) and str(question.period[0]) <= day <= str(question.period[1])


def rows_in(meeting: sqlite3.Row, first: int, count: int, database: sqlite3.Connection) -> list[sqlite3.Row]:
    start = rows_of(meeting["id"])[0] + first
    query = "SELECT kind, text, speaker, segment_id, start_ms FROM passages WHERE rowid BETWEEN ? AND ?"
    return database.execute(query, [start, start + count - 1]).fetchall()


def _holds(rows: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    return rows.searchsorted(stops) > rows.searchsorted(starts)
