"""Find the windows of speech and the items of the minutes that are nearest to a question, in meaning and words."""

import heapq
import math
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..catalog import PASSAGE_BITS, rows_of
from ..vectors import SCALE
from ..words import phrase
from .question import Question

CANDIDATES, MOST_FROM_ONE_MEETING = 50, 20
# The most that each adds to the likeness of meaning. They were fitted on questions about the training meetings.
WORDS, NEARBY_WORDS, MEETING, MEETING_WORDS, ITEM, SECTION = 0.3, 0.2, 0.85, 0.6, 0.15, 0.05
LUCK, USUAL_WINDOWS = 0.1, 40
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
    windows: np.ndarray
    """All the meeting's: first, count and likeness to the question."""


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
        self.weights = weights / (weights.sum() or 1)
        holding = [len(np.unique(rows >> PASSAGE_BITS)) for rows in self._words]
        spread = np.log(1 + len(meetings) / np.maximum(holding, 1))
        self._meeting_weights = spread / (spread.sum() or 1)
        self._people = rows(" OR ".join(f"who:{phrase(name)}" for name in question.people)) if question.people else None
        self._sections = rows(f"kind:({' OR '.join(question.sections)})") if question.sections else None

    def share(self, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """The share of the question's words that each stretch holds, with the rare ones counting most."""
        held = (weight * _holds(rows, starts, stops) for rows, weight in zip(self._words, self.weights, strict=True))
        return sum(held, np.zeros(len(starts)))

    def held(self, meeting: sqlite3.Row, places: list[int]) -> np.ndarray:
        """A row for each place, with a 1 for each of the question's words that it holds."""
        starts = rows_of(meeting["id"])[0] + np.array(places)
        return np.array([_holds(rows, starts, starts + 1) for rows in self._words], float).T

    def in_meeting(self, meeting: sqlite3.Row) -> float:
        """Scores the question's words in a meeting as BM25 does: less with each use, and less in a long meeting."""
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
        alike = np.rec.fromarrays([own["first"], own["count"], likeness])
        best += [
            Candidate(scores.item(at), meeting, own["first"].item(at), own["count"].item(at), alike)
            for at in np.argsort(-scores * (meaning is not None or words > 0))[:MOST_FROM_ONE_MEETING]
            if meaning is not None or words[at]
        ]
        best = heapq.nlargest(CANDIDATES, best, key=lambda each: (each.score, each.meeting["recorded_at"] or ""))
    return best


def is_within(question: Question, meeting: sqlite3.Row) -> bool:
    day = (meeting["recorded_at"] or "")[:10]
    return bool(question.period) and str(question.period[0]) <= day <= str(question.period[1])


def _holds(rows: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    return rows.searchsorted(stops) > rows.searchsorted(starts)
