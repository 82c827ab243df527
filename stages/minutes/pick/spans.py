"""The words of an action that name its owner and its deadline, in any language."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....schemas.transcript import number_in_label
from ...models.vectors.encoder import Encoder
from ...text import grammar
from ...text.grammar import PROMISE
from ...text.terms import plain
from ...text.words import LETTER, UNSPACED
from ..check.lines import Line
from . import cues
from .evidence import said
from .learned import Learned
from .network import Role, expit
from .picks import Pick
from .rules import find_due, named_owner

ENOUGH_FOR_NAME, ENOUGH_FOR_DUE, ENOUGH_TO_GO_ON = 0.3, 0.55, 0.3
ENOUGH_FOR_SPEAKER, ENOUGH_OVER_NAME = 0.3, 0.6
# Where a request and its answer both have a date, the answer's holds.
ANCHOR_BONUS = 0.3
ENGLISH_TIME = re.compile(
    r"(?i)\d|\b(?:(?:with)?in|by|before|after|until|once|when|as soon|at|next|this|end|first|the) \w"
    r"|straight away|right away|asap|tonight|tomorrow"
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


def owner_and_due(
    pick: Pick, lines: Sequence[Line], chances: np.ndarray, encoder: Encoder, learned: Learned
) -> tuple[str | None, str | None]:
    names, dues = [(0.0, "")], [(0.0, "")]
    for index in pick.quoted:
        text, bonus = said(lines[index]), ANCHOR_BONUS if index >= pick.anchor else 0
        tokens = encoder.tokens(text)
        rows = token_rows(tokens.manner, learned)
        name, due = (_likeliest(text, tokens.spans, expit(rows @ each)) for each in (learned.owner, learned.due))
        if name.chance >= ENOUGH_FOR_NAME:
            words, by_rules = text[name.start : name.stop], named_owner(lines[index])
            names.append((name.chance + bonus, by_rules if by_rules and by_rules in words else words))
        if due.chance >= ENOUGH_FOR_DUE and _is_time(words := _whole_date(text, due), lines[index].language):
            dues.append((due.chance + bonus, words))
        elif index == pick.anchor and (date := find_due(plain(text))):
            words = _whole_date(text, Found(0, *date.span()))
            if cues.DEADLINE.search(plain(words)):
                dues.append((ENOUGH_FOR_DUE, words))
    speakers = {line.speaker for line in lines if line.speaker}
    speaking = max(pick.quoted, key=lambda index: chances[index, Role.SPEAKER_OWNS] + 0.1 * (index == pick.anchor))
    speaker, sureness = lines[speaking].speaker, chances[speaking, Role.SPEAKER_OWNS]
    name = max(names)[1]
    is_subject = name and name == named_owner(lines[pick.anchor])
    if sureness >= (ENOUGH_OVER_NAME if name else ENOUGH_FOR_SPEAKER) and not is_subject:
        # One who answers to "Tom" is better known by that than as "Speaker 2".
        asking = [line for line in map(lines.__getitem__, pick.quoted) if line is not lines[speaking]]
        was_asked = name and any(name in line.text and not (speaker and line.speaker == speaker) for line in asking)
        name = name if was_asked and (not speaker or number_in_label(speaker)) else speaker or ""
    if not name and PROMISE.match(plain(lines[pick.anchor].tidy)):
        name = lines[pick.anchor].speaker or ""
    return in_full(name, speakers) or _addressed(pick, lines, speakers), max(dues)[1] or None


def _addressed(pick: Pick, lines: Sequence[Line], speakers: set[str]) -> str | None:
    """The one to whom an order is given by name, or who says yes to it."""
    line, reply = lines[pick.anchor], lines[min(pick.anchor + 1, len(lines) - 1)]
    first_words = re.split(r"[,，、]", line.tidy)[0]
    if (called := in_full(first_words, speakers)) in speakers - {line.speaker}:
        return called
    return reply.speaker if reply.speaker != line.speaker and grammar.ASSENT.search(plain(reply.text)) else None


def in_full(name: str, speakers: set[str]) -> str:
    """ "Ann" is Ann Lee, if only one speaker is called so."""
    part = rf"(?i)(?<!{LETTER}){re.escape(name)}(?!{LETTER})"
    fitting = [speaker for speaker in speakers if len(name) > 1 and re.search(part, speaker)]
    return fitting[0] if len(fitting) == 1 else name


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


def _is_time(words: str, language: str | None) -> bool:
    return len(words) > 1 and (language != "en" or bool(ENGLISH_TIME.search(words) or cues.DUE.search(words)))


def _whole_date(text: str, found: Found) -> str:
    """Half of "next Friday" would be another day."""
    start, stop = found.start, found.stop
    if rest := re.search(r"(?i)\b(?:the|of|at|this|next)$", text[:stop]) and re.match(r" [\w-]+", text[stop:]):
        stop += rest.end()
    if text[start:stop] in ("之前", "以前"):  # It ends a clause, which is the deadline.
        start = max(text.rfind(mark, 0, start) for mark in "，。；,") + 1
    if rest := NEXT_AFTER_NOUN.match(text, stop):
        stop = rest.end()
    if dates := [date for date in cues.DUE.finditer(plain(text)) if date.start() < stop and date.end() > start]:
        first, last = dates[0].start(), dates[-1].end()
        start = start if start < first and BESIDE_DATE.search(plain(text[start:first])) else first
        stop = stop if stop > last and BESIDE_DATE.search(plain(text[last:stop])) else last
    hour = HOUR_BEFORE_DAY.search(text[:start])
    return text[hour.start() if hour else start : stop]
