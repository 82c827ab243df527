"""Who a task is given to."""

import re
from collections.abc import Sequence

from . import cues
from .lines import Line
from .names import mentions
from .terms import plain

SELF = (
    rf"\bI{cues.WILL}|\bI{cues.MUST}|(?i:\blet me\b|\bmy (?:job|task)\b)"
    rf"|我(?:来|会|去|负责|可以|(?={cues.CHINESE_DATE}))"
)
# After these, a name is the one to whom something is done.
CHINESE_OBJECT = "[给跟和向找与系络知问]"
SUBJECT = re.compile(
    rf"(?P<self>{SELF})"
    rf"|(?P<name>{cues.NAME}(?: and {cues.NAME})?)"
    rf"(?={cues.WILL}|{cues.MUST}| is (?:responsible|in charge)|, (?:please|(?:can|could|would|will) you|you))"
    rf"|(?<!{CHINESE_OBJECT})(?P<chinese>(?<=[由请烦])[{cues.SURNAMES}]\w{{1,2}}?(?=负责|来|在|去|把|{cues.CHINESE_DATE})"
    rf"|{cues.CHINESE_NAME}|^[{cues.SURNAMES}]\w{{1,2}}?(?=，?(?:负责|会在|你|请|麻烦)))"
)
OBJECT = re.compile(
    r"\b(?:to|for|with|from|about|send|give|call|e-?mail|contact|invite|meet) (?:the )?"
    rf"{cues.NAME}(?!\w| to |{cues.WILL})|{CHINESE_OBJECT}(?:{cues.CHINESE_NAME})"
)


def find_owner(lines: Sequence[Line], index: int) -> tuple[str | None, list[Line]]:
    """The owner, if one was said, and any other line that shows it."""
    line, said = lines[index], plain(lines[index].tidy)
    subjects = list(SUBJECT.finditer(said))
    task = cues.ANY_TASK.search(said, subjects[0].start()) if subjects else None
    if subjects:
        # In "I'll be away, so Tom will send it" the one nearest the task has it.
        subject = [each for each in subjects if not task or each.start() <= task.start()][-1 if task else 0]
        return (line.speaker if subject["self"] else line.tidy[slice(*subject.span())]), []
    reply = _agreeing_reply(lines, index)
    return (reply.speaker, [reply]) if reply else (None, [])


def may_own(lines: Sequence[Line], index: int, owner: str) -> bool:
    """More lenient than find_owner, for an owner that a model proposes. A mention as object still does not count."""
    line, said = lines[index], plain(lines[index].text)
    subjects = OBJECT.sub(" ", said)
    has_promised = re.search(rf"{SELF}|(?i:\bwe{cues.WILL})", said) or (
        cues.ASSENT.search(said) and len(line.terms) < 2
    )
    reply = _agreeing_reply(lines, index)
    candidates = [subjects, line.speaker if has_promised else None, reply and reply.speaker]
    return any(mentions(text, owner) for text in candidates if text)


def _agreeing_reply(lines: Sequence[Line], index: int) -> Line | None:
    line, reply = lines[index], lines[min(index + 1, len(lines) - 1)]
    is_agreed = (
        cues.SECOND_PERSON.search(line.text) and reply.speaker != line.speaker and cues.ASSENT.search(plain(reply.text))
    )
    return reply if is_agreed else None
