"""How a small model spoils a passage while it keeps to its words: it garbles them, or leaves out what matters."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from ....schemas.summary import Section
from ...text.facts import dates, numbers, possible_numbers, without_facts
from ...text.grammar import SECOND_PERSON, any_of
from ...text.terms import plain, terms
from .lines import Line
from .names import mentions

COPIED_SHARE = 0.75
FIRST_PERSON = re.compile(r"(?i)\b(?:I|me|my|mine|myself)\b|我(?!们)")
THIRD_PERSON = re.compile(r"(?i)\b(?:him|her)\b|[他她](?!们)")
UNCLOSED_QUOTE = re.compile(r"""['"‘“](?!.*\S['"’”](?!\w))""")
CONDITION = any_of(
    r"\b(?:if(?! you (?:can|could|like|would))|unless|provided|subject to|as long as|on condition|until|except)\b",
    r"如果|前提|除非|只要|只有|假如|要是|除了",
)
KEPT_SHARE, TELLING_TERMS = 0.3, 3


def is_garbled(text: str, cited: Sequence[Line]) -> bool:
    """Whether the text starts inside a word or a quotation, or repeats the labels of the transcript."""
    labels = {line.speaker for line in cited if line.speaker}
    has_label = any(re.search(rf"(?:^|[.!?。] ?){re.escape(label)}(?:'s? [\w ]+)?[:：]", text) for label in labels)
    return has_label or bool(UNCLOSED_QUOTE.match(text))


def copies_context(text: str, passage: Sequence[Line]) -> bool:
    """Whether the text copies a line that only led up to the one that settles the matter."""
    shares = [SequenceMatcher(None, plain(text).lower(), plain(line.tidy).lower()).ratio() for line in passage]
    return max(shares) >= COPIED_SHARE and max(shares) > shares[0]


def misplaced_speaker(text: str, cited: Sequence[Line], speakers: set[str]) -> str | None:
    """A speaker whom the text names in the place of "we" or "her". Only "I" and "you" surely mean a speaker."""

    def means(line: Line, speaker: str) -> bool:
        said = plain(line.text)
        if line.speaker == speaker:
            return bool(FIRST_PERSON.search(said))
        return bool(SECOND_PERSON.search(said) and not THIRD_PERSON.search(said))

    spoken = " ".join(line.text for line in cited)
    named = [each for each in sorted(speakers) if mentions(text, each) and not mentions(spoken, each)]
    return next((each for each in named if not any(means(line, each) for line in cited)), None)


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
