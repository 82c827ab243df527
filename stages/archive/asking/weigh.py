"""Weigh each segment in and after the best windows: how likely is it to be the one that answers?"""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from ...models.vectors.encoder import Encoder
from ...system.machine import usable_cores
from ...text.terms import length_in_words, plain
from ..catalog import rows_in
from .question import Question
from .rank import Candidate, Matches

# training/fit_ask.py prints these.
WEIGHTS = {
    "meeting": 2.31,
    "meeting's senses": 7.40,
    "senses so far": 12.01,
    "windows so far": 6.25,
    "likeness": 3.35,
    "item's likeness": 1.63,
    "length": 0.83,
    "speaker": 1.19,
    "decision": 1.52,
    "decision, asked who": -1.68,
    "action, asked who": 1.43,
    "always": -17.55,
}
# Each segment takes a call of the encoder.
MOST_SEGMENTS, BEFORE, AFTER = 220, 2, 5
# People name a matter when they take it up, and settle it later with "Then that's what we'll do".
FADING, REACH = 0.96, 14
SMALL_WORD = 0.1
SETTLING = ("decisions", "actions", "possible")


@dataclass
class Weighed:
    """One meeting. Places count its rows in the catalog."""

    best: Candidate
    rows: list[sqlite3.Row]
    anchors: list[int]
    """For each item of the minutes, the place that settles it. One that the user wrote is its own."""
    places: list[int] = field(default_factory=list)
    evidence: np.ndarray = field(default_factory=lambda: np.zeros((0, len(WEIGHTS))))
    """A row for each of those places, and a column for each weight."""

    @property
    def odds(self) -> np.ndarray:
        """The odds that each row answers, against there being no answer."""
        odds = np.zeros(len(self.rows))
        odds[self.places] = np.exp(self.evidence @ np.array([*WEIGHTS.values()]))
        return odds


def weigh(
    candidates: list[Candidate],
    question: Question,
    matches: Matches,
    encoder: Encoder | None,
    database: sqlite3.Connection,
) -> list[Weighed]:
    meetings = _looked_into(candidates, database)
    if not meetings:
        return []
    if encoder:
        texts = [each.rows[at]["text"] for each in meetings for at in each.places]
        likeness, senses, weights = _compared(texts, question, encoder)
    else:
        senses = np.vstack([matches.held(each.best.meeting, each.places) for each in meetings])
        likeness, weights = np.zeros(len(senses)), matches.weights
    # Only what sets a segment apart from the others counts, and most so in a piece that few of them are near.
    senses = np.maximum(senses - senses.mean(axis=0), 0)
    telling = senses.max(axis=0) * weights
    shares = [each / (each.sum() or 1) for each in (weights, telling)]
    stops = np.cumsum([len(each.places) for each in meetings])[:-1]
    for each, *own in zip(meetings, np.split(likeness, stops), np.split(senses, stops), strict=True):
        each.evidence = _evidence(each, question, *own, *shares)
    return meetings


def _looked_into(candidates: list[Candidate], database: sqlite3.Connection) -> list[Weighed]:
    found: dict[int, Weighed] = {}
    for each in candidates:
        items = each.meeting["items"]
        if each.meeting["id"] not in found:
            rows = rows_in(each.meeting, database)
            spoken = {row["segment_id"]: at for at, row in enumerate(rows) if at >= items}
            anchors = [spoken.get(row["segment_id"], at) for at, row in enumerate(rows[:items])]
            found[each.meeting["id"]] = Weighed(each, rows, anchors)
        own = found[each.meeting["id"]]
        first, after = (own.anchors[each.first], BEFORE) if each.first < items else (each.first, AFTER)
        near = range(max(items, first - BEFORE), min(len(own.rows), first + each.count + after))
        own.places = sorted({*own.places, *(near if first >= items else [first])})
        if sum(len(meeting.places) for meeting in found.values()) >= MOST_SEGMENTS:
            break
    return list(found.values())


def _compared(texts: list[str], question: Question, encoder: Encoder) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each text's likeness to the question, its nearness to each of the question's pieces, and their weights."""
    asked, said = encoder.tokens(question.text), plain(question.text).lower()
    words = [(at, at + len(word)) for word in question.words if (at := said.find(word)) >= 0]
    weights = np.array([SMALL_WORD + any(a < stop and start < b for a, b in words) for start, stop in asked.spans])
    wanted = asked.senses

    def compared(text: str) -> tuple[float, np.ndarray]:
        own = encoder.tokens(text)
        return float(own.meaning @ asked.meaning), (wanted @ own.senses.T).max(axis=1, initial=0)

    distinct = list(dict.fromkeys(texts))
    with ThreadPoolExecutor(usable_cores()) as threads:
        found = dict(zip(distinct, threads.map(compared, distinct), strict=True))
    return np.array([found[text][0] for text in texts]), np.array([found[text][1] for text in texts]), weights


def _evidence(
    meeting: Weighed,
    question: Question,
    likeness: np.ndarray,
    senses: np.ndarray,
    shares: np.ndarray,
    telling: np.ndarray,
) -> np.ndarray:
    rows, places, items = meeting.rows, meeting.places, len(meeting.anchors)
    all_senses, windows = np.zeros((len(rows), len(shares))), np.zeros(len(rows))
    all_senses[places] = senses
    for first, count, value in meeting.best.windows:
        windows[first : first + count] = np.maximum(windows[first : first + count], value)
    settles, item_likeness = {kind: np.zeros(len(rows)) for kind in SETTLING}, np.zeros(len(rows))
    for at, anchor in enumerate(meeting.anchors):
        if rows[at]["kind"] in SETTLING:
            settles[rows[at]["kind"]][anchor] = 1
            item_likeness[anchor] = max(item_likeness[anchor], windows[at])
    asks_who = "actions" in question.sections
    columns = {
        "meeting": meeting.best.score,
        "meeting's senses": senses.max(axis=0) @ telling,
        "senses so far": _so_far(all_senses, items)[places] @ shares,
        "windows so far": _so_far(windows, items)[places],
        "likeness": likeness,
        "item's likeness": item_likeness[places],
        "length": np.log1p([length_in_words(rows[at]["text"]) for at in places]),
        "speaker": np.array([rows[at]["speaker"] in question.people for at in places]),
        "decision": settles["decisions"][places],
        "decision, asked who": settles["decisions"][places] * asks_who,
        "action, asked who": settles["actions"][places] * asks_who,
        "always": 1,
    }
    return np.column_stack([np.broadcast_to(columns[name], len(places)) for name in WEIGHTS])


def _so_far(values: np.ndarray, items: int) -> np.ndarray:
    """The most in each row of speech and in those before it, which fade."""
    most = values.copy()
    for back in range(1, min(REACH + 1, len(values) - items)):
        most[items + back :] = np.maximum(most[items + back :], values[items:-back] * FADING**back)
    return most
