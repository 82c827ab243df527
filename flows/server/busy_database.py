"""Repeat an API request that found the database busy.

SQLite refuses a transaction at once if another wrote between its read and its write. Prefect rolls it back and answers
503, leaving the repeat to the caller, who may be a person clicking Run.
"""

import asyncio
import random
from http import HTTPStatus

from starlette.types import ASGIApp, Message, Receive, Scope, Send

# The longest pause before each repeat. A write takes hundredths of a second; after these, the 503 is an outage.
PAUSE_SECONDS = (0.05, 0.1, 0.2, 0.4, 0.4, 0.8, 0.8, 1.6, 1.6)


def repeating_when_busy(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await app(scope, receive, send)
        received: list[Message] = []
        for pause in PAUSE_SECONDS:
            if await _answered(app, dict(scope), _replaying(received, receive), send):
                return None
            # At random, so that two requests that met don't meet again.
            await asyncio.sleep(random.uniform(0, pause))
        return await app(scope, _replaying(received, receive), send)

    return serve


def _replaying(received: list[Message], receive: Receive) -> Receive:
    """Keeps only what the app asks for, so a request without the secret is never read into memory."""
    earlier = iter(received.copy())

    async def replay() -> Message:
        if (message := next(earlier, None)) is None:
            received.append(message := await receive())
        return message

    return replay


async def _answered(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> bool:
    is_busy = False

    async def send_unless_busy(message: Message) -> None:
        nonlocal is_busy
        is_busy = is_busy or message.get("status") == HTTPStatus.SERVICE_UNAVAILABLE
        if not is_busy:
            await send(message)

    try:
        await app(scope, receive, send_unless_busy)
    except Exception:
        # The app raises the database's error again after it has answered.
        if not is_busy:
            raise
    return not is_busy
