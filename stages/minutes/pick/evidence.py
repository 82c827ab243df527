"""What is known of each line, apart from its vectors."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ...text import grammar
from ...text.facts import dates, numbers
from ...text.terms import length_in_words, plain
from ...text.words import ends_sentence
from ..check.lines import Line
from . import cues
from .network import ROLES
from .rules import kind_by_rules
from .topics import NEW_SUBJECT, shifts

NEAR_LINES = 10
# Or these few numbers would go unheard among those of the vectors.
SCALE = 2.5
PHRASES = (
    *(grammar.QUESTION, grammar.ASSENT, grammar.SECOND_PERSON, cues.DECLARED, cues.REVERSAL, cues.REFUSAL),
    *(cues.HEDGE, cues.RIGHT_NOW, cues.LEFT_OPEN, cues.STILL_OPEN, *cues.ACTION, NEW_SUBJECT),
)


def said(line: Line) -> str:
    """What the encoder reads. An opening "Okay" is evidence, and stays."""
    return line.fluent or line.text


def evidence(lines: Sequence[Line], meaning: np.ndarray) -> np.ndarray:
    """A row for each line. The last columns are those of `places`."""
    sizes = np.array([len(line.terms) for line in lines])
    whole, rows = _unit(sizes @ meaning), []
    holding = Counter(term for line in lines for term in line.terms)
    turns = Counter(line.speaker for before, line in pairwise(lines) if line.speaker != before.speaker)
    first_said = {term: index for index, line in reversed(list(enumerate(lines))) for term in line.terms}
    for index, line in enumerate(lines):
        text, near = plain(said(line)), slice(max(0, index - NEAR_LINES), index + NEAR_LINES)
        before = [lines[max(0, index - back)].speaker for back in (1, 2)]
        by_rules = kind_by_rules(lines, index)
        rows.append(
            [
                1,
                *(bool(line.speaker and other) * (1 if other == line.speaker else -1) for other in before),
                math.log1p(length_in_words(text)) - 2,
                math.log1p(sizes[index]) - 1,
                bool(dates(text)),
                *(by_rules == kind for kind in ROLES),
                *(bool(phrase.search(text)) for phrase in PHRASES),
                *(2 * meaning[index] @ other for other in (meaning[index - 1], whole)),
                2 * meaning[index] @ _unit(sizes[near] @ meaning[near]),
                # Whoever takes the most turns is mostly the chair.
                turns[line.speaker] / max(turns.values(), default=1),
                # It brings in words that the meeting then keeps using.
                math.log1p(sum(math.log(holding[term]) for term in line.terms if first_said[term] == index)) / 2,
                ends_sentence(line.text),
                bool(numbers(text, line.language)),
            ]
        )
    return np.hstack([SCALE * np.array(rows), shifts(lines, meaning), places(len(lines), 0, len(lines))]).astype(
        np.float32
    )


def places(count: int, first: int, total: int) -> np.ndarray:
    """Where in the meeting each line lies, for count lines from first in a meeting of total lines."""
    at = first + np.arange(count)
    size = np.full(count, math.log(total / 100))
    return SCALE * np.column_stack(
        [at / total, np.exp(-at / 30), *(np.exp((at - total) / reach) for reach in (30, 100)), size]
    )


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) or 1)
