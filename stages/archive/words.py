"""Text as the catalog indexes it, and typed words as its queries."""

import re
import unicodedata
from collections.abc import Iterator

from ..text.chinese import HAN, folded
from ..text.words import UNSPACED

HANGUL, ARABIC = "\uac00-\ud7a3", "\u0620-\u064a\u0671-\u06d3"
# Vowel marks and stretching are optional, and these letters are written for each other.
ARABIC_FORMS = str.maketrans("أإآٱىة", "اااايه", "".join(map(chr, [*range(0x64B, 0x653), 0x640, 0x670])))
# A private character is a token to SQLite, so no match runs across it.
WORD_BREAK = "\ue000"
# People write EIP3436, EIP-3436 and EIP 3436.
LETTERS_AND_DIGITS = re.compile(r"(?<=[A-Za-z])(?=[0-9])|(?<=[0-9])(?=[A-Za-z])")
SHORTEST_PART, LONGEST_TO_SPLIT = 2, 10


def searchable(text: str) -> str:
    """Scripts without spaces, or that glue particles to words, go by character, so that any part can match."""
    text = LETTERS_AND_DIGITS.sub(" ", text)
    if text.isascii():
        return text
    text = folded(unicodedata.normalize("NFKC", text)).translate(ARABIC_FORMS)
    text = re.sub(rf"(?<=[{ARABIC}])\W+(?=[{ARABIC}])", f" {WORD_BREAK} ", text)
    text = re.sub(r"(?![0-9])\d", lambda digit: str(int(digit[0])), text)
    return re.sub(f"[{UNSPACED}{HANGUL}{ARABIC}]", r" \g<0> ", text)


def phrase(word: str) -> str:
    """Quotes a word for FTS5, so that nothing in it is an operator."""
    return '"' + searchable(word).replace('"', '""') + '"'


def condition(word: str) -> str:
    """Chinese is typed without spaces, so 房價決定 may be two words that stand apart in the sentence."""
    if not re.fullmatch(f"[{HAN}]{{1,{LONGEST_TO_SPLIT}}}", word):
        return phrase(word)
    return "(" + " OR ".join(f"({' AND '.join(map(phrase, parts))})" for parts in _splits(word)) + ")"


def _splits(word: str) -> Iterator[list[str]]:
    """Yields each way to cut a word into the shortest parts. A text that holds a longer part holds its halves too."""
    if len(word) < 2 * SHORTEST_PART:
        yield [word]
    for at in range(SHORTEST_PART, min(2 * SHORTEST_PART, len(word) - SHORTEST_PART + 1)):
        yield from ([word[:at], *rest] for rest in _splits(word[at:]))
