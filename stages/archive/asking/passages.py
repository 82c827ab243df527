"""The passages around the best windows, and the words of each that the reranker reads."""

import re
import sqlite3
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import orjson

from ...text.fillers import without_fillers
from ...text.terms import length_in_words, plain, stem, terms
from ..tables import rows_in
from .rank import Windows

CANDIDATES, MOST_FROM_ONE_MEETING = 36, 20
# A passage takes further rows until it has this many words.
FEWEST_ROWS, MOST_ROWS, FEWEST_WORDS = 5, 12, 90
# An answer often follows the words that name its matter, so the best windows are also read further on.
FOLLOWED, FURTHER_ROWS = 4, (3, 7, 11)
LOOKED_AT = 400
# People name a matter when they take it up, and settle it some rows later with "Then that's what we'll do".
REACH, SETTLING_MEETINGS, MOST_SETTLING, SETTLING_COST = 15, 2, 3, 1
# The reranker reads this many words. A short passage gets them from before it.
EXCERPT_WORDS, MOST_ROWS_BEFORE = 100, 6
SENTENCE = re.compile(r".{1,200}?(?:[.!?] |[。！？；]|$)|.{1,200}")


@dataclass(frozen=True)
class Passage:
    meeting: sqlite3.Row
    first: int
    """Of the meeting's rows."""
    rows: list[sqlite3.Row]
    before: list[sqlite3.Row]
    items: list[sqlite3.Row]
    """Those of the minutes that rest on it."""
    window_score: float = 0
    further: int = 0
    """How many rows it lies after its window."""
    is_earlier: bool = False
    """A later meeting's passage on its matter comes before it."""

    @property
    def ids(self) -> set[int]:
        return {row["segment_id"] for row in self.rows}

    @property
    def places(self) -> set[tuple[int, int]]:
        return {(self.meeting["id"], self.first + step) for step in range(len(self.rows))}

    def texts(self, kind: str) -> list[str]:
        return [row["text"] for row in self.items if row["kind"] == kind]

    def changed_at(self) -> list[int]:
        """The segments that replace what was decided here."""
        return [new for old, new in orjson.loads(self.meeting["replaced"]) if old in self.ids and new not in self.ids]


def candidates(windows: Windows, meetings: Sequence[sqlite3.Row], database: sqlite3.Connection) -> list[Passage]:
    """Best first. They may overlap a little."""
    scores, found, taken, counts = windows.scores, [], set(), Counter[int]()
    best = np.argpartition(-scores, min(LOOKED_AT, len(scores) - 1))[:LOOKED_AT].tolist() if len(scores) else []
    # Of equal ones, the later meeting's comes first.
    best = sorted(best, key=lambda at: (-scores[at], -windows.meetings[at], at))
    for at in best:
        meeting, first, count = meetings[int(windows.meetings[at])], int(windows.firsts[at]), int(windows.counts[at])
        if (meeting["id"], first + count // 2) in taken or counts[meeting["id"]] >= MOST_FROM_ONE_MEETING:
            continue
        start = first + count // 2 - FEWEST_ROWS // 2 if first >= meeting["items"] else first
        start = max(start, meeting["items"]) if first >= meeting["items"] else start
        is_followed = counts.total() < FOLLOWED and first >= meeting["items"]
        for further in (0, *(FURTHER_ROWS if is_followed else ())):
            if not further or start + further + 1 < meeting["rows"]:
                found.append(passage_at(meeting, start + further, database, float(scores[at]), further))
                taken |= set() if further else found[-1].places
        counts[meeting["id"]] += 1
        if counts.total() == CANDIDATES:
            break
    for index in list(dict.fromkeys(int(windows.meetings[at]) for at in best))[:SETTLING_MEETINGS]:
        own = windows.meetings == index
        settling = _settling(meetings[index], windows.firsts[own], scores[own], database)
        found += [each for each in settling if all(each.places != other.places for other in found)][:MOST_SETTLING]
    return found


def _settling(
    meeting: sqlite3.Row, firsts: np.ndarray, scores: np.ndarray, database: sqlite3.Connection
) -> list[Passage]:
    """The passages that end with a decision or a task, by the best window shortly before each."""
    items, best_before = rows_in(meeting, database, 0, meeting["items"]), {}
    for item, anchor in zip(items, orjson.loads(meeting["anchors"]), strict=True):
        near = scores[(firsts >= anchor - REACH) & (firsts <= anchor)]
        if item["kind"] in ("decisions", "actions", "possible") and anchor >= meeting["items"] and len(near):
            best_before[max(meeting["items"], anchor - FEWEST_ROWS + 2)] = float(near.max())
    starts = sorted(best_before, key=lambda start: -best_before[start])[: 2 * MOST_SETTLING]
    return [passage_at(meeting, start, database, best_before[start] - SETTLING_COST) for start in starts]


def passage_at(
    meeting: sqlite3.Row, first: int, database: sqlite3.Connection, score: float = 0, further: int = 0
) -> Passage:
    if first < meeting["items"]:  # The user wrote it.
        rows = rows_in(meeting, database, first, first + 1)
        return Passage(meeting, first, rows, [], rows, score)
    earliest = max(meeting["items"], first - MOST_ROWS_BEFORE)
    around = rows_in(meeting, database, earliest, first + MOST_ROWS)
    before, rows = around[: first - earliest], _enough_of(around[first - earliest :], meeting)
    resting = [at for at, row in enumerate(orjson.loads(meeting["anchors"])) if first <= row < first + len(rows)]
    items = [row for at in resting for row in rows_in(meeting, database, at, at + 1)]
    return Passage(meeting, first, rows, before, items, score, further)


def _enough_of(rows: list[sqlite3.Row], meeting: sqlite3.Row) -> list[sqlite3.Row]:
    """In halting talk, a few rows name the matter and stop before the answer. A change of mind stands apart."""
    changes, taken = {new for _, new in orjson.loads(meeting["replaced"])}, rows[:FEWEST_ROWS]
    for row in rows[FEWEST_ROWS:]:
        if row["segment_id"] in changes or sum(length_in_words(each["text"]) for each in taken) >= FEWEST_WORDS:
            break
        taken.append(row)
    return taken


def excerpt(rows: Sequence[sqlite3.Row], weights: dict[str, float], language: str | None) -> str:
    """The run of sentences with most of the question's words, among those that are short enough. Late ones win ties."""
    code = (language or "").partition("-")[0] or None
    sentences = [
        (row["speaker"], each) for row in rows for each in SENTENCE.findall(without_fillers(row["text"], code))
    ]
    lengths = [length_in_words(text) for _, text in sentences]
    held = [_words_in(text, weights) for _, text in sentences]

    def run_to(stop: int) -> range:
        start = stop - 1
        while start and sum(lengths[start - 1 : stop]) <= EXCERPT_WORDS:
            start -= 1
        return range(start, stop)

    def worth(run: range) -> tuple[float, float, int]:
        words = [word for at in run for word in held[at]]
        # A word that comes again counts a little.
        weight = sum(map(weights.__getitem__, set(words))) + sum(map(weights.__getitem__, words)) / 20
        return round(weight, 2), min(sum(lengths[at] for at in run), 0.7 * EXCERPT_WORDS), run.stop

    parts, last = [], None
    for at in max(map(run_to, range(1, len(sentences) + 1)), key=worth, default=range(0)):
        speaker, text = sentences[at]
        parts.append(f"{speaker}: {text}" if speaker and speaker != last else text)
        last = speaker
    return " ".join(parts)


def _words_in(text: str, words: dict[str, float]) -> set[str]:
    said, stems = plain(text).lower(), set(terms(text))
    return {
        word for word in words if stem(word) in stems or ((not word.isalpha() or not word.isascii()) and word in said)
    }
