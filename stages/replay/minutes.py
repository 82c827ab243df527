"""Apply the user's edits to the minutes."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from ...schemas.correction import Correction, Place, Renaming, Replacement
from ...schemas.edit import Edit, Target
from ...schemas.summary import SECTIONS, Item, Possible, Summary
from ...schemas.transcript import Transcript
from .transcript import replaced_in

POSSIBLE = "possible"
# How alike two wordings of one item are: if it rests first on the same moment, and if it merely cites it.
ALIKE_AT_ITS_PLACE, ALIKE_ELSEWHERE = 0.3, 0.6
Lists = dict[str, list[Item]]


def lists_of(summary: Summary) -> Lists:
    """By section, or by the title of one of the template's own."""
    own = {each.title or "": list(each.items) for each in summary.layout if not each.section}
    return {name: list(getattr(summary, name)) for name in (*SECTIONS, POSSIBLE)} | own


def target_of(item: Item, section: str, transcript: Transcript) -> Target:
    first = next((each for each in transcript.segments if [each.id] == item.segment_ids[:1]), None)
    place = first and Place(track=first.track, start_ms=first.start_ms, end_ms=first.end_ms)
    return Target(section=_kind(item, section), place=place, text=item.text, owner=item.owner, due=item.due)


def edited(summary: Summary, transcript: Transcript, edits: Sequence[Edit]) -> tuple[Summary, list[str]]:
    """Also what the user should be told."""
    lists, facts, notes = lists_of(summary), {}, []
    for edit in edits:
        if edit.title:
            facts |= {"title": edit.title, "title_by_user": True}
        if edit.date:
            facts |= {"date": edit.date, "date_from": "user"}
        found = _find(edit.target, lists, transcript) if edit.target else None
        if edit.strikes and found:
            del lists[found[0]][found[1]]
        elif edit.strikes:
            notes.append("An item that you struck is no longer in the minutes, or is now worded quite differently.")
        elif edit.target or edit.text:
            _change(edit, found, lists, transcript)
    layout = [
        each if each.section else each.model_copy(update={"items": lists.pop(each.title or "")})
        for each in summary.layout
    ]
    return summary.model_copy(update={**lists, **facts, "layout": layout}), notes


def corrected_edit(edit: Edit, corrections: Sequence[Correction]) -> Edit:
    """With the corrections and names that came after it."""
    later = corrections[edit.earlier_corrections :]

    def changes(record: Edit | Target, *names: str) -> dict[str, str]:
        return {name: corrected_text(text, later) for name in names if (text := getattr(record, name))}

    target = edit.target and edit.target.model_copy(update=changes(edit.target, "text", "owner", "due"))
    return edit.model_copy(update={"target": target, **changes(edit, "text", "owner", "due", "title")})


def corrected_text(text: str, corrections: Sequence[Correction]) -> str:
    for each in corrections:
        if isinstance(each, Renaming):
            text = each.names.get(text, text)
        elif isinstance(each, Replacement) and not each.places:
            text = replaced_in(text, each)
    return text


def _change(edit: Edit, found: tuple[str, int] | None, lists: Lists, transcript: Transcript) -> None:
    """An item that a redo did not find again comes back, since the user vouched for it."""
    target = edit.target
    item = lists[found[0]].pop(found[1]) if found else Item(text="", segment_ids=[])
    if target and not found:
        cited = [each.id for each in transcript.spoken if target.place and target.place.holds(each, each.track)]
        item = Item(text=target.text, segment_ids=cited, owner=target.owner, due=target.due)
    changes = {name: value or None for name in ("text", "owner", "due") if (value := getattr(edit, name)) is not None}
    changes |= {"is_quotation": False, "original": None, "doubtful": False} if edit.text else {}
    section = edit.section or (target.section if target else "")
    section = section if section in lists else "overview"  # The template has lost its own section.
    item = Item.model_validate(dict(item) | changes | ({"by_user": True} if edit.done is None else {"done": edit.done}))
    own = lists[section]
    later = (at for at, other in enumerate(own) if [] < item.segment_ids[:1] < other.segment_ids[:1])
    own.insert(found[1] if found and found[0] == section else next(later, len(own)), item)


def _find(target: Target, lists: Lists, transcript: Transcript) -> tuple[str, int] | None:
    place = target.place
    there = {
        each.id
        for each in transcript.spoken
        if place
        and (
            place.holds(each, each.track)
            or (each.track == place.track and each.overlap_ms(place) > place.length_ms / 2)
        )
    }

    def likeness(item: Item) -> float:
        alike = SequenceMatcher(None, target.text, item.text).ratio()
        if not place:
            return alike * (alike == 1)
        enough = ALIKE_AT_ITS_PLACE if there.intersection(item.segment_ids[:1]) else ALIKE_ELSEWHERE
        return alike * (alike >= enough and bool(there.intersection(item.segment_ids)))

    fits = {
        (name, index): likeness(item)
        for name, items in lists.items()
        for index, item in enumerate(items)
        if _kind(item, name) == target.section
    }

    def rank(at: tuple[str, int]) -> tuple[float, int]:
        item = lists[at[0]][at[1]]
        return fits[at], (item.owner == target.owner) + (item.due == target.due)

    return max(fits, key=rank) if any(fits.values()) else None


def _kind(item: Item, section: str) -> str:
    return item.section if isinstance(item, Possible) else section
