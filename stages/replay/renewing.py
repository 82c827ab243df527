"""Put new minutes in the place of earlier ones. An item that is found again keeps its id, and so its edits."""

from collections import defaultdict
from datetime import date
from difflib import SequenceMatcher
from itertools import count
from pathlib import Path

from ...schemas.log import Edit, Place
from ...schemas.message import Message
from ...schemas.run import Source
from ...schemas.summary import NOTES, Item, OriginalSummary, Summary
from ...schemas.transcript import Transcript
from ..text.titles import title_in_name
from .edits import kind_of
from .erasing import minutes_without_erased
from .places import place_of, segments_at
from .replay import History, as_original, unedited_minutes

# How alike two wordings of one item are: if it rests first on the same moment, and if it merely cites it.
ALIKE_AT_ITS_PLACE, ALIKE_ELSEWHERE = 0.3, 0.6


def renewed(summary: Summary, now: History, earlier: History, source: Source) -> tuple[OriginalSummary, list[str]]:
    """summary was written from the transcript of now. Also returns what the user should be told."""
    transcript, edits = now.edition.transcript, [step for step in now.log if isinstance(step, Edit)]
    old = Summary(backend="")
    if earlier.written:
        old, _ = unedited_minutes(earlier, earlier.written, earlier.edition.transcript)
        # An item whose words were removed keeps them here, for an undo.
        as_written = {item.id: item for item in earlier.written.items}
        old = old.with_items(lambda item: item if item.text else as_written[item.id])
    old = _citing(transcript, old, earlier.heard)
    last_item_id = max([old.last_item_id or 0, *(edit.item or 0 for edit in edits)])
    summary = numbered(_with_ids_of(old, minutes_without_erased(dated(summary, source), now.log)), last_item_id)

    # An edited item that was not found again is kept, since the user has vouched for it, or may take a strike back.
    lost = {edit.item for edit in edits} - {item.id for item in summary.items}
    struck, lists, notes = {edit.item for edit in edits if edit.strikes}, summary.lists, []
    for section, items in old.lists.items():
        for item in (item for item in items if item.id in lost):
            if not (section == "topics" and item.id in struck):  # It would take the new topics' notes with it.
                lists.get(section, lists["overview"]).append(item)
            if item.id in struck:
                notes.append(
                    Message("Item {}, which you struck, was not found again. Check that it is not back.", item.id)
                )
    return as_original(summary.with_lists(lists), now.heard, transcript), notes


def dated(summary: Summary, source: Source) -> Summary:
    """Gives the minutes their recording's day, and its name as their title if a person chose that name."""
    title = source.title or title_in_name(Path(source.path).stem) or summary.title
    day = date.fromisoformat(source.recorded_at[:10])
    return summary.model_copy(update={"title": title, "date": day, "date_from": source.recorded_at_from})


def numbered(summary: Summary, last_item_id: int = 0) -> Summary:
    """Gives each item that has no id the next one, in reading order."""
    free, lists = count(last_item_id + 1), summary.lists

    def with_id(item: Item) -> Item:
        return item.model_copy(update={"id": item.id or next(free)})

    for heading in sorted(summary.headings, key=lambda heading: heading.hidden):
        if heading.name == "topics":
            lists["topics"], lists[NOTES] = [], []
            for topic in summary.topics:
                lists["topics"].append(with_id(topic))
                lists[NOTES] += map(with_id, topic.notes)
        else:
            lists[heading.name] = list(map(with_id, lists[heading.name]))
    return summary.with_lists(lists).model_copy(update={"last_item_id": next(free) - 1})


def likeness(wanted: Item, item: Item) -> tuple[float, int] | None:
    """How well item fits as a new wording of wanted: by its text, then by owner and due date. None if it does not."""
    there, alike = set(wanted.segment_ids), SequenceMatcher(None, wanted.text, item.text).ratio()
    enough = 1.0
    if there.intersection(item.segment_ids):
        enough = ALIKE_AT_ITS_PLACE if item.segment_ids[0] in there else ALIKE_ELSEWHERE
    elif there:
        return None
    return (alike, (item.owner == wanted.owner) + (item.due == wanted.due)) if alike >= enough else None


def _citing(transcript: Transcript, old: Summary, earlier: Transcript) -> Summary:
    """Makes the old items cite the segments that transcript has at the same times."""
    places = _places(earlier)
    if places == _places(transcript):
        return old

    def moved(item: Item) -> Item:
        cited = segments_at((places[number] for number in item.segment_ids if number in places), transcript)
        changes = {"segment_ids": cited, "replaces": [], "changed_at": None}
        return item.model_validate(dict(item) | changes)

    return old.with_items(moved)


def _places(transcript: Transcript) -> dict[int, Place]:
    return {each.id: place_of(each) for each in transcript.spoken}


def _with_ids_of(old: Summary, new: Summary) -> Summary:
    """The best fits go first, and each id goes to one item at most."""
    lists, fits, by_kind = new.lists, [], defaultdict(list)
    for section, items in old.lists.items():
        for item in items:
            by_kind[kind_of(item, section)].append(item)
    for section, items in lists.items():
        for index, item in enumerate(items):
            for wanted in by_kind[kind_of(item, section)]:
                if fit := likeness(wanted, item):
                    fits.append((fit, wanted.id, section, index))
    given = set()
    for _, item_id, section, index in sorted(fits, key=lambda each: each[0], reverse=True):
        if item_id not in given and lists[section][index].id is None:
            lists[section][index] = lists[section][index].model_copy(update={"id": item_id})
            given.add(item_id)
    return new.with_lists(lists)
