"""One meeting under review: its report with editing switched on, and a change to it."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from pydantic import Field

from ...schemas.settings import Settings
from ..export.minutes import held_at
from ..export.pages.report import to_report
from ..export.people import people
from ..meeting.apply import apply, version_of
from ..meeting.changes.items import EditMinutes, sections_of
from ..meeting.changes.speakers import Name, Remember
from ..meeting.changes.undo import Undo, last_change
from ..meeting.changes.words import Correct
from ..meeting.find import meeting_at
from ..replay.edits import kind_of
from ..replay.reading import read_result
from ..replay.replay import Result
from ..store.results import AUDIO, INDEX, REPORT
from ..system.garbage import uncollected

PageChange = Annotated[Correct | Name | Remember | EditMinutes | Undo, Field(discriminator="kind")]


def live_report(folder: Path, settings: Settings) -> bytes:
    """Renders the report from the JSON files. The page on the disk may be an older release's, or not ours at all."""
    with uncollected():
        version = version_of(folder)  # First: after a change in between, the page is then refused and not trusted.
        result = read_result(folder)
        state = _state(result, version) | {"index": os.path.relpath(settings.output / INDEX, folder)}
        audio = AUDIO if (folder / AUDIO).exists() else None
        return to_report(result.edition.transcript, result.edition.summary, result.run, result.heard, audio, state)


def change_meeting(
    folder: Path, version: str, change: PageChange, settings: Settings, afterwards: Callable[[Callable[[], None]], None]
) -> dict[str, object]:
    """Returns the new page."""
    notes: list[str] = []
    applied = apply(meeting_at(folder), change, settings, notes.append, version, afterwards)
    if isinstance(change, Correct) and (change.to_glossary or not change.segments):  # The user can't see all of it.
        notes = applied.done + notes
    is_new = applied.version != version and (folder / REPORT).exists()
    state = _state(applied.result, applied.version)
    return {"page": is_new and (folder / REPORT).read_text("utf-8"), "state": state, "notes": notes}


def _state(result: Result, version: str) -> dict[str, object]:
    """What the forms are filled with."""
    summary = result.edition.summary
    return {
        "version": version,
        "undo": last_change(result),
        "has_voices": not result.run.is_imported,
        "title": summary and summary.title,
        "date": held_at(result.run, summary)[:10],
        "is_dated": bool(summary) and summary.date_from != "modification time",
        "people": [
            {
                "name": person.name,
                "is_named": bool(person.named_by),
                "suggested": person.suggestion and person.suggestion.suggested,
                "segment": line.id,
                "line": line.text,
            }
            for person in people(result.edition.transcript)
            if (line := person.telling_line)
        ],
        "attendees": summary.attendees if summary else [],
        "sections": sections_of(summary) if summary else {},
        "items": [
            {"section": kind_of(item, section), **item.model_dump(include={"id", "text", "owner", "due"})}
            for section, items in (summary.lists if summary else {}).items()
            for item in items
        ],
    }
