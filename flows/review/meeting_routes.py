"""A meeting's report, its files, and what its forms send. Each method answers one route, in a thread of its own."""

import os
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

from starlette.background import BackgroundTasks
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response

from ...schemas.message import Message
from ...schemas.settings import Settings
from ...stages.config.load import read_template
from ...stages.export.document import Document, for_clipboard
from ...stages.export.minutes import Minutes
from ...stages.export.sending import WRITERS, before_sending, document_to_send
from ...stages.meeting.apply import read_minutes
from ...stages.meeting.find import meeting_at
from ...stages.meeting.forget import forget
from ...stages.review.meeting import PageChange, change_meeting, live_report
from ...stages.store.paths import lies_in
from ...stages.store.results import AUDIO, SPOKEN, TRANSCRIPT
from ...stages.text.printing import printable
from .requests import Asked, RefusedError, form_of, language_of, translator_for


class Changing(Asked):
    version: str
    change: PageChange


class MeetingRoutes:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def report(self, request: Request) -> Response:
        language, afterwards = language_of(request, self._settings.output), BackgroundTasks()
        page = live_report(self._folder(request), self._settings, language, afterwards.add_task)
        return HTMLResponse(page, background=afterwards)

    def change(self, request: Request) -> Response:
        asked, folder, afterwards = form_of(request, Changing), self._folder(request), BackgroundTasks()
        language = language_of(request, self._settings.output)
        reply = change_meeting(folder, asked.version, asked.change, self._settings, language, afterwards.add_task)
        return JSONResponse(reply, background=afterwards)

    def forget(self, request: Request) -> Response:
        _, notes = translator_for(request, self._settings.output), []
        removed, left = forget(meeting_at(self._folder(request)), self._settings, notes.append)
        lists = {"removed": removed, "left": left}
        return JSONResponse({name: [_(printable(each)) for each in own] for name, own in lists.items()})

    def preview(self, request: Request) -> Response:
        """The very document that the files are written from."""
        _, minutes = translator_for(request, self._settings.output), read_minutes(self._folder(request))
        document, notes = self._document(request, minutes), list(map(_, before_sending(minutes)))
        return JSONResponse({**for_clipboard(document), "language": document.language, "notes": notes})

    def export(self, request: Request) -> Response:
        if (kind := request.query_params.get("format", "")) not in WRITERS:
            raise RefusedError(404, f"Choose one of the formats {', '.join(WRITERS)}.")
        minutes = read_minutes(self._folder(request))
        name = quote(printable(f"{minutes.summary.date} {minutes.title[:60]}.{kind}"), safe="")
        saving = {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
        content = WRITERS[kind](self._document(request, minutes))
        return Response(content, headers=saving, media_type="application/octet-stream")

    def file(self, request: Request) -> Response:
        """Whatever a file holds, it is sound or text here, and never a page that could use the secret."""
        path = self._folder(request) / request.path_params["name"]
        if path.name.startswith(".") or not _is_file(path) or not lies_in(path, self._settings.output):
            raise RefusedError(404, Message("This meeting has no such file."))
        return FileResponse(path, media_type="audio/mpeg" if path.name in (AUDIO, SPOKEN) else "text/plain")

    def _document(self, request: Request, minutes: Minutes) -> Document:
        template = read_template(self._settings.minutes_template)
        return document_to_send(minutes, template, "transcript" in request.query_params)

    def _folder(self, request: Request) -> Path:
        path = os.fsdecode(unquote_to_bytes(request.scope["raw_path"]))
        names = path.removeprefix(request.scope["root_path"]).split("/")[1:-1]
        output, is_plain = self._settings.output, all(name[:1] not in "." for name in names)
        folder = output.joinpath(*names)
        is_result = is_plain and _is_file(folder / TRANSCRIPT)
        if not (is_result and all(lies_in(path, output) for path in folder.glob("*.json"))):
            raise RefusedError(404, Message("There is no such meeting in the output folder."))
        return folder


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (Path raises for a name that is too long)
