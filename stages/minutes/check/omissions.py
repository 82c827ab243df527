"""Whether the wording of a passage leaves out what matters in it."""

from collections.abc import Sequence

from ....schemas.summary import Section
from ...text.facts import dates, numbers, possible_numbers, without_facts
from ...text.grammar import any_of
from ...text.terms import plain, terms
from .lines import Line

CONDITION = any_of(
    r"\b(?:if(?! you (?:can|could|like|would))|unless|provided|subject to|as long as|on condition|until|except)\b",
    r"如果|前提|除非|只要|只有|假如|要是|除了",
)
KEPT_SHARE, TELLING_TERMS = 0.3, 3


def omits(text: str, section: Section, passage: Sequence[Line]) -> bool:
    """The passage starts with the line that settles it. Other lines may hold a figure that was turned down."""
    settling, kept = passage[0], set(terms(text))
    if CONDITION.search(plain(settling.text)) and not CONDITION.search(plain(text)):
        return True
    # An action's date is in its due date.
    said = [set(terms(without_facts(line.text, line.language))) for line in passage]
    telling = said[:1] if len(said[0]) >= TELLING_TERMS and section != "questions" else list(filter(None, said))
    if telling and all(len(kept & own) < KEPT_SHARE * len(own) for own in telling):
        return True
    facts = numbers(settling.text, settling.language) | dates(settling.text)
    is_needed = facts and section in ("decisions", "overview")
    return bool(is_needed) and facts.isdisjoint(possible_numbers(text, settling.language) | dates(text))
