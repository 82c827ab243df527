"""Whole statements that can be quoted alone, and how much each is worth."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...text import grammar
from ...text.fillers import LISTENING
from ...text.terms import length_in_words, plain
from ...text.words import join_texts
from ..check.lines import Line

FEWEST_TERMS, FEWEST_WORDS, MOST_WORDS = 3, 14, 60
# A listener may say this many short things before a speaker goes on.
MOST_INTERRUPTIONS = 3
CHAIRING = grammar.any_of(
    r"\b(?:welcome|good (?:morning|afternoon)|thank(?:s| you)|lunch|my presentation|see you)\b",
    r"\b(?:agenda|unmute|next up|last but not least)\b",
    "欢迎|谢谢|大家好|散会|到这里?儿?[，。吧]",
)
ANSWERING = grammar.any_of(r"^(?:yes|no)\b[,.]", "^(?:对|是的|不是)[，。]")
LEANS_ON_OTHERS = grammar.any_of(
    r"^(?:\w+ly,? |I (?:think|guess|mean) )?(?:it|that|this(?= is| was| would| will|,)|they|he|she|those|these(?= are)"
    r"|which|or|otherwise|because|cuz|the (?:other|second|first|same) (?:one|thing))\b",
    "^(?:[它他她]|[这那](?:个|一?些|样)[，是就也都]|因为|或者|也就是)",
)
# Each of these makes a statement harder to read.
RAMBLING = grammar.any_of(
    r"(?<![\w'’.-])(?-i:[b-df-hj-np-tv-z]{1,2})(?![\w'’.-])|\b(?:I don't know|dunno|stuff|or something|yeah|sorry)\b",
    r"\b(?:this|that|these|those) ones?\b|\b(?:over|down|up) (?:here|there)\b|\b(?:do|did|doing) (?:it|that|this)\b",
    "这个这|就是这|怎么说|什么的|那个|那种|就是(?!在|说)|或者说|这样子",
)
FLAW_COST, LEANING_COST, CUT_COST = 0.8, 0.3, 0.45


@dataclass(frozen=True)
class Statement:
    indexes: list[int]
    """Of lines by one speaker, in order."""
    terms: frozenset[str]
    worth: float


def statements(lines: Sequence[Line], worth: Sequence[float], stretch: range, barred: set[int]) -> list[Statement]:
    """One for each line that is fit to be quoted. They may overlap."""
    found = []
    for index in stretch:
        if lines[index].terms and index not in barred:
            own = whole_statement(lines, index, stretch, barred)
            terms = frozenset(term for at in own for term in lines[at].terms)
            best, *rest = sorted((worth[at] for at in own), reverse=True)
            found.append(Statement(own, terms, (best + sum(rest) / 2) * clarity([lines[at] for at in own])))
    return [each for each in found if each.worth > 0]


def whole_statement(lines: Sequence[Line], index: int, stretch: range, barred: set[int]) -> list[int]:
    """Adds the speaker's lines around one, until it has its start and its end, and says enough."""
    own = [index]

    def fits(other: int | None) -> bool:
        if other is None or other in barred or not lines[other].terms or _is_question(lines[other]):
            return False
        return sum(length_in_words(lines[at].tidy) for at in (*own, other)) <= MOST_WORDS

    while True:
        first, last = lines[own[0]], lines[own[-1]]
        before, after = _neighbour(lines, own[0], -1, stretch), _neighbour(lines, own[-1], 1, stretch)
        is_short = sum(length_in_words(lines[at].tidy) for at in own) < FEWEST_WORDS
        if after is not None and fits(after) and (last.is_unfinished or (is_short and _is_fragment(last))):
            own.append(after)
        elif before is not None and fits(before) and (first.is_continuation or _leans(first)):
            own.insert(0, before)
        else:
            return own


def clarity(own: Sequence[Line]) -> float:
    """How well these lines read alone, from 0 to 1."""
    said = plain(join_texts(line.tidy for line in own))
    is_other_talk = grammar.INSTRUCTION.search(said) or CHAIRING.search(said) or ANSWERING.search(said)
    terms = {term for line in own for term in line.terms}
    if is_other_talk or any(map(_is_question, own)) or len(terms) < FEWEST_TERMS or length_in_words(said) > MOST_WORDS:
        return 0
    cuts = own[0].is_continuation + own[-1].is_unfinished
    return FLAW_COST ** len(RAMBLING.findall(said)) * CUT_COST**cuts * (LEANING_COST if _leans(own[0]) else 1)


def _neighbour(lines: Sequence[Line], index: int, step: int, stretch: range) -> int | None:
    """The speaker's line before or after, unless somebody else has said something between them."""
    for other in range(index + step, index + step * (MOST_INTERRUPTIONS + 2), step):
        if other not in stretch:
            return None
        if lines[other].fluent and not LISTENING.fullmatch(lines[other].text):
            return other if lines[other].speaker == lines[index].speaker else None
    return None


def _is_fragment(line: Line) -> bool:
    """Spoken Chinese is written with a full stop at every pause."""
    return not line.tidy.isascii() and line.language in ("zh", "yue")


def _leans(line: Line) -> bool:
    return bool(LEANS_ON_OTHERS.search(plain(line.tidy)))


def _is_question(line: Line) -> bool:
    return bool(grammar.QUESTION.search(plain(line.fluent)))
