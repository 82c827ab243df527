"""One meeting under review: its report with editing switched on, and a change to it."""

import os
from functools import partial
from pathlib import Path
from typing import Annotated

from pydantic import Field

from ...schemas.settings import Settings
from ..export.files import text_files
from ..export.minutes import held_at
from ..export.pages.report import to_report
from ..export.people import people
from ..export.wording import page_locale, translator
from ..meeting.apply import Afterwards, apply, version_of
from ..meeting.changes.doubts import MarkChecked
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
from ..text.printing import printable

PageChange = Annotated[Correct | Name | Remember | EditMinutes | MarkChecked | Undo, Field(discriminator="kind")]


def live_report(folder: Path, settings: Settings, language: str | None, afterwards: Afterwards) -> bytes:
    """Renders the report from the JSON files. The page on the disk may be an older release's, or not ours at all."""
    with uncollected():
        version = version_of(folder)  # First: after a change in between, the page is then refused and not trusted.
        result = read_result(folder)
        afterwards(partial(text_files, result.edition.transcript))  # Fills their caches ahead of the first change.
        index = os.path.relpath(settings.output / INDEX, folder)
        return _report(result, folder, language, _state(result, version, language) | {"index": index})


def change_meeting(
    folder: Path,
    version: str,
    change: PageChange,
    settings: Settings,
    language: str | None,
    afterwards: Afterwards,
) -> dict[str, object]:
    """Returns the new page, in the language of the one that asked."""
    notes: list[str] = []
    applied = apply(meeting_at(folder), change, settings, notes.append, version, afterwards)
    if isinstance(change, Correct) and (change.to_glossary or not change.is_for_a_passage):  # The user sees only part.
        notes = applied.done + notes
    result, page = applied.result, None
    if applied.version != version:
        own_locale = page_locale(result.edition.summary and result.edition.summary.language)
        is_on_disk = result.edition.summary and own_locale == page_locale(language) and (folder / REPORT).exists()
        page = ((folder / REPORT).read_bytes() if is_on_disk else _report(result, folder, language)).decode()
    notes = list(map(translator(page_locale(language)), map(printable, notes)))
    return {"page": page, "state": _state(result, applied.version, language), "notes": notes}


def _report(result: Result, folder: Path, language: str | None, state: dict[str, object] | None = None) -> bytes:
    edition, audio = result.edition, AUDIO if (folder / AUDIO).exists() else None
    return to_report(edition.transcript, edition.summary, result.run, result.heard, audio, state, language)


def _state(result: Result, version: str, language: str | None) -> dict[str, object]:
    """What the forms are filled with."""
    summary, undo = result.edition.summary, last_change(result)
    return {
        "version": version,
        "undo": undo and translator(page_locale(language or (summary and summary.language)))(undo),
        "has_voices": not result.run.is_imported,
        "title": summary and summary.title,
        "series": summary and summary.series,
        "date": held_at(result.run, summary)[:10],
        "is_dated": bool(summary) and summary.date_from != "modification time",
        "people": [
            {
                "name": person.name,
                "label": person.speakers[0].label if person.speakers and person.named_by else person.name,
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
