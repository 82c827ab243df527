"""Which lines go into the minutes, before they are quoted or worded."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ...text import grammar
from ...text.terms import length_in_words, plain
from ..check.lines import Line
from ..pick.network import Role
from ..pick.picker import Picker
from ..pick.picks import Pick
from ..pick.rules import pick_by_rules, worth_by_rules
from .topics import find_topics

FEWEST_POINTS, MOST_POINTS, LINES_FOR_A_POINT = 3, 10, 40
ENOUGH_FOR_POINT, ENOUGH_FOR_TOPIC, ANY_WORTH = 0.08, 0.04, 1e-6
MOST_POSSIBLE = 4
FEWEST_TERMS, MOST_WORDS = 3, 45
# What led up to a decision that was reversed would speak for it.
LEAD_LINES = 3
CHAIRING = grammar.any_of(
    r"\b(?:welcome|good (?:morning|afternoon)|thank(?:s| you)|lunch|my presentation)\b", "欢迎|谢谢|大家好"
)
ANSWERING = grammar.any_of(r"^(?:yes|no)\b[,.]", "^(?:对|是的|不是)[，。]")
LEANS_ON_OTHERS = grammar.any_of(
    r"^(?:it|that|this is|they|he|she|which|or|also|otherwise|because|then)\b", "^[它他她]"
)
RAMBLING = grammar.any_of(
    r"(?<![\w'’.-])(?-i:[b-df-hj-np-tv-z]{1,2})(?![\w'’.-])|\b(?:I don't know|dunno|maybe|stuff|or something|yeah)\b",
    "对吧|这个这|就是这|怎么说",
)
FLAW_COST = 0.6


@dataclass(frozen=True)
class Topic:
    stretch: range
    point: int | None
    """The line that stands for it, unless none is fit."""


@dataclass(frozen=True)
class Draft:
    lines: Sequence[Line]
    picks: list[Pick]
    worth: list[float]
    """Of each line as a main point. 0 for one that must not be one."""
    points: list[int]
    topics: list[Topic]
    picker: Picker | None


def make_draft(lines: Sequence[Line], picker: Picker | None, proposed: Sequence[Pick] = ()) -> Draft:
    worth = worth_by_rules(lines)
    if picker:
        chances = picker.chances[:, Role.MAIN_POINT].tolist()
        picks, worth = picker.picks(proposed), [chance * each for chance, each in zip(chances, worth, strict=True)]
    else:
        picks = pick_by_rules(lines)
        taken = {index for pick in picks for index in (*pick.cited, *pick.void)}
        picks = sorted([*picks, *(each for each in proposed if each.anchor not in taken)], key=lambda each: each.anchor)
    picks = _with_few_possible(picks)
    barred = {index for pick in picks for index in (*pick.cited, *_speaking_for_reversed(pick, lines))}
    worth = [each * (index not in barred) * _clarity(lines[index]) for index, each in enumerate(worth)]
    said: set[str] = set()

    def take(indexes: Iterable[int], enough: float) -> int | None:
        """The worthiest, counting only what the minutes do not hold yet."""
        gains = {i: worth[i] * len(lines[i].terms - said) / len(lines[i].terms) for i in indexes if worth[i] >= enough}
        if not gains or gains[best := max(gains, key=gains.__getitem__)] < enough:
            return None
        said.update(lines[best].terms)
        return best

    count = min(MOST_POINTS, max(FEWEST_POINTS, math.ceil(len(lines) / LINES_FOR_A_POINT)))
    points = sorted(best for _ in range(count) if (best := take(range(len(lines)), ENOUGH_FOR_POINT)) is not None)
    if not points and not picks and (best := take(range(len(lines)), ANY_WORTH)) is not None:
        points = [best]  # Or the minutes would not even say what it was about.
    topics = [Topic(stretch, take(stretch, ENOUGH_FOR_TOPIC)) for stretch in find_topics(lines)]
    return Draft(lines, picks, worth, points, topics, picker)


def _with_few_possible(picks: list[Pick]) -> list[Pick]:
    """A long list of guesses would bury the minutes. One that is unsure only for a later change always stays."""
    taken = {index for pick in picks if pick.is_sure for index in pick.cited}
    kept = {pick for pick in picks if pick.is_sure or pick.replaces or pick.strength >= 1}
    room = max(MOST_POSSIBLE, len(kept) // 4)
    for pick in sorted((each for each in picks if each not in kept), key=lambda each: -each.strength):
        if room and pick.anchor not in taken:
            kept.add(pick)
            taken.update(pick.quoted)
            room -= 1
    return [pick for pick in picks if pick in kept]


def _clarity(line: Line) -> float:
    """How well it reads alone, from 0 to 1."""
    said = plain(line.tidy)
    if grammar.QUESTION.search(plain(line.text)) or grammar.INSTRUCTION.search(said) or CHAIRING.search(said):
        return 0
    if ANSWERING.search(said) or len(line.terms) < FEWEST_TERMS or length_in_words(said) > MOST_WORDS:
        return 0
    return FLAW_COST ** (bool(LEANS_ON_OTHERS.search(said)) + len(RAMBLING.findall(said)))


def _speaking_for_reversed(pick: Pick, lines: Sequence[Line]) -> set[int]:
    void = set(pick.void)
    terms = {term for index in void for term in lines[index].terms}
    near = {index - back for index in void for back in range(-1, LEAD_LINES + 1) if 0 <= index - back < len(lines)}
    return void | {index for index in near if lines[index].terms & terms}
