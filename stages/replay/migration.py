"""Bring the history of a result of release 0.1.0 or 0.2.0 into today's form. It happens on reading."""

from dataclasses import replace

from ...schemas.log import Edit, Step
from ...schemas.older import OlderEdit, Target
from ...schemas.run import Source
from ...schemas.summary import Item, Summary
from ...schemas.transcript import Transcript
from .corrections import corrected_text
from .edits import edited, kind_of
from .renewing import dated, likeness, numbered, segments_at
from .replay import History, as_original


def migrated(history: History, edits: list[OlderEdit], published: Transcript, source: Source | None) -> History:
    """Numbers the items, and merges edits.json into the log. The stored minutes fit the published transcript."""
    summary = history.written or Summary(backend="")
    if source and not summary.date:  # Release 0.1.0 had no title and no dates.
        summary = dated(summary, source)
    if summary.last_item_id is None:
        summary = numbered(summary)
    log: list[Step] = []
    corrections, merged = history.corrections, 0
    for older in edits:
        log += corrections[merged : older.earlier_corrections]
        merged = max(merged, older.earlier_corrections)
        edit = Edit.model_validate(dict(older))
        so_far = edited(summary, [*log, *corrections[merged:]])
        next_id = (so_far.last_item_id or 0) + 1
        if older.target:
            target = older.target
            cited = segments_at(target.place, published) if target.place else []
            text, owner = (corrected_text(each or "", corrections[merged:]) for each in (target.text, target.owner))
            wanted = Item(id=next_id, text=text, segment_ids=cited, owner=owner or None, due=target.due)
            item_id = _find(wanted, target, so_far)
            if item_id is None and not older.strikes:  # It had been brought back after a new run.
                lists = summary.lists
                lists.get(target.section, lists["overview"]).append(wanted)
                summary, item_id = summary.with_lists(lists).model_copy(update={"last_item_id": next_id}), next_id
            if item_id is None and not (older.title or older.date):
                continue
            edit = edit.model_copy(update={"item": item_id})
        elif older.text:
            edit = edit.model_copy(update={"item": next_id, "adds": True})
        log.append(edit)
    log = [*log, *corrections[merged:]] if edits else history.log
    has_minutes = history.written is not None
    return replace(history, written=as_original(summary, history.heard, published) if has_minutes else None, log=log)


def _find(wanted: Item, target: Target, summary: Summary) -> int | None:
    fits = {
        item.id: fit
        for section, items in summary.lists.items()
        for item in items
        if kind_of(item, section) == target.section and (fit := likeness(wanted, item))
    }
    return max(fits, key=fits.__getitem__, default=None)
