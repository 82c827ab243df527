"""Take the last step off the log."""

from dataclasses import replace
from typing import Literal

from ....schemas.errors import UsageError
from ....schemas.log import Edit, Erasure
from ...replay.corrections import describe
from ...replay.replay import History, Result
from .change import Change, Context
from .speakers import warn_of_outdated_voices

Among = Literal["change", "correction", "edit"]


class Undo(Change):
    kind: Literal["undo"] = "undo"
    among: Among = "change"

    def applied(self, result: Result, context: Context) -> Result:
        index = _last(result, self.among)
        if index is None:
            raise UsageError(f"{context.meeting.folder} has no {self.among} to take back.")
        if isinstance(result.log[index], Erasure):
            raise UsageError("The last correction was for good, and can't be taken back.")
        context.done.append(f"Taken back: {last_change(result, self.among)}")
        undone = replace(result, log=result.log[:index] + result.log[index + 1 :])
        warn_of_outdated_voices(undone, context)
        return undone


def last_change(history: History, among: Among = "change") -> str | None:
    """What undo would take back, in words that need no translation."""
    index = _last(history, among)
    step = None if index is None else history.log[index]
    if step is None or isinstance(step, Erasure):
        return None
    if not isinstance(step, Edit):
        return describe(step)
    texts = {item.id: item.text for item in (history.written.items if history.written else [])}
    texts |= {each.item: each.text for each in history.log if isinstance(each, Edit) and each.text}
    return texts.get(step.item) or step.title or step.series or str(step.date or step.item or "")


def _last(history: History, among: Among) -> int | None:
    kinds = ["edit" if isinstance(step, Edit) else "correction" for step in history.log]
    return max((index for index, kind in enumerate(kinds) if among in (kind, "change")), default=None)
