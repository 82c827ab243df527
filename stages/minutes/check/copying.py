"""How a small model spoils a passage while it keeps to the passage's words."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from ...text.grammar import SECOND_PERSON
from ...text.terms import plain
from .lines import Line
from .names import mentions

COPIED_SHARE = 0.75
FIRST_PERSON = re.compile(r"(?i)\b(?:I|me|my|mine|myself)\b|我(?!们)")
THIRD_PERSON = re.compile(r"(?i)\b(?:him|her)\b|[他她](?!们)")
UNCLOSED_QUOTE = re.compile(r"""['"‘“](?!.*\S['"’”](?!\w))""")


def is_garbled(text: str, cited: Sequence[Line]) -> bool:
    """It starts inside a word or a quotation, or repeats the labels of the transcript."""
    labels = {line.speaker for line in cited if line.speaker}
    has_label = any(re.search(rf"(?:^|[.!?。] ?){re.escape(label)}(?:'s? [\w ]+)?[:：]", text) for label in labels)
    return has_label or bool(UNCLOSED_QUOTE.match(text))


def copies_context(text: str, passage: Sequence[Line]) -> bool:
    """It is one of the lines that led up to the first, which settles the matter."""
    shares = [SequenceMatcher(None, plain(text).lower(), plain(line.tidy).lower()).ratio() for line in passage]
    return max(shares) >= COPIED_SHARE and max(shares) > shares[0]


def misplaced_speaker(text: str, cited: Sequence[Line], speakers: set[str]) -> str | None:
    """One whom it names in the place of "we" or "her". Only "I" and "you" surely mean a speaker."""

    def means(line: Line, speaker: str) -> bool:
        said = plain(line.text)
        if line.speaker == speaker:
            return bool(FIRST_PERSON.search(said))
        return bool(SECOND_PERSON.search(said) and not THIRD_PERSON.search(said))

    spoken = " ".join(line.text for line in cited)
    named = [each for each in sorted(speakers) if mentions(text, each) and not mentions(spoken, each)]
    return next((each for each in named if not any(means(line, each) for line in cited)), None)
