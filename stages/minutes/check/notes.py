"""What a note on a topic must be, beyond resting on its passage."""

from collections.abc import Sequence

from ....schemas.language import CHINESE
from ....schemas.summary import Fault
from ...text import grammar
from ...text.facts import dates, numbers
from ...text.terms import length_in_words, plain, terms
from .check import Objection
from .lines import Line

# A small model's longer sentences join several matters, and were false far more often.
MOST_TERMS, MOST_WORDS = 15, 45
# Only in these are the terms the content words.
WITH_STOP_WORDS = ("en", *CHINESE)
FEWEST_TERMS = 3
# What is put together from more lines than this was seldom said.
MOST_LINES = 4
RAW_TALK = grammar.any_of(r"(?-i:\bI\b)|\b(?:my|you|your|let's|the speakers?)\b|\?", "我(?![们国])|[你您？]")
SETTLES = grammar.any_of(r"\b(?:agreed|decided|decision|consensus|approved)\b", "决定|同意|确定|一致")


def objection_to_note(
    text: str, passage: Sequence[Line], example_terms: set[str], may_settle: bool
) -> Objection | None:
    own = set(terms(text))
    if length_in_words(text) > MOST_WORDS or (passage[0].language in WITH_STOP_WORDS and len(own) > MOST_TERMS):
        return Fault.LENGTH, ""
    if copied := own & example_terms - {term for line in passage for term in line.terms}:
        return Fault.WORDING, min(copied)
    if text and (RAW_TALK.search(plain(text)) or len(own) < FEWEST_TERMS):
        return Fault.WORDING, ""
    if SETTLES.search(plain(text)) and not may_settle:
        return Fault.PROPOSAL, ""
    return None


def resting_lines(text: str, passage: Sequence[Line]) -> tuple[int, ...]:
    """The few lines that together hold most of the text's words and figures. It is checked against these alone."""

    def content(said: str) -> set[object]:
        return {*terms(said), *numbers(said, passage[0].language), *dates(said)}

    wanted, held, found = content(text), [content(line.text) for line in passage], []
    for _ in range(MOST_LINES):
        best = max(range(len(passage)), key=lambda index: len(wanted & held[index]))
        if wanted & held[best] or not found:
            found.append(best)
            wanted -= held[best]
    return tuple(found)
