"""A meeting's title, where no language model writes one."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator

from ....schemas.language import CHINESE
from ...text.facts import dates, numbers
from ...text.terms import STOP_WORDS, plain, terms, word_set
from ..check.lines import Line
from .draft import Draft

MOST_PHRASES, MOST_CANDIDATES = 2, 15
# With no tagger, English nouns are known by the word before them.
NOUN_PHRASE = re.compile(r"(?i)\b(?:the|an?|my|our|their|your|its) ((?:[a-z][\w-]+ ){0,2}[a-z][\w-]+)")
EMPTY_NOUNS = word_set(
    "one ones thing things look bit idea ideas way time point part stuff people kind sort moment meeting end rest day "
    "week year hour ago problem question number bad 问题 时间 会议 部分 公司 客户 客人 老板 人家 方法 原因 "
    "点儿 事儿 会儿 事情 东西 时候 地方 样子 礼拜 星期 一共"
)
CHINESE_NOUNS = ("n", "vn", "eng", "j")
CHINESE_NAMES = ("nr",)


def title_by_phrases(draft: Draft) -> str | None:
    """Things that the minutes name, and that the meeting keeps coming back to."""
    lines = draft.lines
    quoted = sorted({*draft.points, *(i for pick in draft.picks if pick.is_sure for i in pick.quoted)})
    void = {term for pick in draft.picks for each in pick.replaces for term in lines[each.anchor].terms}
    void -= {term for pick in draft.picks if pick.replaces for term in lines[pick.anchor].terms}
    people = {term for line in lines for term in terms(line.speaker or "")}
    uses: dict[tuple[str, ...], list[tuple[int, str]]] = defaultdict(list)
    for index, line in enumerate(lines):
        for phrase in _phrases(line):
            if (key := terms(phrase)) and (people | void).isdisjoint(key):
                uses[key].append((index, phrase))
    in_minutes = [set(lines[index].terms) for index in quoted]
    weight = {key: sum(own.issuperset(key) for own in in_minutes) for key in uses}
    named = [key for key in uses if weight[key] and _is_telling(uses[key][0][1], len(uses[key]))]
    recurring = [key for key in named if max(len(uses[key]), weight[key]) >= 2]
    score = {
        key: math.sqrt(len(uses[key]) * weight[key]) * len(key[:2]) ** 2
        for key in recurring or [key for key in named if len(key) > 1]
    }
    best = sorted(score, key=score.__getitem__, reverse=True)[:MOST_CANDIDATES]
    if draft.picker and best:
        near = draft.picker.encoder.encode([uses[key][0][1] for key in best]).meaning @ draft.picker.meaning[quoted].T
        ranks = [score[key] * max(0.01, row.mean()) * row.max() for key, row in zip(best, near, strict=True)]
        best = [key for _, key in sorted(zip(ranks, best, strict=True), reverse=True)]
    chosen: list[tuple[str, ...]] = []
    for key in best:
        if len(chosen) < MOST_PHRASES and not any(set(key) & set(other) for other in chosen):
            chosen.append(key)
    phrases = [uses[key][0][1] for key in chosen]
    if not phrases:
        return None
    if lines[0].language in CHINESE:
        return f"关于{'和'.join(phrases)}的会议"
    return f"Meeting about the {' and the '.join(phrases)}"


def _is_telling(phrase: str, count: int) -> bool:
    """Whether a phrase can stand in a title. One short word must come up often."""
    return count >= 3 or " " in phrase or len(phrase) >= (7 if phrase.isascii() else 3)


def _phrases(line: Line) -> Iterator[str]:
    if line.language in CHINESE:
        yield from _chinese_phrases(line.tidy)
    elif line.language == "en":
        for start in re.finditer(r"\b\w", line.tidy):
            words = found[1].split() if (found := NOUN_PHRASE.match(line.tidy, start.start())) else []
            length = next((index for index in range(len(words)) if not _may_name(words, index)), len(words))
            # In "a new one" and "a quick look", the noun is the word that says nothing.
            if length and not EMPTY_NOUNS.intersection(words[length : length + 1]):
                yield " ".join(words[:length])


def _may_name(words: list[str], place: int) -> bool:
    word = words[place]
    is_other = word.lower() in STOP_WORDS | EMPTY_NOUNS or (len(word) < 3 and not word.isupper()) or word.endswith("ly")
    is_verb = (place and word.endswith("ed")) or (place == 2 and word.endswith(("s", "ing")))
    is_verb = is_verb or (place and word.endswith("ing") and words[place - 1].endswith("s"))
    return not (is_other or is_verb or numbers(word, "en") or dates(word))


def _chinese_phrases(text: str) -> Iterator[str]:
    import rjieba

    at, before = 0, None
    for word, tag in rjieba.tag(plain(text)):
        is_noun = tag.startswith(CHINESE_NOUNS) and not tag.startswith(CHINESE_NAMES)
        is_noun = is_noun and len(word) > 1 and word not in STOP_WORDS | EMPTY_NOUNS and not dates(word)
        if is_noun:
            yield text[at : at + len(word)]
            if before is not None:
                yield text[before : at + len(word)]
        before, at = at if is_noun else None, at + len(word)
