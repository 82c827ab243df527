"""Items that a model finds beside the picker, if it shows on a sample that it can. Small ones can't."""

from collections.abc import Sequence

from ...models.chat.asking import Asker, numbered
from ..check.lines import Line
from ..pick.picks import Pick
from . import prompts
from .examples import AUDITION, AUDITION_LINES


def can_propose(asker: Asker) -> bool:
    reply = asker.ask(prompts.proposing(), numbered(AUDITION), len(AUDITION))
    return bool(reply) and all(getattr(reply, kind) == [line] for kind, line in AUDITION_LINES.items())


def proposals(asker: Asker, lines: Sequence[Line]) -> list[Pick]:
    if not can_propose(asker):
        return []
    return [
        Pick(kind, group[number - 1], [group[number - 1]], is_sure=False)
        for group, reply in asker.ask_in_groups(prompts.proposing(), [line.with_speaker for line in lines])
        for kind in ("decisions", "actions")
        for number in sorted(set(getattr(reply, kind)))
        if 1 <= number <= len(group)
    ]
