"""Whether what was heard back is what was to be said."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from ..text.facts import dates, numbers, possible_numbers
from ..text.negation import is_negative
from ..text.words import WORD, is_unspaced, word_key
from .spelling import spelled_out

# The recognizer errs too: it may spell a word otherwise, and get so many wrong. Chinese has more that sound alike.
ALIKE_SPELLING, WRONG_SHARE, WRONG_SHARE_UNSPACED = 0.6, 0.2, 0.3
WORDS_FOR_A_NAME, SHORTEST_TAIL_WORDS = 3, 2
YEARS = range(1900, 2100)


class Verdict(NamedTuple):
    fault: str | None
    words: int
    heard_again: int
    """Exactly, names included."""


def compare(text: str, heard: str, language: str, names: Sequence[str]) -> Verdict:
    wanted, got = (_words(spelled_out(each, language)) for each in (text, heard))
    keys, known = list(map(word_key, wanted)), {word_key(part) for name in names for part in WORD.findall(name)}
    is_name = [
        key in known or (at > 0 and word[:1].isupper() and key != "i")
        for at, (word, key) in enumerate(zip(wanted, keys, strict=True))
    ]
    others, same, wrong, tail = list(map(word_key, got)), 0, 0, 0
    for kind, start, stop, other_start, other_stop in SequenceMatcher(None, keys, others, autojunk=False).get_opcodes():
        ours, theirs, name_count = keys[start:stop], others[other_start:other_stop], sum(is_name[start:stop])
        same += len(ours) if kind == "equal" else 0
        extra = max(0, len(theirs) - len(ours) - (WORDS_FOR_A_NAME - 1) * name_count)
        if SequenceMatcher(None, "".join(ours), "".join(theirs)).ratio() < ALIKE_SPELLING:
            wrong += len(ours) - (name_count if theirs else 0) + extra
            tail = extra if stop == len(keys) else tail
    code = language.partition("-")[0]
    if wrong > max(len(keys) > 2, len(keys) * (WRONG_SHARE_UNSPACED if is_unspaced(text) else WRONG_SHARE)):
        fault = "it runs on after its last word" if wrong == tail else "its words differ"
    elif tail >= SHORTEST_TAIL_WORDS:
        fault = "it runs on after its last word"
    elif _lacks_facts(text, heard, code) or _lacks_facts(heard, text, code):
        fault = "a number or a date differs"
    else:
        fault = "a negation differs" if is_negative(text) != is_negative(heard) else None
    return Verdict(fault, len(keys), same)


def _words(text: str) -> list[str]:
    return [word.strip() for word in WORD.findall(text.replace("-", " ")) if word_key(word)]


def _lacks_facts(stated: str, other: str, code: str) -> bool:
    possible = set(possible_numbers(other, code))
    # A recognizer may write a year as it is said: "twenty twenty seven".
    possible |= {half for year in possible if year in YEARS for half in divmod(year, 100)}
    return bool(numbers(stated, code) - possible or dates(stated) - dates(other))
