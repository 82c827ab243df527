"""Give each word a voice. Times stray a little, so a change of voice goes where a sentence ends or a pause is."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from ...schemas.base import Span, span
from ...schemas.transcript import Word
from ..text.words import ends_sentence
from .voices import Turn

# Alignment gives a word's end. It was said in about this stretch around that.
BEFORE_END_MS, AFTER_END_MS = 225, 75
# In words that lie on the wrong voice: what a change costs, within a sentence, after a comma, and anywhere.
CHANGE_COST, COMMA_COST, LEAST_COST = 1.5, 0.9, 0.1
# After this pause a change costs the least.
PAUSE_MS = 700
UNSURE_WEIGHT, NEAREST_WEIGHT = 0.3, 0.1
# A turn says nothing of a word that is further from it.
REACH_MS = 500

Timed = TypeVar("Timed", bound=Span)


def voices_of(words: Sequence[Word], turns: Sequence[Turn]) -> list[int]:
    """The likeliest voices for all the words together. Both are in order."""
    if not turns:
        return [0] * len(words)
    totals, steps = np.zeros(1 + max(turn.voice for turn in turns)), []
    for index, word in enumerate(words):
        changed = totals.max() - (_change_cost(words[index - 1], word) if index else 0)
        steps.append((int(totals.argmax()), (totals < changed).tobytes()))
        totals = np.maximum(totals, changed)
        for voice, weight in _support(word, turns):
            totals[voice] += weight
    voice, found = int(totals.argmax()), []
    for best, has_changed in reversed(steps):
        found.append(voice)
        voice = best if has_changed[voice] else voice
    return found[::-1]


def is_sure(word: Word, voice: int, turns: Sequence[Turn]) -> bool:
    around = span(word.start_ms - REACH_MS, word.end_ms + REACH_MS)
    return any(turn.is_sure and turn.voice == voice for turn in touching(turns, around))


def said_at(word: Word) -> Span:
    return span(word.end_ms - BEFORE_END_MS, word.end_ms + AFTER_END_MS)


def touching(spans: Sequence[Timed], time: Span) -> Sequence[Timed]:
    """spans are in order, and don't overlap."""
    first = bisect_right(spans, time.start_ms, key=lambda item: item.end_ms)
    return spans[first : bisect_left(spans, time.end_ms, key=lambda item: item.start_ms)]


def _support(word: Word, turns: Sequence[Turn]) -> list[tuple[int, float]]:
    time = said_at(word)
    after = bisect_left(turns, time.end_ms, key=lambda turn: turn.start_ms)
    beside = turns[max(0, after - 1) : after + 1]
    nearest = min(beside, key=lambda turn: max(turn.start_ms - time.end_ms, time.start_ms - turn.end_ms))
    return [(nearest.voice, NEAREST_WEIGHT)] + [
        (turn.voice, turn.overlap_ms(time) / time.length_ms * (1 if turn.is_sure else UNSURE_WEIGHT))
        for turn in touching(turns, time)
    ]


def _change_cost(before: Word, word: Word) -> float:
    cost = LEAST_COST if ends_sentence(before.text) else CHANGE_COST if before.text[-1:].isalnum() else COMMA_COST
    return LEAST_COST + cost * max(0, 1 - max(0, word.start_ms - before.end_ms) / PAUSE_MS)
