"""Who a task is given to."""

import re
from collections.abc import Sequence

from ..grounding import grammar
from ..grounding.facts import CHINESE_DATE
from ..grounding.lines import Line
from ..grounding.owners import CHINESE_OBJECT, SELF, agreeing_reply
from ..grounding.terms import plain
from . import cues

SUBJECT = re.compile(
    rf"(?P<self>{SELF})"
    rf"|(?P<name>{grammar.NAME}(?: and {grammar.NAME})?)"
    rf"(?={grammar.WILL}|{grammar.MUST}| is (?:responsible|in charge)|, (?:please|(?:can|could|would|will) you|you))"
    rf"|(?<!{CHINESE_OBJECT})(?P<chinese>(?<=[由请烦])[{grammar.SURNAMES}]\w{{1,2}}?(?=负责|来|在|去|把|{CHINESE_DATE})"
    rf"|{grammar.CHINESE_NAME}|^[{grammar.SURNAMES}]\w{{1,2}}?(?=，?(?:负责|会在|你|请|麻烦)))"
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
    reply = agreeing_reply(lines, index)
    return (reply.speaker, [reply]) if reply else (None, [])
