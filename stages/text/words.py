"""What counts as a word, and when two are the same."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise

from ...schemas.base import Span
from ...schemas.transcript import Word
from .chinese import HAN, converter, has_han

# Scripts written without spaces, where a character is the unit: Han, kana, Thai, Lao, Tibetan, Burmese, Khmer.
UNSPACED = f"{HAN}\u3041-\u30fa\u30fc-\u30ff\u0e01-\u0fff\u1000-\u109f\u1780-\u17ff"
LETTER = rf"[^\W{UNSPACED}]"
OPENERS = "「『（《〈【“‘([¿¡"
WIDE_MARKS = "，。、！？；："
WORD = re.compile(
    rf"\s*[{re.escape(OPENERS)}]*"
    rf"(?:[{UNSPACED}](?:(?![{re.escape(OPENERS)}])[^\s\w\udc80-\udcff{UNSPACED}])*"
    rf"|[^\s{UNSPACED}{WIDE_MARKS}]+[{WIDE_MARKS}]*|[{WIDE_MARKS}]+)"
)
TIGHT = re.compile(f"[{UNSPACED}{WIDE_MARKS}]+")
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


def join_texts(texts: Iterable[str]) -> str:
    """Joins texts with a space between them, except in scripts that have none."""
    joined = ""
    for text in filter(None, texts):
        is_tight = not joined or joined[-1] in WIDE_MARKS or TIGHT.fullmatch(joined[-1] + text[0])
        joined += text if is_tight else f" {text}"
    return joined


def join_words(words: Iterable[str]) -> str:
    """Within a sentence, a number or a Latin word needs no space beside Chinese: 3月20日."""
    joined = ""
    for word in filter(None, words):
        joined = joined + word if has_han(joined[-1:] + word[0]) else join_texts([joined, word])
    return joined


def timed_evenly(texts: Sequence[str], time: Span, flags: Sequence[str] = ()) -> list[Word]:
    """Shares a stretch of time among words that have no times of their own."""
    bounds = pairwise(time.start_ms + time.length_ms * step // max(1, len(texts)) for step in range(len(texts) + 1))
    return [
        Word(start_ms=start, end_ms=end, text=text, flags=[*flags])
        for text, (start, end) in zip(texts, bounds, strict=True)
    ]
