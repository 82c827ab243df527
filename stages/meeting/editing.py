"""Turn what a user typed into an edit of the minutes."""

import re
from datetime import date

from ...schemas.edit import Edit
from ...schemas.errors import UsageError
from ...schemas.summary import Item
from ..export.minutes import Minutes
from ..replay.minutes import POSSIBLE, lists_of, target_of
from ..store.files import short_key
from ..text.printing import one_line

LONGEST_TEXT = 2000
EARLIEST_YEAR, LATEST_YEAR = 1900, 2200


def numbered_items(minutes: Minutes) -> list[tuple[str, Item]]:
    """Each with its section. Their numbers count from 1."""
    return [(shown.name, item) for shown in minutes.sections() for item in shown.items]


def key_of(section: str, item: Item) -> str:
    """Unlike its number, it stays when other items come and go, and it changes with the item."""
    return short_key(section, item.text, item.segment_ids, item.owner, item.due)


def read_day(typed: str) -> date:
    try:
        year, month, day = map(int, re.split("[-/.]", typed.strip()))
        if EARLIEST_YEAR <= year <= LATEST_YEAR:
            return date(year, month, day)
    except (ValueError, OverflowError):
        pass
    raise UsageError(f"Write --date like 2026-03-15, not {typed!r}.")


def new_edit(minutes: Minutes, number: int | None, strikes: bool, day: str | None, **typed: str | None) -> Edit:
    """typed has text, section, owner, due and title."""
    given = {name: one_line(value) for name, value in typed.items() if value is not None}
    for name, value in given.items():
        if len(value) > LONGEST_TEXT or not (value or name in ("owner", "due")):
            raise UsageError(f"--{name} needs between 1 and {LONGEST_TEXT} characters.")
    of_item = given.keys() - {"title"}
    if "section" in given:
        given["section"] = _section(given["section"], minutes)
    target, items = None, numbered_items(minutes)
    if number is not None:
        if not 1 <= number <= len(items):
            raise UsageError(f"There is no item {number}. `nightscribe edit MEETING` lists the {len(items)} there are.")
        if strikes == bool(of_item):
            raise UsageError(
                f"For item {number}, give either --strike, or any of --text, --owner, --due and --section."
            )
        target = target_of(items[number - 1][1], items[number - 1][0], minutes.transcript)
    elif strikes or (of_item and not of_item >= {"text", "section"}):
        raise UsageError("Give an item's number, or add one with both --section and --text.")
    return Edit.model_validate(given | {"target": target, "strikes": strikes, "date": day and read_day(day)})


def _section(typed: str, minutes: Minutes) -> str:
    names = [name for name in lists_of(minutes.summary) if name != POSSIBLE]
    known = {name.casefold(): name for name in names} | {name.casefold().removesuffix("s"): name for name in names}
    known |= {shown.title.casefold(): shown.name for shown in minutes.sections() if shown.name != POSSIBLE}
    if typed.casefold() not in known:
        raise UsageError(f"There is no section {typed!r}. Choose one of {', '.join(names)}.")
    return known[typed.casefold()]
