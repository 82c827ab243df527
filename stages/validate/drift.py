"""Checks for an engine that can't be told the language: text that is not in the language that was spoken."""

import re
from collections.abc import Iterator, Sequence

from ...schemas.finding import Finding, Kind
from ..text.terms import STOP_WORDS, word_set
from .content import about, quote, sentences
from .words import RawWord

# Common in English, and no word of another language that Parakeet knows.
ONLY_ENGLISH = word_set(
    """the and that this these those they their there with which what when where who you your would could should from
    been were because about another other its she his our than then very some"""
)
# One may be part of a name or a title.
FEWEST_ENGLISH_WORDS = 2
# In English meetings, one in 3,000 sentences this long has a smaller share of stop words.
SHORTEST_FOREIGN_SENTENCE, LEAST_STOP_SHARE = 8, 0.25
LONGEST_TERM = 2
CYRILLIC, GREEK = "\u0400-\u04ff", "\u0370-\u03ff"
ALPHABETS = {"bg": CYRILLIC, "ru": CYRILLIC, "uk": CYRILLIC, "el": GREEK}


def check_drift(words: Sequence[RawWord], language: str) -> Iterator[Finding]:
    keys = [re.findall(r"[^\W\d_]+", word.text) for word in words]
    is_drifting = language != "en" and sum(map(_count_english, keys)) >= FEWEST_ENGLISH_WORDS
    for start, stop in sentences(words):
        said = [key for own in keys[start:stop] for key in own]
        if _is_in_other_alphabet(said, language) or (language == "en" and _lacks_english(said)):
            problem = "is in another language"
        elif is_drifting and _count_english(said):
            problem = "drifts into English"
        else:
            continue
        yield about(Kind.OTHER_LANGUAGE, f"{quote(words[start:stop])} {problem}", words, start, stop)


def _count_english(said: list[str]) -> int:
    return sum(word in ONLY_ENGLISH for word in said)


def _lacks_english(said: list[str]) -> bool:
    """Names have capitals, and a list of them is in no language."""
    small = [word for word in said if word.islower()]
    is_long = len(set(small)) >= SHORTEST_FOREIGN_SENTENCE
    return is_long and sum(word.lower() in STOP_WORDS for word in said) < LEAST_STOP_SHARE * len(small)


def _is_in_other_alphabet(said: list[str], language: str) -> bool:
    """Terms in Latin letters are common in any language, but not whole sentences."""
    if language in ALPHABETS:
        own = sum(bool(re.search(f"[{ALPHABETS[language]}]", word)) for word in said)
        return len(said) > LONGEST_TERM and own == 0
    return any(re.search(f"[{CYRILLIC}{GREEK}]{{2}}", word) for word in said)
