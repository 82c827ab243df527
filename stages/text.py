"""What counts as a word, and when two are the same."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

import opencc

HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
# Scripts written without spaces, where a character is the unit: Han, kana, Thai, Lao, Tibetan, Burmese, Khmer.
UNSPACED = f"{HAN}\u3041-\u30fa\u30fc-\u30ff\u0e01-\u0fff\u1000-\u109f\u1780-\u17ff"
OPENERS = "「『（《〈【“‘([¿¡"
WIDE_MARKS = "，。、！？；："
WORD = re.compile(
    rf"\s*[{re.escape(OPENERS)}]*"
    rf"(?:[{UNSPACED}](?:(?![{re.escape(OPENERS)}])[^\s\w\udc80-\udcff{UNSPACED}])*"
    rf"|[^\s{UNSPACED}{WIDE_MARKS}]+[{WIDE_MARKS}]*|[{WIDE_MARKS}]+)"
)
SENTENCE_END = re.compile(r"[.!?。！？…؟।][\"'”’」』)）]*$")
ABBREVIATION = re.compile(r"(?i:\b(mrs?|ms|dr|prof|st|vs|e\.g|i\.e|mme|bzw))\.$|\b[A-HJ-Z]\.$")


def ends_sentence(word: str) -> bool:
    return bool(SENTENCE_END.search(word)) and not ABBREVIATION.search(word)


def is_unspaced(text: str) -> bool:
    return bool(re.search(f"[{UNSPACED}]", text))


def word_key(word: str) -> str:
    """Equal for words that differ only in case, punctuation or Chinese script."""
    letters = "".join(letter for letter in word if unicodedata.category(letter)[0] in "LMN")
    if letters.isascii():
        return letters.lower()
    return converter("t2s").convert(unicodedata.normalize("NFKC", letters).casefold())


def simplified(text: str) -> str:
    """Character for character, so that a place in the result is the same place in the text."""
    if not re.search(f"[{HAN}]", text):
        return text
    return re.sub(f"[{HAN}]+", lambda run: _same_length(run[0], converter("t2s").convert(run[0])), text)


def folded(text: str) -> str:
    """Equal for both Chinese scripts, however little context a character has. It keeps the length."""
    return re.sub(f"[{HAN}]", lambda character: _folded_character(character[0]), text)


def folding_table(text: str) -> dict[str, str]:
    """For a page that searches this text: how its characters fold, and their twins in the other script."""
    present = set(re.findall(f"[{HAN}]", text))
    twins = {converter(name).convert(each) for each in present for name in ("s2t", "s2tw", "t2s", "tw2s")}
    return {each: folded(each) for each in sorted(present | twins) if folded(each) != each}


@cache
def _folded_character(character: str) -> str:
    # Twice, since Taiwan's table changes some Simplified characters too: 麼 to 么, but 么 to 幺.
    for _ in range(2):
        character = _same_length(character, converter("tw2s").convert(character))
    return character


def _same_length(text: str, converted: str) -> str:
    return converted if len(converted) == len(text) else text


def join_texts(texts: Iterable[str]) -> str:
    """With a space between them, except in scripts that have none."""
    joined = ""
    for text in filter(None, texts):
        is_tight = not joined or all(re.match(f"[{UNSPACED}{WIDE_MARKS}]", edge) for edge in (joined[-1], text[0]))
        joined += text if is_tight else f" {text}"
    return joined


@cache
def converter(name: str) -> opencc.OpenCC:
    return opencc.OpenCC(name)


def printable(text: object) -> str:
    """A file name or message made safe to store and show: no undecodable bytes, no control characters."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", str(text))


def clock(milliseconds: int) -> str:
    seconds = milliseconds // 1000
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
