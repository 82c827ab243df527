"""Which method answers which request, and how a failure becomes a plain sentence."""

from collections.abc import Awaitable, Callable
from urllib.parse import quote

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from ...schemas.errors import FieldError, NightscribeError, UnavailableError
from ...schemas.message import Message
from ...schemas.settings import Settings
from ...stages.meeting.apply import OutdatedError
from ...stages.review.upload import TooLargeError
from ...stages.store.results import INDEX, REPORT
from ...stages.system.cures import explain_any
from ...stages.text.printing import printable
from .index_routes import IndexRoutes
from .meeting_routes import MeetingRoutes
from .requests import RefusedError, translator_for

STATUSES = {OutdatedError: 409, TooLargeError: 413, UnavailableError: 503, NightscribeError: 400}


def pages_app(settings: Settings) -> Starlette:
    index, meeting = IndexRoutes(settings), MeetingRoutes(settings)
    # No result's name starts with a dot.
    routes = [
        ("GET", "/", index.index),
        ("GET", f"/{INDEX}", index.index),
        ("GET", "/.search", index.search),
        ("GET", "/.ask", index.ask),
        ("GET", "/.brief", index.brief),
        ("GET", "/.queue", index.queue),
        ("POST", "/.queue", index.start),
        ("DELETE", "/.queue", index.remove),
        ("POST", "/.action", index.tick),
        ("POST", "/.note", index.note),
        ("POST", "/.language", index.choose),
        ("PUT", "/.inbox", index.drop),
        ("GET", f"/{{folder:path}}/{REPORT}", meeting.report),
        ("POST", f"/{{folder:path}}/{REPORT}", meeting.change),
        ("DELETE", f"/{{folder:path}}/{REPORT}", meeting.forget),
        ("GET", "/{folder:path}/.preview", meeting.preview),
        ("GET", "/{folder:path}/.export", meeting.export),
        ("GET", "/{folder:path}/{name}", meeting.file),
        ("GET", "/{folder:path}/", lambda _: RedirectResponse(REPORT)),
    ]
    return Starlette(routes=[Route(path, _explaining(job, settings), methods=[verb]) for verb, path, job in routes])


def _explaining(job: Callable[[Request], Response], settings: Settings) -> Callable[[Request], Awaitable[Response]]:
    async def answer(request: Request) -> Response:
        try:
            return await run_in_threadpool(job, request)
        except (ClientDisconnect, ValidationError):
            failure = NightscribeError(Message("The request could not be read. Reload the page, and try again."))
        except Exception as error:
            failure = explain_any(error, settings.home)
        status = next(status for kind, status in STATUSES.items() if isinstance(failure, kind))
        return PlainTextResponse(
            translator_for(request, settings.output)(printable(failure)),
            failure.status if isinstance(failure, RefusedError) else status,
            {"Refused-Field": quote(printable(failure.field))} if isinstance(failure, FieldError) else {},
        )

    return answer
