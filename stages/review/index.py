"""The index with editing switched on, a series' brief, and what a search or a question finds."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime

from ...schemas.settings import Settings
from ..archive.asking.ask import ask
from ..archive.catalog import meetings_of, use_catalog
from ..archive.following.actions import Action, list_actions
from ..archive.following.brief import make_brief
from ..archive.following.brief_page import mention_in_words, to_document
from ..archive.search import Query, search
from ..export.pages.index import brief_page, found_page, to_index
from ..inbox.timetable import zone
from ..meeting.noting import list_notes
from ..store.reader import index_language
from .queue import Queue
from .upload import MOST_RECORDING_BYTES

MOST_DONE_SHOWN = 30


def live_index(settings: Settings, queue: Queue, is_watched: bool, language: str | None) -> bytes:
    meetings = use_catalog(settings.output, settings.home, _ignore, meetings_of)
    actions = list_actions(settings, _today(settings), _ignore)
    done = sorted((each for each in actions if each.done), key=lambda each: each.recorded_at or "", reverse=True)
    editing = {
        "by_owner": _by_owner([each for each in actions if not each.done]),
        "done": done[:MOST_DONE_SHOWN],
        "series": _series(meetings),
        "notes": list_notes(None, settings, _ignore)[::-1],
        "queue": queue,
        "in_words": mention_in_words,
        "is_watched": is_watched,
        "state": {"most_bytes": MOST_RECORDING_BYTES},
    }
    language = language or index_language(settings.output, (row["language"] for row in meetings))
    return to_index(settings.output, meetings, language or settings.language, editing)


def live_brief(series: str, language: str | None, settings: Settings) -> bytes:
    brief = make_brief(series, settings, _today(settings), _ignore)
    return brief_page(settings.output, to_document(brief, language, has_ids=False))


def found_by_search(typed: str, language: str | None, settings: Settings) -> bytes:
    notes: list[str] = []
    hits, total = search(Query([typed]), settings.output, settings.home, notes.append)
    return found_page(settings.output, language, hits=hits, more=total - len(hits), reply=None, notes=notes)


def found_by_asking(typed: str, language: str | None, settings: Settings) -> bytes:
    notes: list[str] = []
    reply = ask(typed, settings, _today(settings), notes.append)
    return found_page(settings.output, language, hits=reply.sources, more=0, reply=reply, notes=notes)


def _by_owner(actions: Sequence[Action]) -> dict[str | None, list[Action]]:
    """Those who have something overdue come first, as their actions do."""
    groups = defaultdict(list)
    for action in actions:
        groups[action.owner].append(action)
    return groups


def _series(meetings: Sequence[sqlite3.Row]) -> list[list[sqlite3.Row]]:
    """The meetings of each series that has several. The one that met last comes first."""
    groups = defaultdict(list)
    for meeting in reversed(meetings):
        groups[meeting["series_key"]].append(meeting)
    return [own for key, own in groups.items() if key and len(own) > 1]


def _today(settings: Settings) -> date:
    return datetime.now(zone(settings)).date()


def _ignore(_: str) -> None:
    """Drops a remark that the page shows anyway."""
