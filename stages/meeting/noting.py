"""Add, list, change and forget the user's notes, whether or not they belong to a meeting."""

import re
import sqlite3
from dataclasses import dataclass
from datetime import datetime

from ...schemas.errors import UsageError
from ...schemas.message import Message
from ...schemas.settings import Settings
from ..archive.catalog import drop_from_caches, use_catalog
from ..store import notes as loose
from ..text.printing import Say
from .apply import apply
from .changes.notes import AddNotes, ChangeNote
from .find import Meeting, NoMeetingError, find

IN_A_MEETING = re.compile(r"n(?P<meeting>[0-9a-f]{8})-(?P<item>\d{1,9})")


@dataclass(frozen=True)
class Listed:
    id: str
    date: str
    """The day on which it was made, or that of its meeting."""
    meeting: str | None
    text: str


def list_notes(meeting: str | None, settings: Settings, say: Say) -> list[Listed]:
    """Oldest first."""
    meeting_id = None if meeting is None else find(settings.output, meeting).id

    def read(database: sqlite3.Connection) -> list[sqlite3.Row]:
        for [problem] in database.execute("SELECT problem FROM meetings WHERE problem NOT NULL AND is_note"):
            say(f"Not listed: {problem}")
        query = "SELECT * FROM notes JOIN meetings ON meeting = meetings.id ORDER BY position, item_id"
        return database.execute(query).fetchall()

    return [
        Listed(
            row["meeting_id"] if row["is_note"] else f"n{row['meeting_id'][:8]}-{row['item_id']}",
            (row["recorded_at"] or "")[:10],
            None if row["is_note"] else row["title"] or row["name"],
            row["text"],
        )
        for row in (use_catalog(settings.output, settings.home, say, read) if settings.output.exists() else [])
        if meeting_id in (None, row["meeting_id"])
    ]


def add_notes(
    text: str, meeting: str | None, file_name: str, now: datetime, settings: Settings, say: Say
) -> list[Listed]:
    """Returns the new ones. In a meeting, each line is a note."""
    if meeting is None:
        note_id = loose.add_note(text, now, settings)
        return [each for each in list_notes(None, settings, say) if each.id == note_id]
    found = find(settings.output, meeting)
    before = list_notes(str(found.folder), settings, say)
    for line in apply(found, AddNotes(text=text, file_name=file_name), settings, say).done:
        say(line)
    return [each for each in list_notes(str(found.folder), settings, say) if each not in before]


def change_note(note_id: str, text: str, settings: Settings, say: Say) -> list[Listed]:
    if place := _in_a_meeting(note_id, settings):
        apply(place[0], ChangeNote(item=place[1], text=text), settings, say)
    else:
        loose.change_note(note_id, text, settings)
    return [each for each in list_notes(None, settings, say) if each.id == note_id]


def forget_note(note_id: str, settings: Settings, say: Say) -> None:
    if place := _in_a_meeting(note_id, settings):
        apply(place[0], ChangeNote(item=place[1], text=None), settings, say)
    else:
        loose.remove_note(note_id, settings.output)
        drop_from_caches(note_id, settings.home)


def _in_a_meeting(note_id: str, settings: Settings) -> tuple[Meeting, int] | None:
    if not (parts := IN_A_MEETING.fullmatch(note_id)):
        return None
    try:
        return find(settings.output, parts["meeting"], exact=True), int(parts["item"])
    except NoMeetingError:
        raise UsageError(
            Message("There is no note {}. `nightscribe note` lists them with their ids.", repr(note_id))
        ) from None
