"""The output folder's pages under their own names, and what their forms send."""

import os
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

import anyio.from_thread
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.applications import Starlette
from starlette.background import BackgroundTasks
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from ...schemas.errors import NightscribeError, UnavailableError
from ...schemas.settings import Settings
from ...stages.config.load import read_template
from ...stages.export.sending import WRITERS, file_to_send
from ...stages.meeting.apply import OutdatedError, read_minutes
from ...stages.meeting.find import meeting_at
from ...stages.meeting.forget import forget
from ...stages.meeting.ticking import tick
from ...stages.review.index import found_by_asking, found_by_search, live_index
from ...stages.review.meeting import PageChange, change_meeting, live_report
from ...stages.review.upload import TooLargeError, import_dropped, receive
from ...stages.store.companions import may_be_transcript
from ...stages.store.paths import lies_in
from ...stages.store.results import AUDIO, INDEX, REPORT, SPOKEN, TRANSCRIPT
from ...stages.system.cures import explain_any
from ...stages.text.printing import printable
from ..server.host import running_service

MOST_FORM_BYTES = 200_000
STATUSES = {OutdatedError: 409, TooLargeError: 413, UnavailableError: 503, NightscribeError: 400}


class Asked(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Changing(Asked):
    version: str
    change: PageChange


class Ticking(Asked):
    id: str
    done: bool


class Dropping(Asked):
    name: str
    modified_ms: int | None = Field(default=None, ge=0, lt=10**13)


class Pages:
    """Each method answers one route, in a thread of its own."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def app(self) -> Starlette:
        # No result's name starts with a dot.
        routes = [
            ("GET", "/", self.index),
            ("GET", f"/{INDEX}", self.index),
            ("GET", "/.search", self.search),
            ("GET", "/.ask", self.ask),
            ("POST", "/.action", self.tick),
            ("PUT", "/.inbox", self.drop),
            ("GET", f"/{{folder:path}}/{REPORT}", self.report),
            ("POST", f"/{{folder:path}}/{REPORT}", self.change),
            ("DELETE", f"/{{folder:path}}/{REPORT}", self.forget),
            ("GET", "/{folder:path}/.export", self.export),
            ("GET", "/{folder:path}/{name}", self.file),
            ("GET", "/{folder:path}/", lambda _: RedirectResponse(REPORT)),
        ]
        return Starlette(routes=[Route(path, self._explaining(job), methods=[verb]) for verb, path, job in routes])

    def index(self, _: Request) -> Response:
        return HTMLResponse(live_index(self._settings, bool(running_service(self._settings.home))))

    def search(self, request: Request) -> Response:
        asked = request.query_params
        return HTMLResponse(found_by_search(asked.get("q", ""), asked.get("language", ""), self._settings))

    def ask(self, request: Request) -> Response:
        asked = request.query_params
        return HTMLResponse(found_by_asking(asked.get("q", ""), asked.get("language", ""), self._settings))

    def tick(self, request: Request) -> Response:
        asked, notes = Ticking.model_validate_json(_form(request)), []
        tick(asked.id, asked.done, self._settings, notes.append)
        return _told(notes)

    def drop(self, request: Request) -> Response:
        asked, notes = Dropping.model_validate(dict(request.query_params)), []
        path = receive(asked.name, _length(request), asked.modified_ms, _chunks(request), self._settings)
        if may_be_transcript(path):
            import_dropped(path, self._settings, notes.append)
        return _told(notes)

    def report(self, request: Request) -> Response:
        return HTMLResponse(live_report(self._folder(request), self._settings))

    def change(self, request: Request) -> Response:
        asked, folder = Changing.model_validate_json(_form(request)), self._folder(request)
        afterwards = BackgroundTasks()
        reply = change_meeting(folder, asked.version, asked.change, self._settings, afterwards.add_task)
        return JSONResponse(reply, background=afterwards)

    def forget(self, request: Request) -> Response:
        removed, left = forget(meeting_at(self._folder(request)), self._settings, _ignore)
        return JSONResponse({"removed": list(map(printable, removed)), "left": list(map(printable, left))})

    def export(self, request: Request) -> Response:
        if (kind := request.query_params.get("format", "")) not in WRITERS:
            raise HTTPException(404, f"Choose one of the formats {', '.join(WRITERS)}.")
        minutes = read_minutes(self._folder(request))
        template = read_template(self._settings.minutes_template)
        content = file_to_send(minutes, kind, template, "transcript" in request.query_params)
        name = quote(printable(f"{minutes.summary.date} {minutes.title[:60]}.{kind}"), safe="")
        saving = {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
        return Response(content, headers=saving, media_type="application/octet-stream")

    def file(self, request: Request) -> Response:
        """Whatever a file holds, it is sound or text here, and never a page that could use the secret."""
        path = self._folder(request) / request.path_params["name"]
        if path.name.startswith(".") or not _is_file(path) or not lies_in(path, self._settings.output):
            raise HTTPException(404, "This meeting has no such file.")
        return FileResponse(path, media_type="audio/mpeg" if path.name in (AUDIO, SPOKEN) else "text/plain")

    def _folder(self, request: Request) -> Path:
        path = os.fsdecode(unquote_to_bytes(request.scope["raw_path"]))
        names = path.removeprefix(request.scope["root_path"]).split("/")[1:-1]
        output, is_plain = self._settings.output, all(name[:1] not in "." for name in names)
        folder = output.joinpath(*names)
        is_result = is_plain and _is_file(folder / TRANSCRIPT)
        if not (is_result and all(lies_in(path, output) for path in folder.glob("*.json"))):
            raise HTTPException(404, "There is no such meeting in the output folder.")
        return folder

    def _explaining(self, job: Callable[[Request], Response]) -> Callable[[Request], Awaitable[Response]]:
        async def answer(request: Request) -> Response:
            try:
                return await run_in_threadpool(job, request)
            except HTTPException:
                raise
            except ClientDisconnect:
                return PlainTextResponse("The request broke off.", 400)
            except ValidationError as error:
                problem = error.errors()[0]
                return PlainTextResponse(printable(f"{[*('form', *problem['loc'])][-1]}: {problem['msg']}."), 400)
            except Exception as error:
                failure = explain_any(error, self._settings.home)
                status = next(status for kind, status in STATUSES.items() if isinstance(failure, kind))
                return PlainTextResponse(printable(failure), status)

        return answer


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (Path raises for a name that is too long)


def _length(request: Request) -> int:
    """The server reads no more than this of a body."""
    if "transfer-encoding" in request.headers or "content-length" not in request.headers:
        raise HTTPException(411, "State the length in Content-Length.")
    return int(request.headers["content-length"])


def _chunks(request: Request) -> Iterator[bytes]:
    stream = request.stream()

    async def following() -> bytes:
        return await anext(stream, b"")

    while chunk := anyio.from_thread.run(following):
        yield chunk


def _form(request: Request) -> bytes:
    """No other site's form can send this type, even from a browser that does not say where it comes from."""
    if request.headers.get("content-type", "").partition(";")[0] != "application/json":
        raise HTTPException(415, "Send application/json.")
    if _length(request) > MOST_FORM_BYTES:
        raise HTTPException(413, f"A change may have {MOST_FORM_BYTES // 1000} kB.")
    return b"".join(_chunks(request))


def _told(notes: list[str]) -> Response:
    return JSONResponse({"notes": list(map(printable, notes))})


def _ignore(_: str) -> None:
    """Drops a remark that the next page shows anyway."""
