"""What is known of each line, apart from its vectors."""

import math
from collections.abc import Sequence

import numpy as np

from ...text import grammar
from ...text.facts import dates
from ...text.terms import length_in_words, plain
from ..check.lines import Line
from . import cues
from .network import ROLES
from .rules import kind_by_rules

NEAR_LINES = 10
# Or these few numbers would go unheard among those of the vectors.
SCALE = 2.5
PHRASES = (
    *(grammar.QUESTION, grammar.ASSENT, grammar.SECOND_PERSON, cues.DECLARED, cues.REVERSAL, cues.REFUSAL),
    *(cues.HEDGE, cues.RIGHT_NOW, cues.LEFT_OPEN, cues.STILL_OPEN, *cues.ACTION),
)


def said(line: Line) -> str:
    """What the encoder reads. An opening "Okay" is evidence, and stays."""
    return line.fluent or line.text


def evidence(lines: Sequence[Line], meaning: np.ndarray) -> np.ndarray:
    """A row for each line. The last columns are those of `places`."""
    sizes = np.array([len(line.terms) for line in lines])
    whole, rows = _unit(sizes @ meaning), []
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
            ]
        )
    return np.hstack([SCALE * np.array(rows), places(len(lines), 0, len(lines))]).astype(np.float32)


def places(count: int, first: int, total: int) -> np.ndarray:
    """Where in the meeting each line lies, for count lines from first in a meeting of total lines."""
    at = first + np.arange(count)
    size = np.full(count, math.log(total / 100))
    return SCALE * np.column_stack(
        [at / total, np.exp(-at / 30), *(np.exp((at - total) / reach) for reach in (30, 100)), size]
    )


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) or 1)
