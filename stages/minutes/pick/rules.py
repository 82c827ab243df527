"""Picking by cue phrases, which stands in where there is no encoder. It misses most of what people really say."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from ....schemas.summary import Kind
from ...text import grammar
from ...text.dates.due_words import DUE, as_corrected
from ...text.facts import CHINESE_DATE
from ...text.terms import length_in_words, overlap, plain
from ..check.lines import Line
from ..check.names import CHINESE_OBJECT, SELF, agreeing_reply
from . import cues
from .picks import Pick

ENOUGH_FOR_DECISION, ENOUGH_FOR_ACTION = 2.2, 2.7
DUE_BONUS, HEDGE_COST, RIGHT_NOW_COST = 1.9, 0.6, 1.5
# The share of their words that a decision and its reversal have in common.
SAME_SUBJECT = 0.25
# Keeps a line of three words from winning on density alone.
LENGTH_ALLOWANCE_WORDS = 10
SUPPOSING = re.compile(r"(?i)(?:if|suppose|had we)\b|如果|假如|要是")
DECLINING = re.compile(r"(?i)I(?: will not| won't|'m not going to| am not going to) [^,;]*|我不会[^，；]*")
UNABLE = re.compile(r"(?i)\b(?:can't|cannot|won't be able to)\b[^,;]*$")
ANOTHER_PROMISE = grammar.any_of(rf"\w{grammar.WILL}\b|\b(?:can|could|please)\b", "[我你](?!们)")
FOR_EXAMPLE = grammar.any_of(r"^(?:for (?:example|instance)|suppose|let's say)\b", "^(?:比如|假如|假设|举个例子)")
DETERMINED_BY = re.compile("由[^，。]{1,8}决定的?。?$")
SUBJECT = re.compile(
    rf"(?P<self>{SELF})"
    rf"|(?P<name>{grammar.NAME}(?: and {grammar.NAME})?)"
    rf"(?={grammar.WILL}|{grammar.MUST}| is (?:responsible|in charge)|, (?:please|(?:can|could|would|will) you|you))"
    rf"|(?<!{CHINESE_OBJECT})(?P<chinese>(?<=[由请烦])[{grammar.SURNAMES}]\w{{1,2}}?(?=负责|来|在|去|把|{CHINESE_DATE})"
    rf"|{grammar.CHINESE_NAME}|^[{grammar.SURNAMES}]\w{{1,2}}?(?=，?(?:负责|会在|你|请|麻烦)))"
)


def pick_by_rules(lines: Sequence[Line]) -> list[Pick]:
    kept: list[Pick] = []
    for index, line in enumerate(lines):
        if not (line.terms and (kind := kind_by_rules(lines, index))):
            continue
        # "Let's go with that" says nothing without the line before it.
        pick = Pick(kind, index, [index - 1, index] if len(line.terms) < 2 and index else [index])
        if kind == "actions":
            due = find_due(plain(line.tidy))
            pick.owner, pick.due = _owner(lines, index), due and line.tidy[slice(*due.span())]
        if kind == "decisions" and cues.REVERSAL.search(plain(line.text)):
            shares = [overlap(line.terms, lines[other.anchor].terms) * (other.kind == kind) for other in kept]
            pick.replaces = [kept.pop(shares.index(max(shares)))] if max(shares, default=0) >= SAME_SUBJECT else []
        kept.append(pick)
    return kept


def worth_by_rules(lines: Sequence[Line]) -> list[float]:
    """How much of what the meeting talks about each line holds for its length, from 0 to 1."""
    mentions = Counter(term for line in lines for term in line.terms)
    worth = [
        math.fsum(math.log(1 + mentions[term]) for term in line.terms)
        / (length_in_words(line.tidy) + LENGTH_ALLOWANCE_WORDS)
        * (not _weight(cues.DECISION, plain(line.tidy)))
        for line in lines
    ]
    highest = max(worth) or 1
    return [each / highest for each in worth]


def kind_by_rules(lines: Sequence[Line], index: int) -> Kind | None:
    said, is_question = plain(lines[index].tidy), grammar.QUESTION.search(plain(lines[index].text))
    replies = [plain(reply.text) for reply in lines[index + 1 : index + 3]]
    if grammar.INSTRUCTION.search(said) or (replies and cues.REFUSAL.search(replies[0])):
        return None
    if cues.DECLARED.search(said) and not is_question and _weight(cues.DECISION, said):
        return "decisions"
    cost = HEDGE_COST * bool(cues.HEDGE.search(said)) + RIGHT_NOW_COST * bool(cues.RIGHT_NOW.search(said))
    if (weight := _weight(cues.ACTION, said)) and not cues.DONE.search(said):
        # "Sales will drop next quarter" has a date too.
        is_dated_task = (due := find_due(said)) and (cues.DEADLINE.search(due[0]) or cues.ANY_TASK.search(said))
        if weight + DUE_BONUS * bool(is_dated_task) - cost >= ENOUGH_FOR_ACTION:
            return "actions"
    if not is_question and _weight(cues.DECISION, said) - cost >= ENOUGH_FOR_DECISION:
        return "decisions"
    is_open = cues.STILL_OPEN.search(said) or (is_question and any(map(cues.LEFT_OPEN.search, replies)))
    return "questions" if is_open else None


def is_only_in_words(kind: Kind, line: Line) -> bool:
    """Whether a line has the words of a decision or a promise, but supposes, denies or only reports it."""
    said = plain(line.tidy)
    if FOR_EXAMPLE.search(said):
        return True
    rest = cues.NO_TASK.sub("", said)
    if rest != said and not (ANOTHER_PROMISE.search(rest) or cues.DECLARED.search(rest)):
        return True
    if kind == "decisions":
        if cues.SETTLED_ELSEWHERE.search(said) and not cues.REVERSAL.search(said):
            return True
        return bool(SUPPOSING.match(said) if cues.DECLARED.search(said) else DETERMINED_BY.search(said))
    is_obstacle = UNABLE.search(said) and not _weight(cues.ACTION, UNABLE.sub("", said))
    return kind == "actions" and bool(is_obstacle or DECLINING.fullmatch(said))


def named_owner(line: Line) -> str | None:
    """The person who is the subject of the task's sentence."""
    subject = _subject(plain(line.tidy))
    return line.tidy[slice(*subject.span())] if subject and not subject["self"] else None


def _weight(weights: dict[re.Pattern[str], float], said: str) -> float:
    total = 0.0
    for cue, weight in weights.items():
        if found := cue.search(said):
            clause = re.split(r"[.;,。；，]| but ", said[: found.start()])[-1]
            # Unpunctuated, a Chinese clause has no start.
            is_denied = re.search("不(?![过然])|没|未", clause[-2:] + found[0])
            if is_denied or cues.UNSETTLED.search(clause + found[0]) or SUPPOSING.match(said):
                continue
            if weights is cues.ACTION and re.match(r" (?:not|never)\b|不", said[found.end() :]):
                continue
            total += weight
    return total


def _owner(lines: Sequence[Line], index: int) -> str | None:
    if _subject(plain(lines[index].tidy)):
        return named_owner(lines[index]) or lines[index].speaker
    return reply.speaker if (reply := agreeing_reply(lines, index)) else None


def _subject(said: str) -> re.Match[str] | None:
    if not (subjects := list(SUBJECT.finditer(said))):
        return None
    # In "I'll be away, so Tom will send it" the one nearest the task has it.
    task = cues.ANY_TASK.search(said, subjects[0].start())
    return [each for each in subjects if not task or each.start() <= task.start()][-1 if task else 0]


def find_due(said: str) -> re.Match[str] | None:
    """The date that is most clearly a deadline. One that lies in the past is none."""
    found = [
        due for due in DUE.finditer(said) if not re.search(r"(?i)last|yesterday|昨|前天|上个?[周星礼月]|去年", due[0])
    ]
    deadlines = [due for due in found if cues.DEADLINE.search(due[0])]
    # "The March report" and "三月的报告" name a thing.
    others = [
        due
        for due in found
        if not (said[: due.start()].lower().endswith("the ") or said[due.end() :].startswith(("的", "'s")))
    ]
    return next((as_corrected(said, due) for due in deadlines or others), None)
