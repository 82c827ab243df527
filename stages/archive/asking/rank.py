"""Find the windows of speech and the items of the minutes that are nearest to a question, in meaning and words."""

import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import orjson

from ..tables import NO_ROW, PASSAGE_BITS
from ..vectors import SCALE
from ..words import phrase
from .question import Question

# training/fit_ask.py prints these.
WEIGHTS = {
    "likeness": 11.58,
    "likeness nearby": 8.49,
    "words": 0.35,
    "words nearby": 5.4,
    "words in the meeting": 6.45,
    "period": 4.91,
    "speaker": 4.73,
    "item": -1.5,
}
NEARBY_ROWS, NEARBY_WINDOWS, USUAL_ROWS = 10, 7, 150
IDENTIFIER_WEIGHT = 1.5
# A word in more rows than this says nothing, and fetching them would take long.
MOST_ROWS = 60_000


class Matches:
    """The rows that hold each of a question's words. Rows are counted through all these meetings, in their order."""

    def __init__(self, question: Question, database: sqlite3.Connection, meetings: Sequence[sqlite3.Row]) -> None:
        self.starts = np.cumsum([0, *(meeting["rows"] for meeting in meetings)])
        numbers = [meeting["id"] for meeting in meetings]
        first_rows, lengths = np.zeros((2, 1 + max(numbers, default=0)), np.int64)
        first_rows[numbers], lengths[numbers] = self.starts[:-1], np.diff(self.starts)

        def rows(match: str) -> np.ndarray | None:
            found = database.execute(f"SELECT rowid FROM passages WHERE passages MATCH ? LIMIT {MOST_ROWS}", [match])
            ids = np.array([row[0] for row in found], np.int64)
            number, place = np.divmod(ids[ids >> PASSAGE_BITS < len(first_rows)], 1 << PASSAGE_BITS)
            return np.sort((first_rows[number] + place)[place < lengths[number]]) if len(ids) < MOST_ROWS else None

        self.rows = {word: own for word in question.words if (own := rows(f"{{words who}}:{phrase(word)}")) is not None}
        self.people = rows(" OR ".join(f"who:{phrase(name)}" for name in question.people)) if question.people else None
        rarity = {word: np.log(1 + self.starts[-1] / max(len(own), 3)) for word, own in self.rows.items()}
        squares = {word: (each * (1 if word.isalpha() else IDENTIFIER_WEIGHT)) ** 2 for word, each in rarity.items()}
        self.weights = {word: float(each / sum(squares.values())) for word, each in squares.items()}

    def share(self, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """The share of the question's words that each stretch holds, with the rare ones counting most."""
        held = (weight * self.holds(self.rows[word], starts, stops) for word, weight in self.weights.items())
        return sum(held, np.zeros(len(starts), np.float32))

    def holds(self, rows: np.ndarray | None, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        if rows is None or not len(rows):
            return np.zeros(len(starts), np.float32)
        before = np.zeros(self.starts[-1] + 1, np.int32)
        before[rows + 1] = 1
        before = before.cumsum(dtype=np.int32)
        return (before[stops] > before[starts]).astype(np.float32)

    def in_meetings(self) -> np.ndarray:
        """Scores the words in each meeting as BM25 does: less with each use, and less in a long meeting."""
        if not self.rows:
            return np.zeros(len(self.starts) - 1)
        counts = np.array([np.diff(own.searchsorted(self.starts)) for own in self.rows.values()])
        spread = np.log(1 + counts.shape[1] / np.maximum((counts > 0).sum(axis=1), 1))
        return spread / spread.sum() @ (counts / (counts + 0.5 + np.diff(self.starts) / USUAL_ROWS))


@dataclass(frozen=True)
class Windows:
    """Each array has an entry for each window. A window that is an item stands for the row that it rests on."""

    meetings: np.ndarray
    """Indexes into the list of meetings."""
    firsts: np.ndarray
    counts: np.ndarray
    """Of that meeting's rows."""
    evidence: np.ndarray
    """A column for each weight."""

    @property
    def scores(self) -> np.ndarray:
        return self.evidence @ np.array([*WEIGHTS.values()], np.float32)


def windows_for(
    question: Question, meaning: np.ndarray | None, matches: Matches, windows: Iterable[tuple[sqlite3.Row, np.ndarray]]
) -> Windows:
    """windows has those of each meeting that matches knows, in the same order."""
    firsts, counts, likenesses, facts, anchors = [], [], [], [], []
    for meeting, own in windows:
        firsts.append(own["first"].copy())  # A view would keep all the vectors in memory.
        counts.append(own["count"].copy())
        likenesses.append(np.zeros(len(own), np.float32) if meaning is None else own["vector"] @ (meaning / SCALE))
        facts.append((meeting["items"], is_within(question, meeting)))
        anchors += orjson.loads(meeting["anchors"])
    meetings = np.repeat(np.arange(len(firsts)), [len(each) for each in firsts])
    first, count, likeness = (np.concatenate(each) for each in (firsts, counts, likenesses))
    items, is_in_period = np.array(facts).T
    is_item, offsets = first < items[meetings], matches.starts[meetings]
    own_words = matches.share(offsets + first, offsets + first + count)
    is_theirs = matches.holds(matches.people, offsets + first, offsets + first + count)
    first[is_item] = np.array(anchors, np.int32)[((items.cumsum() - items)[meetings] + first)[is_item]]
    is_spoken = first >= items[meetings]
    near_first = offsets + np.maximum(first - NEARBY_ROWS, items[meetings])
    near_stop = np.minimum(offsets + first + count + NEARBY_ROWS, matches.starts[meetings + 1])
    columns = {
        "likeness": likeness,
        "likeness nearby": np.where(is_item, likeness, _mean_nearby(likeness, 2 * meetings + is_item)),
        "words": own_words,
        "words nearby": np.where(is_spoken, np.maximum(matches.share(near_first, near_stop), own_words), own_words),
        "words in the meeting": np.where(is_spoken, matches.in_meetings()[meetings], own_words),
        "period": is_in_period[meetings],
        "speaker": is_theirs,
        "item": is_item & is_spoken,
    }
    is_wanted = (first != NO_ROW) & (own_words > 0 if meaning is None else True)
    evidence = np.column_stack([columns[name][is_wanted].astype(np.float32) for name in WEIGHTS])
    return Windows(meetings[is_wanted], first[is_wanted], count[is_wanted], evidence)


def is_within(question: Question, meeting: sqlite3.Row) -> bool:
    day = (meeting["recorded_at"] or "")[:10]
    return bool(question.period) and str(question.period[0]) <= day <= str(question.period[1])


def _mean_nearby(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The mean of each value and its neighbours in the same group."""
    total, count = values.copy(), np.ones(len(values), np.float32)
    for step in range(1, min(NEARBY_WINDOWS // 2 + 1, len(values))):
        is_same = groups[step:] == groups[:-step]
        for ours, theirs in ((slice(step, None), slice(-step)), (slice(-step), slice(step, None))):
            total[ours] += values[theirs] * is_same
            count[ours] += is_same
    return total / count
