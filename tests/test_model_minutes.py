"""Minutes by a model whose server misbehaves. test_real_servers.py has the real ones."""

import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripts import ENGLISH, SIMPLIFIED, TRADITIONAL, FakeServer, cited, long_meeting, meeting, numbered_lines, quoting
from support import deliver, nightscribe, read

from nightscribe.schemas.errors import UsageError
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.export.minutes import Minutes
from nightscribe.stages.llm.asking import TRIES, pack
from nightscribe.stages.llm.chat import most_tokens
from nightscribe.stages.summarize.summarize import summarize

KEY = "sk-very-secret-1234"


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr("nightscribe.stages.llm.asking.PAUSE_SECONDS", 0)


@pytest.fixture
def server():
    with FakeServer() as fake:
        yield fake


def minutes(server, transcript=None, summarizer="ollama", **more):
    settings = load_settings(summarizer=summarizer, summarizer_model="m", summarizer_url=server.url, **more)
    return summarize(transcript or meeting(*ENGLISH), settings)


def parts(server):
    return [body for body in server.chats if "five lists" in body["messages"][0]["content"]]


@pytest.mark.parametrize("backend", ["ollama", "openai"])
def test_each_line_of_a_long_meeting_is_sent_once_within_the_window(server, backend):
    summary = minutes(server, transcript := long_meeting(900), backend, summarizer_window=1500)
    assert [text for body in parts(server) for _, text in numbered_lines(body)] == [s.text for s in transcript.segments]
    for body in server.chats:
        reply_tokens = body.get("max_tokens") or body["options"]["num_predict"]
        assert sum(most_tokens(message["content"]) for message in body["messages"]) + reply_tokens <= 1500
    assert len(server.chats) - len(parts(server)) > 2, "the parts are combined in several levels"
    assert (summary.backend, summary.unverified, len(summary.topics)) == (backend, [], len(parts(server)))
    assert [item.segment_ids[0] for item in summary.overview] == [10, 909]


def test_ollama_is_told_not_to_cut_even_behind_its_openai_address(server):
    server.routes |= {"/api/version": {"version": "1"}, "/api/tags": {"models": []}}
    minutes(server, summarizer="openai")
    assert [server.chats[0][flag] for flag in ("truncate", "shift", "think", "stream")] == [False] * 4
    assert (server.chats[0]["options"]["num_ctx"], server.chats[0]["options"]["temperature"]) == (4096, 0)


@pytest.mark.parametrize(
    "overflow",
    [
        (400, {"error": "the input length exceeds the context length"}),
        (200, {"message": {"content": '{"overview": ['}, "done_reason": "length"}),
        (200, {"message": {"content": '{"overview": []}'}, "prompt_eval_count": 300}),
    ],
)
def test_a_group_that_overflows_is_split_and_no_line_is_lost(server, overflow):
    answered = []

    def reply(body):
        if len(numbered_lines(body)) > 30:
            return overflow
        answered.extend(text for _, text in numbered_lines(body) if body in parts(server))
        return quoting(body)

    server.reply = reply
    assert minutes(server, transcript := long_meeting(100)).fallback_reason is None
    assert answered == [segment.text for segment in transcript.segments]


@pytest.mark.parametrize(
    ("reply", "reason", "most_requests"),
    [
        (lambda _: (500, {"error": "out of memory"}), "out of memory", TRIES),
        (lambda _: (401, {"error": f"wrong key {KEY}"}), "summarizer_key", 1),
        (lambda _: (307, {}), "307", 1),
        (lambda _: (200, {"hello": 1}), "does not answer as ollama", TRIES),
        (lambda _: (400, {"error": "exceeds the context length"}), "summarizer_window", 6),
        (lambda _: "Sure! Here are your minutes.", "not the JSON", TRIES),
        (lambda _: {"decisions": "many"}, "not the JSON", TRIES),
        (lambda _: '<think>{"topics": [{"lines": [1], "text": "website"}]}', "not the JSON", TRIES),
        (lambda _: {"topics": [{"lines": [1], "text": "新网站和会议预算"}]}, "another language", TRIES),
        (lambda _: {"topics": [{"lines": [1], "text": f"Bananas {KEY}"}]}, "passed the check", 1),
        (lambda _: time.sleep(1) or "", "no reply in 0.5 s", TRIES),
    ],
)
def test_a_failing_server_gets_few_tries_and_the_built_in_minutes_say_why(server, reply, reason, most_requests):
    server.reply = reply
    summary = minutes(server, summarizer_key=KEY, summarizer_seconds=0.5)
    assert (summary.backend, len(summary.decisions)) == ("builtin", 2)
    assert reason in summary.fallback_reason and 1 <= len(server.chats) <= most_requests
    assert "because the model failed" in Minutes(summary, meeting(*ENGLISH)).to_markdown("a")
    assert KEY not in summary.model_dump_json() and server.keys == {f"Bearer {KEY}"}


def test_finished_groups_are_not_asked_for_again(server):
    server.reply = lambda body: quoting(body) if len(server.chats) <= 2 else (500, {})
    assert minutes(server, long_meeting(400)).fallback_reason
    done, server.chats, server.reply = server.chats[:2], [], quoting
    assert minutes(server, long_meeting(400)).backend == "ollama"
    assert not any(body in done for body in server.chats)


@pytest.mark.parametrize(
    "wrapping",
    ["<think>{draft}</think>{reply}", "Hm. {draft}</think>```json\n{reply}\n```", "First {draft}, so: {reply}"],
)
def test_reasoning_never_reaches_the_minutes(server, wrapping):
    draft = json.dumps({"topics": [{"lines": [2], "text": "Musing about the website and budget"}]})
    server.reply = lambda body: wrapping.format(draft=draft, reply=json.dumps(quoting(body)))
    summary = minutes(server)
    assert (summary.backend, "Musing" in summary.model_dump_json()) == ("ollama", False)


def test_what_fails_the_check_is_shown_apart_as_text(server):
    def reply(body):
        invented = [
            {"lines": [5], "text": "Launch the website on the first of June."},
            {"lines": [], "text": "<img src=x> wins"},
        ]
        return quoting(body) | {"decisions": invented}

    server.reply = reply
    summary = minutes(server)
    assert (summary.decisions, [item.fault for item in summary.unverified]) == ([], ["date", "citation"])
    apart = Minutes(summary, meeting(*ENGLISH)).to_markdown("a").split("## Unverified")[1]
    assert "this date was not said there: June" in apart and "\\<img" in apart


def test_more_decisions_than_one_reply_holds_are_all_kept(server):
    things = ["printer", "kitchen", "garden", "ladder", "carpet", "window", "bicycle", "piano"]
    server.reply = lambda body: {name: items[:6] for name, items in quoting(body).items()}
    transcript = meeting(
        *(text for thing in things for text in (f"The {thing} is old.", f"We decided to sell the {thing}."))
    )
    assert len(minutes(server, transcript).decisions) == 8


def test_the_model_may_find_a_reversal_but_not_between_unrelated_decisions(server):
    changes = {"changes": [{"earlier": 2, "later": 3}, {"earlier": 1, "later": 3}, {"earlier": 3, "later": 9}]}
    server.reply = lambda body: changes if "changes" in body["format"]["properties"] else quoting(body)
    texts = [
        "We decided to hold the party on the roof.",
        "We decided to buy a printer.",
        "We agreed the party moves indoors to the canteen.",
    ]
    assert [(item.segment_ids, cited(item.replaces)) for item in minutes(server, meeting(*texts)).decisions] == [
        ([11], []),
        ([12], [[10]]),
    ]


def test_a_reply_in_the_other_script_is_converted(server):
    server.reply = lambda _: {"decisions": [{"lines": [8], "text": "年会在图书馆的礼堂举办。"}]}
    summary = minutes(server, meeting(*TRADITIONAL, language="zh"))
    assert [item.text for item in summary.decisions] == ["年會在圖書館的禮堂舉辦。"]
    assert cited(summary.topics) and "quoted" in summary.notes[0]


@pytest.mark.parametrize(("day", "is_taken"), [("March 15", True), ("March 16", False), ("April 15", False)])
def test_minutes_are_checked_then_translated_and_a_wrong_translation_is_not_taken(server, day, is_taken):
    def reply(body):
        if "translations" not in body["format"]["properties"]:
            return {"decisions": [{"lines": [3], "text": "三月十五号上线新版应用。"}]}
        return {
            "translations": [{"line": int(n), "text": f"Launch the new app on {day}."} for n, _ in numbered_lines(body)]
        }

    server.reply = reply
    [decision] = minutes(server, meeting(*SIMPLIFIED, language="zh"), minutes_language="en").decisions
    assert (day in decision.text, decision.original is not None, decision.segment_ids) == (is_taken, is_taken, [12])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"summarizer_url": "http://office-pc.invalid:11434"}, "summarizer_remote"),
        ({"summarizer_url": "http://127.0.0.1.invalid"}, "summarizer_remote"),
        ({"summarizer_model": "big:120b-cloud"}, "summarizer_remote"),
        ({"summarizer_url": f"http://me:{KEY}@127.0.0.1/v1"}, "summarizer_key"),
        ({"summarizer_model": ""}, "needs summarizer_model"),
    ],
)
def test_leaving_the_machine_needs_a_setting(settings, message):
    with pytest.raises(UsageError, match=message) as error:
        load_settings(**{"summarizer": "ollama", "summarizer_model": "m"} | settings)
    assert KEY not in str(error.value)


def test_a_model_that_forwards_to_a_cloud_is_sent_nothing(server):
    server.routes["/api/show"] = {"remote_host": "https://cloud.invalid"}
    assert ("summarizer_remote" in minutes(server).fallback_reason, server.chats) == (True, [])
    assert minutes(server, summarizer_remote=True).backend == "ollama"


def test_retry_redoes_the_minutes_alone(server, tiny, clip, output, monkeypatch):
    for name, value in {"": "ollama", "_MODEL": "m", "_URL": server.url, "_KEY": KEY}.items():
        monkeypatch.setenv(f"NIGHTSCRIBE_SUMMARIZER{name}", value)
    server.reply = lambda _: (503, {"error": f"busy, {KEY}"})
    outcome = deliver(clip, language="en")
    assert (outcome.status, "busy" in outcome.message) == ("complete", True)
    assert "busy" in read(outcome.folder, "run")["summary"]["fallback_reason"]
    assert not any(KEY.encode() in path.read_bytes() for path in output.parent.rglob("*") if path.is_file())
    before, server.reply = (outcome.folder / "transcript.json").stat().st_mtime_ns, quoting
    assert "written again" in nightscribe("retry").stdout
    assert read(outcome.folder, "run")["summary"]["backend"] == read(outcome.folder, "summary")["backend"] == "ollama"
    assert (outcome.folder / "transcript.json").stat().st_mtime_ns == before
    assert "Nothing to retry" in nightscribe("retry").stderr


@given(st.lists(st.tuples(st.integers(1, 30), st.floats(0, 1)), max_size=60), st.integers(1, 100))
def test_packing_keeps_every_line_in_order_and_within_the_room(lines, room):
    sizes, costs = [size for size, _ in lines], [cost for _, cost in lines]
    groups = pack(sizes, room, costs)
    assert [index for group in groups for index in group] == list(range(len(sizes)))
    assert all(len(group) == 1 or sum(sizes[index] for index in group) <= room for group in groups)
