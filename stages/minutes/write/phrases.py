"""The phrases of a line that may name what a meeting is about."""

import re
from collections.abc import Iterator

from ....schemas.language import CHINESE
from ...text.facts import dates, numbers
from ...text.terms import STOP_WORDS, plain, word_set
from ..check.lines import Line

# With no tagger, English nouns are known by the word before them.
NOUN_PHRASE = re.compile(
    r"(?i)\b(?:the|an?|my|our|their|your|its|of|about|with|some) (?=((?:[a-z][\w-]+ ){0,2}[a-z][\w-]+))"
)
# Such as "KLT" or "EIP 3436".
IDENTIFIER = re.compile(r"\b[A-Z]{2,}(?:[- ]\d{2,})?\b(?![-'])")
# In other languages, long words are mostly the telling ones.
LONG_WORD = re.compile(r"[^\W\d_぀-ゟ]{7,}|[一-鿿゠-ヿ가-힣]{2,}")
EMPTY_NOUNS = STOP_WORDS | word_set(
    "one ones thing things look bit idea ideas way ways time times point part stuff people kind sort moment meeting "
    "end rest day days week weeks year hour ago problem question number numbers bad big small little new old case "
    "mind conversation discussion percent update impact proposal comment context couple "
    "bunch reason difference top bottom side sense issue amount example call chat real main long high low "
    "问题 时间 会议 部分 公司 客户 客人 老板 人家 方法 原因 点儿 事儿 会儿 事情 东西 时候 地方 样子 礼拜 星期 一共 "
    "意思 方式 想法 意见 建议 状况 一块儿 块儿 感觉 程度 朋友 有点儿 同学 办法 过程 结果 内容 理论 事实 ok 我会"
)
CHINESE_NOUNS, CHINESE_NAMES = ("n", "vn", "eng", "j"), ("nr",)


def phrases(line: Line) -> Iterator[str]:
    if line.language in CHINESE:
        yield from _chinese_phrases(line.tidy)
    elif line.language == "en":
        yield from _english_phrases(line.tidy)
    else:
        yield from LONG_WORD.findall(line.tidy)


def _english_phrases(text: str) -> Iterator[str]:
    yield from (found for found in IDENTIFIER.findall(text) if found.lower() not in EMPTY_NOUNS)
    for found in NOUN_PHRASE.findall(text):
        words = found.split()
        length = next((index for index in range(len(words)) if not _may_name(words, index)), len(words))
        # In "a quick one" and "a closer look", the noun is the word that says nothing.
        if length and not (EMPTY_NOUNS - STOP_WORDS | {"one", "thing", "look"}).intersection(
            words[length : length + 1]
        ):
            yield " ".join(words[:length])


def _may_name(words: list[str], place: int) -> bool:
    word = words[place]
    is_other = word.lower() in EMPTY_NOUNS or (len(word) < 3 and not word.isupper()) or word.endswith("ly")
    is_verb = (place and word.endswith("ed")) or (place == 2 and word.endswith(("s", "ing")))
    is_verb = is_verb or (place and word.endswith("ing") and words[place - 1].endswith("s"))
    return not (is_other or is_verb or numbers(word, "en") or dates(word))


def _chinese_phrases(text: str) -> Iterator[str]:
    import rjieba

    at, before = 0, None
    for word, tag in rjieba.tag(plain(text)):
        is_noun = tag.startswith(CHINESE_NOUNS) and not tag.startswith(CHINESE_NAMES)
        is_noun = is_noun and len(word) > 1 and word.lower() not in EMPTY_NOUNS and not dates(word)
        if is_noun:
            yield text[at : at + len(word)]
            if before is not None and text[before:at] != text[at : at + len(word)]:
                yield text[before : at + len(word)]
        before, at = at if is_noun else None, at + len(word)
