"""Read what a request from our pages sends."""

from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import anyio.from_thread
from pydantic import BaseModel, ConfigDict
from starlette.requests import Request

from ...schemas.errors import NightscribeError
from ...schemas.message import Message
from ...stages.export.wording import Translate, page_locale, translator
from ...stages.store.reader import chosen_language

MOST_FORM_BYTES = 200_000


class Asked(BaseModel):
    model_config = ConfigDict(extra="forbid")


Form = TypeVar("Form", bound=Asked)


class RefusedError(NightscribeError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def form_of(request: Request, model: type[Form]) -> Form:
    """No other site's form can send this type, even from a browser that does not say where it comes from."""
    if request.headers.get("content-type", "").partition(";")[0] != "application/json":
        raise RefusedError(415, "Send application/json.")
    if length_of(request) > MOST_FORM_BYTES:
        raise RefusedError(413, Message("That is too long to save. Shorten it."))
    return model.model_validate_json(b"".join(chunks_of(request)))


def length_of(request: Request) -> int:
    """The server reads no more than this of a body."""
    if "transfer-encoding" in request.headers or "content-length" not in request.headers:
        raise RefusedError(411, "State the length in Content-Length.")
    return int(request.headers["content-length"])


def chunks_of(request: Request) -> Iterator[bytes]:
    stream = request.stream()

    async def following() -> bytes:
        return await anext(stream, b"")

    while chunk := anyio.from_thread.run(following):
        yield chunk


def language_of(request: Request, output: Path) -> str | None:
    """That of the page that asks, or the one that the user chose, or a browser's Chinese. None leaves it to the page.

    Many who read Chinese keep an English browser, so English counts only where it was chosen.
    """
    preferred = request.headers.get("accept-language", "").partition(",")[0].lower()
    is_traditional = any(part in preferred for part in ("tw", "hk", "mo", "hant"))
    chinese = ("zh-Hant" if is_traditional else "zh-Hans") if preferred.startswith("zh") else None
    return request.headers.get("page-language") or chosen_language(output) or chinese


def translator_for(request: Request, output: Path) -> Translate:
    return translator(page_locale(language_of(request, output)))
