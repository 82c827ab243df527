"""Evidence on how two lines hang together. A logistic regression weighs each kind."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...text import grammar
from ...text.facts import dates, numbers
from ...text.negation import is_negative
from ...text.terms import plain
from ..check.lines import Line
from . import cues
from .network import ROLES, Role
from .picks import Pick

LINES_BEFORE, LINES_AFTER = 8, 3
# A reversal is led up to by its reason.
LEAD_LINES = 6


class Links:
    def __init__(self, lines: Sequence[Line], meaning: np.ndarray, chances: np.ndarray) -> None:
        self.lines, self.chances = lines, chances
        self._odds = np.log(chances.clip(1e-3, 0.99) / (1 - chances.clip(1e-3, 0.99))) / 3
        self._sizes = np.array([len(line.terms) for line in lines])
        self._weighted = meaning * np.sqrt(self._sizes + 0.1)[:, None]
        self._holding = Counter(term for line in lines for term in line.terms)

    def near(self, anchor: int) -> list[int]:
        reach = range(max(0, anchor - LINES_BEFORE), min(len(self.lines), anchor + LINES_AFTER + 1))
        return [index for index in reach if index != anchor]

    def context(self, pick: Pick, index: int) -> np.ndarray:
        """Whether a line is needed to understand a pick."""
        (settles, prepares), anchor, step = ROLES[pick.kind], pick.anchor, index - pick.anchor
        between = slice(min(index, anchor) + 1, max(index, anchor))
        own, other = self.lines[anchor], self.lines[index]
        size, is_before = math.log1p(self._sizes[anchor]), step < 0
        values = [
            *(step == each for each in (-1, -2, -3, 1, 2)),
            *(is_before, math.log(abs(step)), size, size * (step == -1), size * is_before),
            *(self._odds[index, prepares], self.chances[index, prepares], *self._odds[index, :3]),
            *(self._odds[index, settles], self.chances[index, settles], self.chances[index, :3].max()),
            *(self.chances[between, :3].max(initial=0), self.chances[between, prepares].max(initial=0)),
            *(self._odds[index, Role.MAIN_POINT], self._odds[anchor, Role.RECAPS], self._odds[anchor, Role.REVERSES]),
            *(math.log1p(self._sizes[index]), self._sizes[between].sum() == 0, other.speaker == own.speaker),
            *(self.likeness([anchor], [index]), self.shared([anchor], [index])),
            self.likeness([index], [max(0, anchor - 1), anchor]) * (step < -1),
            *(bool(grammar.QUESTION.search(plain(other.text))), bool(dates(other.text)) * (pick.kind == "actions")),
            *(pick.kind == "actions", pick.kind == "questions", 1),
        ]
        return np.array(values, np.float32)

    def pair(self, earlier: Pick, later: Pick, others: Sequence[Pick]) -> np.ndarray:
        """Whether two picks are the same item, or the later one reverses the earlier. others lie before later."""
        first, second, gap = earlier.anchor, later.anchor, later.anchor - earlier.anchor
        own = [index for index in later.quoted if index not in earlier.quoted] or [second]
        lead = list(range(max(first + 1, second - LEAD_LINES), second + 1))
        alike = [self.likeness(earlier.quoted, own), self.likeness(earlier.quoted, lead)]
        shared = [self.shared(earlier.quoted, own), self.shared(earlier.quoted, lead)]
        rivals = [other for other in others if other is not earlier and abs(other.anchor - first) > 2]
        lead_over_rivals = [
            sum(alike)
            - max((self.likeness(o.quoted, own) + self.likeness(o.quoted, lead) for o in rivals), default=0.6),
            shared[1] - max((self.shared(other.quoted, lead) for other in rivals), default=0),
        ]
        texts, language = [self.lines[index].text for index in (first, second)], self.lines[second].language
        facts = [numbers(text, language) | dates(text) for text in texts]
        differs = bool(facts[0] - facts[1] and facts[1] - facts[0])
        is_latest = not any(other.is_sure and other.anchor > first + 2 for other in others)
        reverses, recaps = self.chances[second, Role.REVERSES], self.chances[second, Role.RECAPS]
        is_said_to_change = any(cues.REVERSAL.search(plain(self.lines[index].text)) for index in own)
        closeness = [*alike, *shared, *lead_over_rivals, is_latest]
        values = [
            *(*closeness, *(value * each for value in closeness for each in (reverses, recaps, is_said_to_change))),
            *(gap == 1, gap == 2, gap <= 4, gap <= 10, math.log(min(gap, 50))),
            *(first in later.quoted, second in earlier.quoted, bool(set(earlier.quoted) & set(later.quoted))),
            *(self._odds[index, role] for index in (first, second) for role in (Role.REVERSES, Role.RECAPS)),
            *(self._odds[index, role] for index in (first, second) for role in ROLES[later.kind]),
            *(self.chances[lead, Role.REVERSES].max(), is_said_to_change, self.likeness([first], [second])),
            *(bool(facts[0] & facts[1]), differs, differs * reverses, differs * is_said_to_change),
            *(is_negative(texts[0]), is_negative(texts[1]), self.lines[first].speaker == self.lines[second].speaker),
            *(math.log1p(self._sizes[index]) * (gap <= 2) for index in (first, second)),
            *(later.kind == "actions", later.kind == "questions", earlier.kind != later.kind, 1),
        ]
        return np.array(values, np.float32)

    def likeness(self, first: Sequence[int], second: Sequence[int]) -> float:
        one, other = (self._weighted[indexes].sum(axis=0) for indexes in (list(first), list(second)))
        return float(one @ other / math.sqrt((one @ one) * (other @ other)))

    def shared(self, first: Sequence[int], second: Sequence[int]) -> float:
        """Rare words count most."""
        one, other = ({term for index in indexes for term in self.lines[index].terms} for indexes in (first, second))
        return math.tanh(math.fsum(1 / math.sqrt(self._holding[term]) for term in one & other))
