"""The official client against `nightscribe mcp`."""

import os

import anyio
from mcp import Client, StdioServerParameters
from results import result, timed
from scripts import TALK
from support import COMMAND, nightscribe

CALLS = {
    "search": {"query": "jetty"},
    "ask": {"question": "Who paints the jetty?"},
    "meetings": {"series": "harbour"},
    "minutes": {"meeting": "Harbour board 1"},
    "transcript": {"meeting": "Harbour board 1"},
    "actions": {"owner": "Marco"},
    "brief": {"series": "harbour"},
}


def test_every_tool_reads_with_its_source_in_bounded_pages_and_changes_nothing(output):
    result(output, timed(*TALK), "Harbour board 1.wav", "2026-03-02")
    long = [f"Sentence {number} " + "goes on and on " * (400 if number == 7 else 10) for number in range(300)]
    result(output, timed(*long), "Long talk.wav", "2026-03-03")
    nightscribe("ask", "Who paints the jetty?")
    before = {path: path.read_bytes() for path in output.rglob("*") if path.is_file()}

    async def talk():
        server = StdioServerParameters(
            command=COMMAND[0], args=[*COMMAND[1:], "mcp", "-o", str(output)], env=dict(os.environ)
        )
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
            assert {tool.name: tool.annotations.read_only_hint for tool in tools} == dict.fromkeys(CALLS, True)
            for name, arguments in CALLS.items():
                text = (await client.call_tool(name, arguments)).content[0].text
                assert all(part in text for part in ("Harbour board 1", "2026-03-02", "report.html", "0:")), name
            said, offset = "", 0
            while offset is not None:
                reply = await client.call_tool("transcript", {"meeting": "Long", "offset": offset, "limit": 10**6})
                assert len(reply.content[0].text) < 20_000
                said += "".join(each["text"] for each in reply.structured_content["items"])
                offset = reply.structured_content["next_offset"]
            assert said == "".join(map(str.strip, long))
            for meeting in ("nowhere", str(output.parent)):
                refused = await client.call_tool("minutes", {"meeting": meeting})
                assert refused.is_error and "no meeting" in refused.content[0].text

    anyio.run(talk)
    assert {path: path.read_bytes() for path in output.rglob("*") if path.is_file()} == before
