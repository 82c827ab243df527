"""The words of an action that name its owner and its deadline, in any language."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....schemas.language import CHINESE
from ...models.vectors.encoder import Encoder
from ...text.dates.due_words import DUE, as_corrected
from ...text.terms import plain
from ...text.words import LETTER, UNSPACED
from ..check.lines import Line
from . import cues
from .evidence import said
from .learned import Learned
from .network import expit
from .picks import Pick
from .rules import find_due

ENOUGH_FOR_NAME, ENOUGH_FOR_DUE, ENOUGH_TO_GO_ON = 0.3, 0.55, 0.3
# Where a request and its answer both have a date, the answer's holds.
ANCHOR_BONUS = 0.3
OTHER_TIME = re.compile(
    r"(?i)\d|^(?:(?:with)?in|by|before|after|until|once|as soon as) \w+|^(?!for )(?:\w+ ){0,2}(?:next|end of) \w+"
    r"|^(?!for )(?:\w+ ){0,2}this (?:\w*day|week|month|year|quarter|sprint|term|season|morning|afternoon|evening"
    r"|spring|summer|autumn|fall|winter|lunchtime)"
    r"|straight away|right away|first thing|asap|tonight|.[前内后]$|点"
)
BESIDE_DATE = re.compile(
    r"(?i)\d|\b(?:by|on|at|in|of|the|this|before|until|early|first|morning|afternoon|evening|night|noon|lunch\w*)\b"
    r"|[点午晚早班前内号日月周天底初夜]"
)
NEXT_AFTER_NOUN = re.compile(r"(?i) (?:que viene|que vem|prochaine?|pr[óo]xim[ao]|prossim[ao])\b")
HOUR_BEFORE_DAY = re.compile(r"(?i)\b(?:by|before) \d[\d:.]* ?(?:[ap]\.?m\.?|o'clock)? $")


class Found(NamedTuple):
    chance: float
    start: int
    stop: int


def token_rows(manner: np.ndarray, learned: Learned) -> np.ndarray:
    return np.pad(learned.scaled(manner) / 4, ((0, 0), (0, 1)), constant_values=1)


def names_and_due(
    pick: Pick, lines: Sequence[Line], encoder: Encoder, learned: Learned
) -> tuple[dict[int, str], str | None]:
    """Returns the words that may name its owner, by their lines, and its deadline."""
    names, dues = {}, [(0.0, "")]
    for index in pick.quoted:
        text, bonus = said(lines[index]), ANCHOR_BONUS if index >= pick.anchor else 0
        tokens = encoder.tokens(text)
        rows = token_rows(tokens.manner, learned)
        name, due = (_likeliest(text, tokens.spans, expit(rows @ each)) for each in (learned.owner, learned.due))
        if name.chance >= ENOUGH_FOR_NAME:
            names[index] = text[name.start : name.stop]
        if due.chance >= ENOUGH_FOR_DUE and _is_deadline(words := _whole_date(text, due), lines[index]):
            dues.append((due.chance + bonus, words))
        elif index == pick.anchor and (date := find_due(plain(text))):
            words = _whole_date(text, Found(0, *date.span()))
            if cues.DEADLINE.search(plain(words)):
                dues.append((ENOUGH_FOR_DUE, words))
    return names, max(dues)[1] or None


def _likeliest(text: str, spans: list[tuple[int, int]], chances: np.ndarray) -> Found:
    """The run of pieces around the likeliest one, in whole words."""
    if not spans:
        return Found(0, 0, 0)
    first = last = int(chances.argmax())
    while first and chances[first - 1] >= ENOUGH_TO_GO_ON:
        first -= 1
    while last + 1 < len(spans) and chances[last + 1] >= ENOUGH_TO_GO_ON:
        last += 1
    words = [
        word.span()
        for word in re.finditer(rf"{LETTER}+(?:[-':]{LETTER}{{2,}})*|[{UNSPACED}]", text)
        if word.end() > spans[first][0] and word.start() < spans[last][1]
    ]
    return Found(float(chances.max()), words[0][0], words[-1][1]) if words else Found(0, 0, 0)


def _is_deadline(words: str, line: Line) -> bool:
    """A day on which somebody is away, or on which the meeting ends, is none."""
    clause = next((part for part in re.split(r"[,;，；]| but | and ", said(line)) if words in part), words)
    if len(words) < 2 or cues.NO_TASK.search(plain(clause)):
        return False
    if line.language not in ("en", *CHINESE):
        return True
    return bool(OTHER_TIME.search(plain(words)) or find_due(plain(words)))


def _whole_date(text: str, found: Found) -> str:
    """Half of "next Friday" would be another day."""
    start, stop = found.start, found.stop
    if rest := re.search(r"(?i)\b(?:the|of|at|this|next)$", text[:stop]) and re.match(r" [\w-]+", text[stop:]):
        stop += rest.end()
    if text[start:stop] in ("之前", "以前"):  # It ends a clause, which is the deadline.
        start = max(text.rfind(mark, 0, start) for mark in "，。；,") + 1
    if rest := NEXT_AFTER_NOUN.match(text, stop):
        stop = rest.end()
    if dates := [date for date in DUE.finditer(plain(text)) if date.start() < stop and date.end() > start]:
        if (meant := as_corrected(plain(text), dates[-1])) is not dates[-1]:
            return text[slice(*meant.span())]
        first, last = dates[0].start(), dates[-1].end()
        start = start if start < first and BESIDE_DATE.search(plain(text[start:first])) else first
        stop = stop if stop > last and BESIDE_DATE.search(plain(text[last:stop])) else last
    hour = HOUR_BEFORE_DAY.search(text[:start])
    return text[hour.start() if hour else start : stop]
