"""One meeting under review: its report with editing switched on, and a change to it."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from ...schemas.errors import NightscribeError
from ...schemas.settings import Settings
from ...schemas.summary import Possible
from ..archive.catalog import refresh_index
from ..export.edition import new_edition
from ..export.minutes import Minutes, held_at
from ..export.pages.report import to_report
from ..export.people import people
from ..meeting.delivered import Delivered
from ..meeting.editing import key_of, numbered_items
from ..replay.minutes import POSSIBLE, lists_of
from ..store.records import to_json
from ..store.results import AUDIO, REPORT
from ..system.garbage import uncollected
from ..system.reuse import Shelf, reused
from .changes import Change, last_change

State = dict[str, object]


class OutdatedError(NightscribeError):
    """The page was made before another change."""


@lru_cache(maxsize=2)
def shelf_of(folder: Path) -> Shelf:
    return Shelf()


def live_report(folder: Path, settings: Settings) -> bytes:
    """From the JSON files, since the page on the disk may be an older release's, or not ours at all."""
    with shelf_of(folder).round(), uncollected():
        result = Delivered(folder, settings, lambda _: None, summarizes=False)
        state = _state(result)  # First: after a change in between, the page is then refused and not trusted.
        audio = AUDIO if result.folder.has(AUDIO) else None
        return to_report(result.published(), result.minutes_if_any(), result.run(), result.original(), audio, state)


def prepare(folder: Path, settings: Settings) -> None:
    """Do the work of a first change while the user still reads. What fails here will fail that change, and be told."""
    with shelf_of(folder).round(), uncollected(), suppress(Exception):
        result = Delivered(folder, settings, lambda _: None, summarizes=False)
        edition = new_edition(result.uncorrected(), result.corrections())
        to_report(edition.transcript, result.minutes_if_any(), result.run(), edition.original, None)
        reused(to_json)(result.uncorrected())


def change_meeting(folder: Path, version: str, change: Change, settings: Settings) -> dict[str, object]:
    """Returns the new page. Call list_changed after it, which the user need not wait for."""
    notes: list[str] = []
    with (
        shelf_of(folder).round(),
        uncollected(),
        Delivered(folder, settings, notes.append, summarizes=False, indexes=False) as result,
    ):
        if result.version() != version:
            raise OutdatedError
        change.apply(result, notes.append)
        state = _state(result)
        is_new = state["version"] != version and result.folder.has(REPORT)
        return {"page": is_new and (folder / REPORT).read_text("utf-8"), "state": state, "notes": notes}


def list_changed(folder: Path, settings: Settings) -> None:
    """A failure is told by the next search or index."""
    with shelf_of(folder).round(), uncollected():
        refresh_index(settings.output, settings.home, lambda _: None)


def _state(result: Delivered) -> State:
    """What the forms are filled with."""
    version, transcript, summary, run = result.version(), result.published(), result.minutes_if_any(), result.run()
    minutes = summary and Minutes(summary, transcript)
    return {
        "version": version,
        "undo": last_change(result),
        "has_voices": not run.is_imported,
        "title": summary and summary.title,
        "date": held_at(run, summary)[:10],
        "is_dated": bool(summary) and summary.date_from != "modification time",
        "people": [
            {
                "name": person.name,
                "is_named": bool(person.named_by),
                "suggested": person.suggestion and person.suggestion.suggested,
                "segment": person.telling_line.id,
                "line": person.telling_line.text,
            }
            for person in people(transcript)
        ],
        "sections": _sections(minutes) if minutes else {},
        "items": [
            {
                "key": key_of(section, item),
                "section": item.section if isinstance(item, Possible) else section,
                **item.model_dump(include={"text", "owner", "due"}),
            }
            for section, item in (numbered_items(minutes) if minutes else [])
        ],
    }


def _sections(minutes: Minutes) -> dict[str, str]:
    """Those that an item can be put in, with their titles."""
    headings = {each.section or each.title: each for each in minutes.summary.layout}
    return {
        name: (name in headings and headings[name].title) or minutes.words[name]
        for name in lists_of(minutes.summary)
        if name != POSSIBLE and not (name in headings and headings[name].hidden)
    }
