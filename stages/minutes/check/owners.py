"""Whether a line can make someone a task's owner."""

import re
from collections.abc import Sequence

from ...text import grammar
from ...text.facts import CHINESE_DATE
from ...text.terms import plain
from .lines import Line
from .names import mentions

SELF = (
    rf"\bI{grammar.WILL}|\bI{grammar.MUST}|(?i:\blet me\b|\bmy (?:job|task)\b)"
    rf"|我(?:来|会|去|负责|可以|(?={CHINESE_DATE}))"
)
# After these, a name is the one to whom something is done.
CHINESE_OBJECT = "[给跟和向找与系络知问]"
OBJECT = re.compile(
    r"\b(?:to|for|with|from|about|send|give|call|e-?mail|contact|invite|meet) (?:the )?"
    rf"{grammar.NAME}(?!\w| to |{grammar.WILL})|{CHINESE_OBJECT}(?:{grammar.CHINESE_NAME})"
)


def may_own(lines: Sequence[Line], index: int, owner: str) -> bool:
    """Lenient, since a model proposed this owner. A mention as object still does not count."""
    line, said = lines[index], plain(lines[index].text)
    subjects = OBJECT.sub(" ", said)
    has_promised = re.search(rf"{SELF}|(?i:\bwe{grammar.WILL})", said) or (
        grammar.ASSENT.search(said) and len(line.terms) < 2
    )
    reply = agreeing_reply(lines, index)
    candidates = [subjects, line.speaker if has_promised else None, reply and reply.speaker]
    return any(mentions(text, owner) for text in candidates if text)


def agreeing_reply(lines: Sequence[Line], index: int) -> Line | None:
    line, reply = lines[index], lines[min(index + 1, len(lines) - 1)]
    is_agreed = (
        grammar.SECOND_PERSON.search(line.text)
        and reply.speaker != line.speaker
        and grammar.ASSENT.search(plain(reply.text))
    )
    return reply if is_agreed else None
