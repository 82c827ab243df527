"""Bring the history of a result of release 0.1.0 or 0.2.0 into today's form. It happens on reading."""

from dataclasses import replace

from ...schemas.log import Correction, Edit, Step
from ...schemas.older import OlderEdit
from ...schemas.run import Source
from ...schemas.summary import Item, Summary
from ...schemas.transcript import Transcript
from .corrections import corrected_text
from .edits import edited, kind_of
from .places import segments_at
from .renewing import dated, likeness, numbered
from .replay import History, as_original


def migrated(history: History, edits: list[OlderEdit], published: Transcript, source: Source | None) -> History:
    """Numbers the items, and merges edits.json into the log. The stored minutes fit the published transcript."""
    summary = history.written or Summary(backend="")
    if source and not summary.date:  # Release 0.1.0 had no title and no dates.
        summary = dated(summary, source)
    if summary.last_item_id is None:
        summary = numbered(summary)
    log, merged = [], 0
    for older in edits:
        log += history.log[merged : older.earlier_corrections]
        merged = max(merged, older.earlier_corrections)
        summary, edit = _with_id(older, summary, log, history.corrections[merged:], published)
        if edit.item or edit.title or edit.date:
            log.append(edit)
    written = history.written and as_original(summary, history.heard, published)
    return replace(history, written=written, log=log + history.log[merged:])


def _with_id(
    older: OlderEdit, summary: Summary, log: list[Step], later: list[Correction], published: Transcript
) -> tuple[Summary, Edit]:
    """Finds the item that an edit meant. One that a new run had lost goes back into the minutes."""
    edit, target, so_far = Edit.model_validate(dict(older)), older.target, edited(summary, [*log, *later], published)
    next_id = (so_far.last_item_id or 0) + 1
    if target is None:
        return summary, edit.model_copy(update={"item": next_id, "adds": True}) if edit.text else edit
    text, owner = corrected_text(target.text, later), target.owner and corrected_text(target.owner, later)
    cited = segments_at([target.place], published) if target.place else []
    wanted = Item(id=next_id, text=text, segment_ids=cited, owner=owner, due=target.due)
    fits = {
        item.id: fit
        for section, items in so_far.lists.items()
        for item in items
        if kind_of(item, section) == target.section and (fit := likeness(wanted, item))
    }
    if fits or edit.strikes:
        return summary, edit.model_copy(update={"item": max(fits, key=fits.__getitem__, default=None)})
    lists = summary.lists
    lists.get(target.section, lists["overview"]).append(wanted)
    return summary.with_lists(lists).model_copy(update={"last_item_id": next_id}), edit.model_copy(
        update={"item": next_id}
    )
