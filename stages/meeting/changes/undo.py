"""Take the last change off the log."""

from dataclasses import replace
from typing import Literal

from ....schemas.errors import UsageError
from ....schemas.log import Edit, Erasure, Replacement
from ....schemas.message import Message
from ...config.glossary import glossary_place, remove_term
from ...replay.corrections import describe
from ...replay.replay import History, Result
from .change import Change, Context
from .speakers import rename_remembered_voices

Among = Literal["change", "correction", "edit"]


class Undo(Change):
    kind: Literal["undo"] = "undo"
    among: Among = "change"

    def applied(self, result: Result, context: Context) -> Result:
        steps = _last(result, self.among)
        if not steps:
            raise UsageError(f"{context.meeting.folder} has no {self.among} to take back.")
        if isinstance(result.log[steps[-1]], Erasure):
            raise UsageError(Message("The last correction was for good, and can't be taken back."))
        context.done.append(Message("Taken back: {}", last_change(result, self.among)))
        undone = replace(result, log=[step for index, step in enumerate(result.log) if index not in steps])
        rename_remembered_voices(result, undone, context)
        if isinstance(first := result.log[steps[0]], Replacement) and first.glossary_term:
            remove_term(glossary_place(context.settings), first.glossary_term)
            context.say(Message("{} is no longer in the glossary.", first.glossary_term))
        return undone


def last_change(history: History, among: Among = "change") -> str | None:
    """What undo would take back."""
    steps = _last(history, among)
    step = history.log[steps[0]] if steps else None
    if step is None or isinstance(step, Erasure):
        return None
    if not isinstance(step, Edit):
        return describe(step)
    texts = {item.id: item.text for item in (history.written.items if history.written else [])}
    texts |= {each.item: each.text for each in history.log if isinstance(each, Edit) and each.text}
    return texts.get(step.item) or step.title or step.series or str(step.date or step.item or "")


def _last(history: History, among: Among) -> range:
    """Where in the log the steps of the last such change are."""
    log, kinds = history.log, ["edit" if isinstance(step, Edit) else "correction" for step in history.log]
    first = last = max((index for index, kind in enumerate(kinds) if among in (kind, "change")), default=-1)
    while first > 0 and log[first].with_previous and among in (kinds[first - 1], "change"):
        first -= 1
    return range(max(first, 0), last + 1)
