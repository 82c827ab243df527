"""The index, and what its forms send. Each method answers one route, in a thread of its own."""

import os
from datetime import datetime
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from pydantic import Field
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from ...schemas.errors import UsageError
from ...schemas.message import Message
from ...schemas.settings import Settings
from ...stages.archive.catalog import rewrite_index
from ...stages.export.pages.index import queue_page
from ...stages.inbox.scan import scan
from ...stages.inbox.status import Row
from ...stages.inbox.timetable import zone
from ...stages.meeting.find import meetings_in
from ...stages.meeting.forget import forget
from ...stages.meeting.noting import add_notes, change_note, forget_note
from ...stages.meeting.ticking import tick
from ...stages.review.index import found_by_asking, found_by_search, live_brief, live_index
from ...stages.review.queue import Queue, queue_of
from ...stages.review.upload import import_dropped, receive
from ...stages.store.companions import may_be_transcript
from ...stages.store.dropped import dropped_files
from ...stages.store.ledger import Ledger
from ...stages.store.paths import is_same
from ...stages.store.reader import choose_language
from ...stages.store.results import REPORT
from ...stages.text.printing import printable
from ..server.host import running_service
from .requests import Asked, chunks_of, form_of, language_of, length_of, translator_for
from .starting import Starter

NOT_LISTED = Message("That recording is no longer in the list. Reload the page.")


class Ticking(Asked):
    ids: list[str]
    done: bool


class Noting(Asked):
    id: str | None = None
    """None adds a note."""
    text: str | None = None
    """None forgets it."""


class Choosing(Asked):
    language: Literal["en", "zh-Hans", "zh-Hant"]


class Dropping(Asked):
    name: str
    modified_ms: int | None = Field(default=None, ge=0, lt=10**13)


class Picking(Asked):
    key: str


class IndexRoutes:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._starter = settings, Starter(settings)
        self._has_resumed = False

    def index(self, request: Request) -> Response:
        self._resume()
        return HTMLResponse(live_index(self._settings, self._queue(), self._is_watched(), self._language(request)))

    def queue(self, request: Request) -> Response:
        return HTMLResponse(queue_page(self._language(request), self._queue(), self._is_watched()))

    def brief(self, request: Request) -> Response:
        asked = request.query_params
        return HTMLResponse(live_brief(asked.get("series", ""), asked.get("language"), self._settings))

    def search(self, request: Request) -> Response:
        return HTMLResponse(found_by_search(request.query_params.get("q", ""), self._language(request), self._settings))

    def ask(self, request: Request) -> Response:
        return HTMLResponse(found_by_asking(request.query_params.get("q", ""), self._language(request), self._settings))

    def tick(self, request: Request) -> Response:
        asked, notes = form_of(request, Ticking), []
        for action_id in asked.ids:
            tick(action_id, asked.done, self._settings, notes.append)
        return self._told(request, notes)

    def note(self, request: Request) -> Response:
        asked, settings, notes = form_of(request, Noting), self._settings, []
        if asked.id is None:
            add_notes(asked.text or "", None, "", datetime.now(zone(settings)), settings, notes.append)
        elif asked.text is None:
            forget_note(asked.id, settings, notes.append)
        else:
            change_note(asked.id, asked.text, settings, notes.append)
        return self._told(request, notes)

    def choose(self, request: Request) -> Response:
        notes = []
        choose_language(form_of(request, Choosing).language, self._settings.output)
        rewrite_index(self._settings.output, self._settings.home, notes.append)
        return self._told(request, notes)

    def drop(self, request: Request) -> Response:
        asked, notes = Dropping.model_validate(dict(request.query_params)), []
        got = receive(asked.name, length_of(request), asked.modified_ms, chunks_of(request), self._settings)
        if got.path is None:
            return self._told(
                request, [Message("{}: this recording already has its meeting.", asked.name)], got.meeting
            )
        if may_be_transcript(got.path):
            outcome = import_dropped(got.path, self._settings, notes.append)
            return self._told(request, [*notes, Message("{}: {}", asked.name, outcome.message)], outcome.folder)
        if got.is_known or not self._is_watched():
            self._starter.start(got.path)
        return self._told(request, [Message("{}: it is in the inbox.", got.path.name)])

    def start(self, request: Request) -> Response:
        row = self._picked(request)
        if entry := row.id and Ledger(self._settings.output).get(row.id):
            self._starter.retry(entry)
        else:
            for path in (path for path in scan(self._settings).recordings if printable(path) == row.source):
                self._starter.start(Path(path))
        return self._told(request, [])

    def remove(self, request: Request) -> Response:
        """Forgets a recording that has no result."""
        row, notes = self._picked(request), []
        meetings = [each for each in meetings_in(self._settings.output) if each.id == row.id and not row.folder]
        if not meetings:
            raise UsageError(NOT_LISTED)
        forget(meetings[0], self._settings, notes.append)
        self._starter.failures.pop(row.source, None)
        if meetings[0].source.exists():
            notes.append(Message("Your file {} stays where it is, and is not taken again.", row.source))
        return self._told(request, notes)

    def _resume(self) -> None:
        """Once, goes on with the dropped files that an earlier `open` left unfinished."""
        if not (self._has_resumed or self._is_watched()):
            self._has_resumed = True
            waiting = {each.row.source for each in self._queue().recordings if each.row.status == "waiting"}
            for path in (path for path in dropped_files(self._settings.output) if printable(path) in waiting):
                self._starter.start(path)

    def _queue(self) -> Queue:
        return queue_of(self._settings, set(self._starter.started), dict(self._starter.failures))

    def _picked(self, request: Request) -> Row:
        key = form_of(request, Picking).key
        if row := next((each.row for each in self._queue().recordings if each.key == key), None):
            return row
        raise UsageError(NOT_LISTED)

    def _is_watched(self) -> bool:
        """A service with another output folder would deliver elsewhere."""
        service = running_service(self._settings.home)
        return bool(service and is_same(service.settings.output, self._settings.output))

    def _language(self, request: Request) -> str | None:
        return language_of(request, self._settings.output)

    def _told(self, request: Request, notes: list[str], meeting: Path | None = None) -> Response:
        _ = translator_for(request, self._settings.output)
        link = meeting and f"./{quote(os.fsencode(meeting.relative_to(self._settings.output)))}/{REPORT}"
        return JSONResponse({"notes": [_(printable(note)) for note in notes], "link": link})
