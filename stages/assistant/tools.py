"""What an assistant can read. It gets each method's docstring as the tool's description."""

import os
from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo

import orjson
from pydantic import Field

from ...schemas.settings import Settings
from ...schemas.summary import USER_NOTES
from ..archive.asking.ask import ask
from ..archive.catalog import meetings_of, use_catalog
from ..archive.following.actions import Action, list_actions
from ..archive.following.brief import make_brief
from ..archive.scope import Scope
from ..archive.search import Hit, Query, link_to, search
from ..export.minutes import Minutes
from ..meeting.apply import read_minutes
from ..meeting.find import NoMeetingError, find, scope_of
from ..replay.reading import read_edition
from ..store.paths import lies_in
from ..store.whereabouts import source_of
from ..text.printing import printable, short_clock

# Clients cut a reply at about 25,000 tokens, and a Chinese character is about one.
MOST_CHARACTERS, LONGEST_TEXT, MOST_ITEMS = 16_000, 2000, 200

Reply = dict[str, Any]
Name = Annotated[str, Field(max_length=500, description="A meeting's id, title or name, as other replies give it.")]
OneMeeting = Annotated[str | None, Field(max_length=500, description="Only this meeting: its id, title or name.")]
Series = Annotated[str | None, Field(max_length=500, description="Only this series of recurring meetings.")]
Day = Annotated[str | None, Field(max_length=40, description="A day, month or year, such as 2026-03.")]
Offset = Annotated[int, Field(ge=0, le=100_000, description="The next_offset of the reply before.")]
Limit = Annotated[int, Field(ge=1, description=f"The most items to return, up to {MOST_ITEMS}.")]


class Tools:
    def __init__(self, settings: Settings) -> None:
        # The assistant writes the answer itself.
        self._settings = settings.model_copy(update={"summarizer": "builtin"})

    def search(
        self,
        query: Annotated[str, Field(max_length=500, description="A passage must hold all these words.")],
        speaker: str | None = None,
        series: Series = None,
        meeting: OneMeeting = None,
        since: Day = None,
        until: Day = None,
        offset: Offset = 0,
        limit: Limit = 20,
    ) -> Reply:
        """Find exact words in speech, minutes, titles and the user's notes. The newest meeting comes first."""
        settings, notes = self._settings, []
        asked = Query(
            [query], speaker, scope_of(settings.output, series, meeting, since, until), offset + min(limit, MOST_ITEMS)
        )
        hits, total = search(asked, settings.output, settings.home, notes.append)
        return _page([_passage(hit) for hit in hits], offset, limit, total) | {"notes": notes[:5]}

    def ask(
        self, question: str, series: Series = None, meeting: OneMeeting = None, since: Day = None, until: Day = None
    ) -> Reply:
        """Find up to five passages that answer a question, by meaning. The latest word comes first.

        is_likely is false where no meeting seems to answer it. is_earlier marks what a later meeting spoke of again.
        """
        scope, notes = scope_of(self._settings.output, series, meeting, since, until), []
        reply = ask(question, self._settings, self._today(), notes.append, scope, fetching="never")
        sources = [
            _passage(each) | {"text": _cut("\n".join(each.turns)), "is_earlier": each.is_earlier or each.replaced}
            for each in reply.sources
        ]
        return {"is_likely": reply.is_likely, "sources": sources, "notes": notes[:5]}

    def meetings(
        self, series: Series = None, since: Day = None, until: Day = None, offset: Offset = 0, limit: Limit = 50
    ) -> Reply:
        """List the meetings, newest first, with their ids, series and speakers."""
        output = self._settings.output
        rows = Scope(series, None, since, until).of(use_catalog(output, self._settings.home, _unsaid, meetings_of))
        listed = [
            {
                "id": row["meeting_id"][:8],
                "meeting": row["title"] or row["name"],
                "series": row["series"],
                "date": (row["recorded_at"] or "")[:10],
                "length": short_clock(row["duration_ms"] or 0),
                "speakers": _cut(row["speakers"] or ""),
                "link": link_to(output / os.fsdecode(row["folder"]), None),
            }
            for row in reversed(rows)
        ]
        return _page(listed, offset, limit)

    def minutes(self, meeting: Name, offset: Offset = 0, limit: Limit = MOST_ITEMS) -> Reply:
        """Read a meeting's minutes. Lines under Possibly are unsure, and the user's notes were not said."""
        folder = self._folder_of(meeting)
        minutes = read_minutes(folder)
        lines = [
            {
                "section": "the user's notes" if shown.name == USER_NOTES else shown.title,
                "text": _cut(str(minutes.bare_entry(item))),
                "remarks": minutes.remarks(item),
                "time": minutes.place(item),
                "link": link_to(folder, next(iter(item.segment_ids), None)),
            }
            for shown in minutes.own_sections()
            for item in shown.in_reading_order
        ]
        return _about(folder, minutes) | _page(lines, offset, limit)

    def transcript(
        self,
        meeting: Name,
        from_seconds: Annotated[int, Field(ge=0, description="Start at this time in the meeting.")] = 0,
        offset: Offset = 0,
        limit: Limit = MOST_ITEMS,
    ) -> Reply:
        """Read what was said in a meeting, in order. A line's link is the meeting's link, then #s and its id."""
        folder = self._folder_of(meeting)
        edition = read_edition(folder)
        lines = [
            {"id": each.id, "time": short_clock(each.start_ms, each.has_estimated_time), "speaker": each.speaker}
            | {"text": each.text[start : start + LONGEST_TEXT]}
            | ({"may_be_misheard": True} if each.is_doubtful else {})
            for each in edition.transcript.spoken
            if each.end_ms >= 1000 * from_seconds
            for start in range(0, len(each.text), LONGEST_TEXT)
        ]
        gaps = [f"{short_clock(gap.start_ms)}-{short_clock(gap.end_ms)}" for gap in edition.transcript.gaps[:20]]
        minutes = edition.summary and Minutes(edition.summary, edition.transcript)
        return _about(folder, minutes) | {"not_transcribed": gaps} | _page(lines, offset, limit)

    def actions(
        self,
        owner: str | None = None,
        series: Series = None,
        meeting: OneMeeting = None,
        since: Day = None,
        until: Day = None,
        include_done: bool = False,
        offset: Offset = 0,
        limit: Limit = 50,
    ) -> Reply:
        """List what was promised, overdue first. later holds reports on it that the user has not confirmed."""
        scope = scope_of(self._settings.output, series, meeting, since, until)
        found = list_actions(self._settings, self._today(), _unsaid, owner, scope)
        return _page([_action(each) for each in found if include_done or not each.done], offset, limit)

    def brief(
        self, series: Annotated[str, Field(max_length=500)], offset: Offset = 0, limit: Limit = MOST_ITEMS
    ) -> Reply:
        """What to know before a series' next meeting: its last decisions, changes, open actions and questions."""
        brief = make_brief(series, self._settings, self._today(), _unsaid)
        parts = {
            "decided last": [vars(each) for each in brief.decisions],
            "changed": [vars(each.now) | {"before": vars(each.before)} for each in brief.changed],
            "open questions": [vars(each) for each in brief.questions],
            "open actions": list(map(_action, brief.actions)),
            "discussed last time": [vars(each) for each in brief.topics],
            "the user's notes": [vars(each) for each in brief.notes],
        }
        lines = [{"section": name} | each for name, own in parts.items() for each in own]
        return {"series": brief.series, "last_meeting": brief.last_meeting, "date": brief.last_date} | _page(
            lines, offset, limit
        )

    def _folder_of(self, meeting: str) -> Path:
        """A command also takes the path of a result elsewhere, but an assistant was given only this archive."""
        folder = find(self._settings.output, meeting).folder
        if not lies_in(folder, self._settings.output):
            raise NoMeetingError(f"There is no meeting {meeting!r} in the archive.")
        return folder

    def _today(self) -> date:
        return datetime.now(ZoneInfo(self._settings.timezone) if self._settings.timezone else None).date()


def _page(items: Sequence[Reply], offset: int, limit: int, total: int | None = None) -> Reply:
    """As many items as fit, and at least one."""
    taken, size = [], 0
    for item in items[offset : offset + min(limit, MOST_ITEMS)]:
        size += len(orjson.dumps(item, option=orjson.OPT_INDENT_2).decode())
        if taken and size > MOST_CHARACTERS:
            break
        taken.append(item)
    total, end = len(items) if total is None else total, offset + len(taken)
    return {"items": taken, "total": total, "next_offset": end if end < total else None}


def _about(folder: Path, minutes: Minutes | None) -> Reply:
    source = source_of(folder)
    day = (minutes and minutes.summary.date) or (source and source.recorded_at[:10])
    title = (minutes and minutes.summary.title) or printable(folder.name)
    return {"meeting": title, "date": day and str(day), "link": link_to(folder, None)}


def _passage(hit: Hit) -> Reply:
    return {
        "meeting": None if hit.is_loose_note else hit.meeting,
        "title": hit.title,
        "date": (hit.recorded_at or "")[:10],
        "time": None if hit.segment_id is None else short_clock(hit.start_ms, hit.is_time_estimated),
        "kind": hit.kind,
        "speaker": hit.speaker,
        "text": _cut(hit.text),
        "link": hit.link,
    }


def _action(action: Action) -> Reply:
    later = [
        {"state": each.state, "text": _cut(each.text), "date": (each.recorded_at or "")[:10], "link": each.link}
        for each in action.later[-3:]
    ]
    return {name: getattr(action, name) for name in ("id", "owner", "due", "due_date", "overdue", "done", "link")} | {
        "text": _cut(action.text),
        "meeting": action.title or action.meeting,
        "date": (action.recorded_at or "")[:10],
        "time": short_clock(action.start_ms, action.is_time_estimated),
        "later": later,
    }


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}…"


def _unsaid(_: str) -> None:
    """Standard output belongs to the protocol."""
