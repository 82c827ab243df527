"""The repeat of busy requests, around an app that injects the faults. test_service.py has the real server."""

import asyncio

import httpx
import pytest

from nightscribe.flows.server import busy_database


def post(busy_times, bodies, status=200):
    async def app(_, receive, send):
        body, more = b"", True
        while more:
            message = await receive()
            body, more = body + message["body"], message["more_body"]
        bodies.append(body)
        answer = 503 if len(bodies) <= busy_times else status
        await send({"type": "http.response.start", "status": answer, "headers": []})
        await send({"type": "http.response.body", "body": b"try %d" % len(bodies)})
        if answer != 200:
            raise OSError(answer)

    async def pieces():
        yield b"one "
        yield b"two"

    async def request():
        transport = httpx.ASGITransport(busy_database.repeating_when_busy(app), raise_app_exceptions=status != 200)
        async with httpx.AsyncClient(transport=transport, base_url="http://app") as client:
            return await client.post("/", content=pieces())

    return asyncio.run(request())


def test_each_repeat_gets_the_whole_request_and_the_caller_only_the_last_answer():
    bodies = []
    reply = post(2, bodies)
    assert (reply.status_code, reply.text, bodies) == (200, "try 3", [b"one two"] * 3)


def test_a_lasting_outage_reaches_the_caller(monkeypatch):
    monkeypatch.setattr(busy_database, "PAUSE_SECONDS", (0, 0))
    reply = post(99, [])
    assert (reply.status_code, reply.text) == (503, "try 3")


def test_another_error_is_neither_repeated_nor_hidden():
    bodies = []
    with pytest.raises(OSError, match="500"):
        post(0, bodies, status=500)
    assert len(bodies) == 1
