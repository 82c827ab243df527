"""Apply the user's edits to the minutes."""

from ...schemas.log import Edit, Step
from ...schemas.summary import NOTES, Item, Possible, Summary, topic_of
from .corrections import corrected_text

TYPED = ("text", "owner", "due")


def edited(summary: Summary, log: list[Step]) -> Summary:
    lists, facts, last_item_id = summary.lists, {}, summary.last_item_id or 0
    for index, step in enumerate(log):
        if not isinstance(step, Edit):
            continue
        edit = corrected_edit(step, log[index + 1 :])
        if edit.title:
            facts |= {"title": edit.title, "title_by_user": True}
        if edit.date:
            facts |= {"date": edit.date, "date_from": "user"}
        if edit.series is not None:
            facts["series"] = edit.series or None
        if edit.attendees is not None:
            facts["attendees"] = edit.attendees
        if edit.item is not None:
            _edit_item(edit, lists)
            last_item_id = max(last_item_id, edit.item)
    return summary.with_lists(lists).model_copy(update=facts | {"last_item_id": last_item_id})


def corrected_edit(edit: Edit, later: list[Step]) -> Edit:
    """What the user typed follows the corrections and names that came after it."""
    corrections = [step for step in later if not isinstance(step, Edit)]
    typed = {name: getattr(edit, name) for name in (*TYPED, "title", "series")}
    changes: dict[str, object] = {name: corrected_text(text, corrections) for name, text in typed.items() if text}
    if edit.attendees:
        changes["attendees"] = [left for name in edit.attendees if (left := corrected_text(name, corrections))]
    return edit.model_copy(update=changes)


def kind_of(item: Item, section: str) -> str:
    """An unsure item counts as what it may be."""
    return item.section if isinstance(item, Possible) else section


def _edit_item(edit: Edit, lists: dict[str, list[Item]]) -> None:
    places = {item.id: (name, index) for name, items in lists.items() for index, item in enumerate(items)}
    if edit.item in places:
        old_section, index = places[edit.item]
        if edit.strikes and old_section == "topics":  # Its notes go with it.
            lists[NOTES] = [note for note in lists[NOTES] if topic_of(note, lists["topics"]).id != edit.item]
        item = lists[old_section].pop(index)
    elif edit.adds:
        old_section, index, item = "", 0, Item(id=edit.item, text="", segment_ids=[])
    else:
        return
    if edit.strikes:
        return
    section = edit.section or kind_of(item, old_section)
    own = lists.get(section, lists["overview"])  # The template may have lost a section of its own.
    own.insert(index if section == old_section else _place_in_time(item, own), _changed(item, edit))


def _changed(item: Item, edit: Edit) -> Item:
    """An unsure item that was edited is sure from then on."""
    changes: dict[str, object] = {"by_user": True} if edit.done is None else {"done": edit.done}
    if edit.text is not None:
        changes |= {"text": edit.text, "is_quotation": False, "original": None, "doubtful": False}
    if edit.owner is not None:
        changes["owner"] = edit.owner or None
    if edit.due is not None:
        changes["due"] = edit.due or None
    return Item.model_validate(dict(item) | changes)


def _place_in_time(item: Item, others: list[Item]) -> int:
    """An item that cites nothing goes last."""
    for index, other in enumerate(others):
        if item.segment_ids and other.segment_ids and item.segment_ids[0] < other.segment_ids[0]:
            return index
    return len(others)
