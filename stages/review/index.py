"""The index with editing switched on: open actions, the queue, and what a search or a question finds."""

from datetime import date, datetime
from pathlib import Path

from ...schemas.settings import Settings
from ..archive.asking.ask import ask
from ..archive.catalog import meetings_of, use_catalog
from ..archive.following.actions import list_actions
from ..archive.following.brief_page import mention_in_words
from ..archive.search import Query, search
from ..export.pages.index import found_page, to_index
from ..inbox.status import overview
from ..inbox.timetable import zone
from ..store.companions import may_be_transcript
from .upload import MOST_RECORDING_BYTES


def live_index(settings: Settings, is_watched: bool) -> bytes:
    notes: list[str] = []
    meetings = use_catalog(settings.output, settings.home, notes.append, meetings_of)
    standing = overview(settings)
    editing = {
        "actions": [action for action in list_actions(settings, _today(settings), lambda _: None) if not action.done],
        "queue": [(Path(row.source).name, row) for row in standing.recordings if row.status != "complete"],
        "passed_over": [Path(path).name for path in standing.ignored if not may_be_transcript(path)],
        # The first upload makes the inbox.
        "problems": standing.problems if settings.inbox.exists() else [],
        "in_words": mention_in_words,
        "is_watched": is_watched,
        "state": {"most_bytes": MOST_RECORDING_BYTES},
    }
    return to_index(settings.output, meetings, editing)


def found_by_search(typed: str, language: str, settings: Settings) -> bytes:
    notes: list[str] = []
    hits, total = search(Query([typed]), settings.output, settings.home, notes.append)
    return found_page(settings.output, language, hits=hits, more=total - len(hits), reply=None, notes=notes)


def found_by_asking(typed: str, language: str, settings: Settings) -> bytes:
    notes: list[str] = []
    reply = ask(typed, settings, _today(settings), notes.append)
    return found_page(settings.output, language, hits=reply.sources, more=0, reply=reply, notes=notes)


def _today(settings: Settings) -> date:
    return datetime.now(zone(settings)).date()
