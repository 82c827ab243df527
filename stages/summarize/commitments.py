"""Decisions, actions and open questions, found by their cues. A doubtful one is left out."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from ...schemas.summary import Item
from ..grounding import grammar
from ..grounding.lines import Line, segment_ids
from ..grounding.terms import length_in_words, plain
from ..text.words import join_texts
from . import cues
from .owners import find_owner

# These weights and those in cues.py were chosen together, on the meetings that bench/minutes.py scores.
ENOUGH_FOR_DECISION, ENOUGH_FOR_ACTION = 2.2, 2.7
# Tasks are handed out as a meeting closes; early on, "I'll ..." mostly announces the next slide.
OPENING_SHARE, CLOSING_SHARE, CLOSING_BONUS = 0.4, 0.7, 0.8
DUE_BONUS, ASSENT_BONUS, SUBJECT_BONUS = 1.9, 0.3, 0.8
HEDGE_COST, RIGHT_NOW_COST = 0.6, 1.5
REPLY_LINES = 2
# In a meeting this short, a promise is no figure of speech.
SHORT_MEETING_LINES = 80
SUBJECT_MENTIONS = 5


class Commitments:
    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        self.said = [plain(line.tidy) for line in lines]
        self.mentions = Counter(term for line in lines for term in line.terms)

    def decisions(self) -> list[Item]:
        return [self._quote(index) for index in self._enough(self.decision_score, ENOUGH_FOR_DECISION)]

    def actions(self) -> list[Item]:
        found = self._enough(self.action_score, ENOUGH_FOR_ACTION)
        return [self._action(index) for index in found if not cues.DECLARED.search(self.said[index])]

    def questions(self) -> list[Item]:
        def is_open(index: int) -> bool:
            if cues.STILL_OPEN.search(self.said[index]):
                return True
            is_question = self._is_question(index)
            return bool(is_question and self._is_answered_with(cues.LEFT_OPEN, index, short_only=False))

        found = [index for index, line in enumerate(self.lines) if line.terms and is_open(index)]
        return [
            self._quote(index, with_context=False)
            for index in found
            if index - 1 not in found and self.action_score(index) < ENOUGH_FOR_ACTION
        ]

    def decision_score(self, index: int) -> float:
        said = self.said[index]
        weight = self._weight(cues.DECISION, index)
        if not weight or self._is_question(index):
            return 0
        subjects = sum(self.mentions[term] >= SUBJECT_MENTIONS for term in self.lines[index].terms)
        weight += SUBJECT_BONUS * min(subjects, 3) / 3 + ASSENT_BONUS * self._is_answered_with(grammar.ASSENT, index)
        is_right_now = cues.RIGHT_NOW.search(said) and not cues.DECLARED.search(said)
        return weight - HEDGE_COST * bool(cues.HEDGE.search(said)) - RIGHT_NOW_COST * bool(is_right_now)

    def action_score(self, index: int) -> float:
        said = self.said[index]
        if not (weight := self._weight(cues.ACTION, index)):
            return 0
        if cues.DONE.search(said):
            return 0
        due = find_due(said)
        # "Sales will drop next quarter" has a date too.
        is_task_with_date = due and (cues.DEADLINE.search(due[0]) or cues.ANY_TASK.search(said))
        place = index / len(self.lines) if len(self.lines) > SHORT_MEETING_LINES else 1
        closing = (place >= CLOSING_SHARE) - (place < OPENING_SHARE)
        weight += CLOSING_BONUS * closing + DUE_BONUS * bool(is_task_with_date)
        weight += ASSENT_BONUS * self._is_answered_with(grammar.ASSENT, index)
        return weight - HEDGE_COST * bool(cues.HEDGE.search(said)) - RIGHT_NOW_COST * bool(cues.RIGHT_NOW.search(said))

    def _is_question(self, index: int) -> bool:
        return bool(grammar.QUESTION.search(plain(self.lines[index].text)))

    def _enough(self, score: Callable[[int], float], threshold: float) -> list[int]:
        return [index for index, line in enumerate(self.lines) if line.terms and score(index) >= threshold]

    def _weight(self, weights: dict[re.Pattern[str], float], index: int) -> float:
        said, total = self.said[index], 0.0
        for cue, weight in weights.items():
            if found := cue.search(said):
                clause = re.split(r"[.;,。；，]| but ", said[: found.start()])[-1]
                # Unpunctuated, a Chinese clause has no start.
                is_denied = re.search("不(?![过然])|没|未", clause[-2:] + found[0])
                if is_denied or cues.UNSETTLED.search(clause + found[0]) or re.match(r"(?i)if\b|如果|假如|要是", said):
                    continue
                if weights is cues.ACTION and re.match(r" (?:not|never)\b|不", said[found.end() :]):
                    continue
                total += weight
        is_void = total and (grammar.INSTRUCTION.search(said) or self._is_answered_with(cues.REFUSAL, index, reach=1))
        return 0 if is_void else total

    def _is_answered_with(
        self, cue: re.Pattern[str], index: int, reach: int = REPLY_LINES, short_only: bool = True
    ) -> bool:
        replies = self.lines[index + 1 : index + 1 + reach]
        return any(
            cue.search(plain(reply.text)) for reply in replies if not short_only or length_in_words(reply.text) <= 8
        )

    def _quote(self, index: int, with_context: bool = True) -> Item:
        """A line such as "Let's go with that" says nothing without the one before it."""
        quoted = [self.lines[index]]
        if with_context and len(quoted[0].terms) < 2 and index and len(self.lines[index - 1].terms) >= 2:
            quoted.insert(0, self.lines[index - 1])
        return Item(text=join_texts(line.tidy for line in quoted), segment_ids=segment_ids(reversed(quoted)))

    def _action(self, index: int) -> Item:
        line, said = self.lines[index], self.said[index]
        (owner, support), due = find_owner(self.lines, index), find_due(said)
        return Item(
            text=line.tidy,
            segment_ids=segment_ids([line, *support]),
            owner=owner,
            due=due and line.tidy[slice(*due.span())],
        )


def find_due(said: str) -> re.Match[str] | None:
    """The date that is most clearly a deadline. One that lies in the past is none."""
    found = [
        due
        for due in cues.DUE.finditer(said)
        if not re.search(r"(?i)last|yesterday|昨|前天|上个?[周星礼月]|去年", due[0])
    ]
    deadlines = [due for due in found if cues.DEADLINE.search(due[0])]
    # "The March report" and "三月的报告" name a thing.
    others = [
        due
        for due in found
        if not (said[: due.start()].lower().endswith("the ") or said[due.end() :].startswith(("的", "'s")))
    ]
    return next(iter(deadlines or others), None)
