"""Chinese in its two scripts."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import accumulate, pairwise

import opencc

from ...schemas.language import Script

HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
CONVERSIONS: dict[Script, str] = {"Hant": "s2tw", "Hans": "tw2s"}
# Taiwan writes one character where the mainland has two, or the other way round.
VARIANTS = str.maketrans("帐週佈彙妳祕", "账周布汇你秘")
COMMON_BIG5 = (b"\xa4\x40", b"\xc6\x7e")


def has_han(text: str) -> bool:
    return bool(re.search(f"[{HAN}]", text))


def simplified(text: str) -> str:
    """Character for character, so that a place in the result is the same place in the text."""
    if not has_han(text):
        return text
    return re.sub(f"[{HAN}]+", lambda run: _same_length(run[0], converter("t2s").convert(run[0])), text)


@lru_cache(2**15)
def folded(text: str) -> str:
    """Equal for both Chinese scripts, however little context a character has. It keeps the length."""
    return text if text.isascii() else "".join(map(_folded_character, text))


def folding_table(text: str) -> dict[str, str]:
    """For a page that searches this text: how its characters fold, and their twins in the other script."""
    forms = {form for each in re.findall(f"[{HAN}]", "".join(set(text))) for form in _forms_of(each)}
    return {each: folded(each) for each in sorted(forms) if folded(each) != each}


@cache
def _forms_of(character: str) -> set[str]:
    alike = {character, folded(character)}
    alike |= {chr(variant) for variant, usual in VARIANTS.items() if chr(usual) in alike}
    return alike | {converter(name).convert(each) for each in alike for name in ("s2t", "s2tw", "t2s", "tw2s")}


@cache
def _folded_character(character: str) -> str:
    if not re.match(f"[{HAN}]", character):
        return character
    # Twice, since Taiwan's table changes some Simplified characters too: 麼 to 么, but 么 to 幺.
    for _ in range(2):
        character = _same_length(character, converter("tw2s").convert(character))
    return character.translate(VARIANTS)


def _same_length(text: str, converted: str) -> str:
    return converted if len(converted) == len(text) else text


@cache
def converter(name: str) -> opencc.OpenCC:
    return opencc.OpenCC(name)


@cache
def script_of(character: str) -> Script | None:
    """None for a character that is at home in both, such as 范 or 里."""
    big5 = character.encode("big5", "ignore")
    if converter("s2t").convert(character) != character and not COMMON_BIG5[0] <= big5 <= COMMON_BIG5[1]:
        # A few variants, such as 峰, are standard in Taiwan although OpenCC's general table changes them.
        return "Hans" if converter("s2tw").convert(character) != character else None
    if converter("t2s").convert(character) != character and not character.encode("gb2312", "ignore"):
        return "Hant"
    return None


def prevailing_script(texts: Iterable[str]) -> Script:
    scripts: Counter[Script | None] = Counter()
    for character, count in Counter("".join(re.findall(f"[{HAN}]+", "".join(texts)))).items():
        scripts[script_of(character)] += count
    return "Hant" if scripts["Hant"] > scripts["Hans"] else "Hans"


def to_script(text: str, script: Script) -> str:
    """Character for character. One that is valid in both scripts changes only amid text in the other script."""
    converted = converter(CONVERSIONS[script]).convert(text)
    if len(converted) != len(text):
        converted = "".join(converter(CONVERSIONS[script]).convert(character)[0] for character in text)
    telling = [index for index, character in enumerate(text) if not character.isascii() and script_of(character)]
    if script == "Hant" and any(script_of(text[index]) == "Hans" for index in telling):
        converted = _word_by_word(text, converted)

    def is_foreign(index: int) -> bool:
        after = bisect_left(telling, index)
        nearest = min(telling[max(0, after - 1) : after + 1], key=lambda other: abs(other - index), default=None)
        return nearest is not None and script_of(text[nearest]) != script

    return "".join(
        new if is_foreign(index) else old for index, (old, new) in enumerate(zip(text, converted, strict=True))
    )


def _word_by_word(text: str, converted: str) -> str:
    """OpenCC takes the first phrase that fits: in 和面对面 it finds "to knead dough", and writes 和麵對面."""
    import rjieba

    parts, at = [], 0
    for word in rjieba.cut(simplified(text), False):
        alone = converter(CONVERSIONS["Hant"]).convert(text[at : at + len(word)])
        parts.append(alone if len(alone) == len(word) > 1 else converted[at : at + len(word)])
        at += len(word)
    return _same_length(converted, "".join(parts))


def dictionary_breaks(texts: list[str]) -> set[int]:
    """The indexes of the characters that end a dictionary word."""
    return {start - 1 for start in dictionary_words(texts) if start} | {len(texts) - 1}


def dictionary_words(texts: list[str]) -> dict[int, str]:
    """The words, in Simplified characters, by the index of the text with which each starts."""
    import rjieba  # Loads its dictionary, which other languages don't need.

    words = rjieba.cut(to_script("".join(texts), "Hans"), False)
    starts = dict(zip(accumulate(map(len, words), initial=0), pairwise([*words, ""]), strict=False))
    return {
        index: starts[start][0].strip() or starts[start][1]
        for index, start in enumerate(accumulate(map(len, texts), initial=0))
        if start in starts
    }
