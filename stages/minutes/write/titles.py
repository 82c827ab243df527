"""A meeting's title and its topics' headings, from key words, where no language model writes them."""

import math
from collections import defaultdict
from collections.abc import Sequence

from ....schemas.language import CHINESE
from ....schemas.summary import Cited
from ...text.terms import terms
from ..check.lines import segment_ids
from ..pick.draft import Draft
from .phrases import phrases

TITLE_PHRASES, HEADING_PHRASES, MOST_CANDIDATES = 2, 3, 15
# A phrase that the minutes quote counts this much more.
QUOTED_BONUS = 1.5
Key = tuple[str, ...]
"""A phrase's terms, which its spellings have in common."""


class KeyWords:
    def __init__(self, draft: Draft) -> None:
        self._draft, lines = draft, draft.lines
        people = {term for line in lines for term in terms(line.speaker or "")}
        turned_down = {term for pick in draft.picks for each in pick.replaces for term in lines[each.anchor].terms}
        turned_down -= {term for pick in draft.picks if pick.replaces for term in lines[pick.anchor].terms}
        self._spellings: dict[Key, dict[int, str]] = defaultdict(dict)
        for index, line in enumerate(lines):
            for phrase in phrases(line):
                if (key := terms(phrase)) and (people | turned_down).isdisjoint(key):
                    self._spellings[key][index] = phrase

    def title(self, quoted: list[int]) -> str | None:
        """Things that the minutes name, and that the meeting keeps coming back to."""
        lines = self._draft.lines
        scores = {}
        for key, uses in self._spellings.items():
            in_minutes = sum(lines[index].terms.issuperset(key) for index in quoted)
            if in_minutes and (len(uses) > 1 or len(key) > 1):
                scores[key] = math.sqrt(len(uses) * in_minutes) * len(key[:2]) ** 2
        names = [self._spelling(key)[0] for key in self._best(scores, quoted, TITLE_PHRASES)]
        if not names:
            return None
        if lines[0].language in CHINESE:
            return f"关于{'和'.join(names)}的会议"
        return f"Meeting about the {' and the '.join(names)}"

    def heading(self, stretch: range, quoted: list[int]) -> Cited:
        """Things that come up often in a topic, and seldom in the rest of the meeting."""
        lines, scores = self._draft.lines, {}
        for key, uses in self._spellings.items():
            if own := sum(index in stretch for index in uses):
                bonus = QUOTED_BONUS if any(index in uses for index in quoted) else 1
                scores[key] = (own - 0.8) * (own / len(uses)) ** 0.7 * len(key[:2]) * bonus
        about = [index for index in stretch if lines[index].terms]
        found = [self._spelling(key, stretch) for key in self._best(scores, about, HEADING_PHRASES)]
        text = ("、" if lines[0].language in (*CHINESE, "ja") else ", ").join(name for name, _ in found)
        text = text or max(lines[quoted[0]].tidy.split(), key=len)
        return Cited(text=text[0].upper() + text[1:], segment_ids=segment_ids(lines[index] for _, index in found))

    def _best(self, scores: dict[Key, float], about: Sequence[int], count: int) -> list[Key]:
        """Prefers those whose meaning is near that of the lines. No two share a word."""
        keys, picker = sorted(scores, key=scores.__getitem__, reverse=True)[:MOST_CANDIDATES], self._draft.picker
        if picker and keys:
            near = picker.encoder.encode([self._spelling(key)[0] for key in keys]).meaning @ picker.meaning[about].T
            ranks = {key: scores[key] * max(0.01, row.mean()) * row.max() for key, row in zip(keys, near, strict=True)}
            keys.sort(key=ranks.__getitem__, reverse=True)
        chosen: list[Key] = []
        for key in keys:
            if not any(one in other or other in one for each in chosen for other in each for one in key):
                chosen.append(key)
        return chosen[:count]

    def _spelling(self, key: Key, stretch: range | None = None) -> tuple[str, int]:
        """Its usual spelling, and a line that has it."""
        uses = {index: text for index, text in self._spellings[key].items() if stretch is None or index in stretch}
        spellings = list(uses.values())
        index = max(uses, key=lambda index: spellings.count(uses[index]))
        return uses[index], index
