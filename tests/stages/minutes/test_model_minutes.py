"""Minutes by a model whose server misbehaves. test_real_servers.py has the real ones."""

import json
import re
import shutil
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripts import (
    ENGLISH,
    SIMPLIFIED,
    TALK,
    TRADITIONAL,
    FakeServer,
    asked,
    is_for_notes,
    is_for_title,
    job,
    long_meeting,
    meeting,
    numbered_lines,
    quoting,
    two_subjects,
)
from support import deliver, nightscribe, read

from nightscribe.schemas.errors import UsageError
from nightscribe.schemas.model import SMOLLM, WRITER
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.export.document import to_markdown
from nightscribe.stages.export.minutes import Minutes
from nightscribe.stages.minutes.check.check import Checker, Claim
from nightscribe.stages.minutes.check.lines import to_lines
from nightscribe.stages.minutes.summarize import summarize
from nightscribe.stages.models.chat.asking import TRIES, pack
from nightscribe.stages.models.chat.chat import most_tokens
from nightscribe.stages.models.chat.choice import with_chosen_summarizer
from nightscribe.stages.models.helpers import helper_path
from nightscribe.stages.store.files import write_atomic

KEY = "sk-very-secret-1234"


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr("nightscribe.stages.models.chat.asking.PAUSE_SECONDS", 0)


@pytest.fixture
def server():
    with FakeServer() as fake:
        yield fake


def minutes(server, transcript=None, summarizer="ollama", **more):
    settings = load_settings(summarizer=summarizer, summarizer_model="m", summarizer_url=server.url, **more)
    return summarize(transcript or meeting(*ENGLISH), settings)


def page(summary, transcript):
    return to_markdown(Minutes(summary, transcript).document())


def wording(**replies):
    """A model that words the passage which holds a key as given, and quotes the rest."""

    def reply(body):
        own = [text for key, text in replies.items() if key in asked(body).partition("Passage:")[2]]
        return {"text": own[0]} if own else quoting(body)

    return reply


@pytest.fixture
def template(tmp_path):
    text = '[[section]]\nshow = "actions"\ntitle = "Next steps"\n[[section]]\ntitle = "Risks"\nask = "risks"\n'
    (tmp_path / "template.toml").write_text(f'{text}[[section]]\nshow = "overview"\nhidden = true\n')
    return tmp_path / "template.toml"


def test_a_model_words_the_picked_lines_and_code_keeps_their_owners_and_dates(server):
    server.reply = wording(Saturday="The harbour open day is on Saturday.", master="Write to the harbour master.")
    summary = minutes(server, meeting(*TALK))
    decision, action = summary.decisions[0], summary.actions[0]
    assert (decision.text, decision.is_quotation) == ("The harbour open day is on Saturday.", False)
    assert (action.text, action.owner, action.due) == ("Write to the harbour master.", "Lin", "by Friday")
    assert not any("go with Printwell" in asked(body) for body in server.chats)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("The harbour open day is on Sunday.", "date"),
        ("The harbour open day is not on Saturday.", "negation"),
        ("What about Saturday for the harbour open day?", "proposal"),
        ("There will be a harbour open day.", "omission"),
        ("The harbour open day is on Saturday, with free drinks.", "wording"),
        ("<img src=x> wins", "wording"),
        ("'The harbour open day is on Saturday.", "wording"),
        ("Rosa: The harbour open day is on Saturday.", "wording"),
        ("Rosa has the harbour open day on Saturday.", "name"),
    ],
)
def test_a_line_that_fails_the_check_twice_is_only_possible_and_as_it_was_said(server, text, fault):
    server.reply = wording(Saturday=text)
    summary = minutes(server, transcript := meeting(*TALK))
    assert summary.possible[0].text == "What about Saturday for the harbour open day? Saturday it is."
    assert not any(item.is_quotation for item in [*summary.decisions, *summary.overview])
    assert {item.fault for item in summary.unverified if item.text == text} == {fault}
    assert "Sunday" not in page(summary, transcript) and "img" not in page(summary, transcript)


def test_a_copy_of_the_reason_does_not_stand_for_the_decision():
    reason = "Printwell is nicer but it costs far more than Copyshop."
    lines = to_lines(meeting(reason, "So we're going with Copyshop."))
    found, _ = Checker(lines, "en").check(Claim("decisions", reason, (1, 0), core=(1, 0)))
    assert found.fault == "omission"


def test_a_condition_may_not_be_dropped(server):
    server.reply = wording(insurer="The stock moves to the north warehouse.")
    transcript = meeting(*ENGLISH, "We decided to move the stock to the north warehouse only if the insurer signs.")
    assert "only if the insurer signs" in minutes(server, transcript).possible[-1].text


def test_an_item_that_the_model_denies_is_only_possible(server):
    server.reply = lambda body: {"kind": "other"} if "Line: Saturday" in asked(body) else quoting(body)
    summary = minutes(server, meeting(*TALK))
    assert len(summary.decisions) == 1 and ["Saturday" in item.text for item in summary.possible].count(True) == 1


def noting(*replies):
    """A model that gives these replies in turn when it is asked for notes on the talk about the boats."""
    left = list(replies)
    return lambda body: {"text": left.pop(0)} if is_for_notes(body) and "boat" in asked(body) else quoting(body)


BOATS = [
    ("Rosa", "Bookings for the boat tours are down by 30 since the ferry MV2 started."),
    ("Lin", "That is a pity."),
]
FELL = "Bookings for the boat tours are down by 30."


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("Bookings for the boat tours are down by 40.", "number"),
        ("Bookings for the boat tours are down since the ferry MV30 started.", "name"),
        ("Bookings for the boat tours are down, as Lin reported.", "name"),
        ("Bookings for the boat tours are not down.", "negation"),
        ("It was agreed that bookings for the boat tours are down.", "proposal"),
        ("Bookings for the boat tours are down since the ferry roof started.", "wording"),
        ("I think bookings for the boat tours are down.", "wording"),
        ("Bookings for the canteen's cooking classes doubled.", "wording"),
    ],
)
def test_a_note_that_fails_is_tried_once_more_and_then_left_out(server, home, text, fault):
    server.reply = noting(text, FELL)
    summary = minutes(server, meeting(*BOATS))
    assert [(item.text, item.segment_ids) for item in summary.overview] == [(FELL, [10])]
    assert [item.fault for item in summary.unverified if item.text == text] == [fault]

    shutil.rmtree(home / "replies")
    server.reply = noting(text, text)
    summary = minutes(server, meeting(*BOATS, "I will finish testing the payment page by Friday."))
    assert (summary.backend, summary.overview) == ("ollama", [])


def test_a_passage_holds_one_topic_and_no_speaker_and_headings_come_from_the_notes_alone(server):
    summary = minutes(server, meeting(*two_subjects()))
    passages = [asked(body) for body in server.chats if is_for_notes(body)]
    assert passages and not any(("garden" in text and "printer" in text) or "Ann" in text for text in passages)
    assert [{"garden" in note.text for note in topic.notes} for topic in summary.topics] == [{True}, {False}]
    written = {item.text for item in summary.items}
    assert all(set(asked(body).splitlines()) <= written for body in server.chats if is_for_title(body))
    assert summary.overview and not any(item.is_quotation for item in summary.items)


@pytest.mark.parametrize("backend", ["ollama", "openai"])
def test_a_templates_own_section_reads_each_line_once_within_the_window_and_is_checked(server, backend, template):
    def reply(body):
        found = [{"lines": [1], "text": text} for text in (asked(body).split("\n")[0][4:], "The bank may go bust.")]
        return {"items": found} if job(body) == "items" else quoting(body)

    server.reply, transcript = reply, long_meeting(150)
    summary = minutes(server, transcript, backend, summarizer_window=1500, minutes_template=template)
    reading = [body for body in server.chats if job(body) == "items"]
    assert [text for body in reading for _, text in numbered_lines(body)] == [s.text for s in transcript.segments]
    for body in server.chats:
        reply_tokens = body.get("max_tokens") or body["options"]["num_predict"]
        assert sum(most_tokens(message["content"]) for message in body["messages"]) + reply_tokens <= 1500
    assert len(summary.layout[1].items) == len(reading) > 2
    assert "## Risks\n\n- The printer in room 2" in page(summary, transcript) and "bank" not in page(
        summary, transcript
    )


def test_a_template_orders_renames_and_hides_with_no_model_and_a_wrong_one_is_named(template):
    text = page(summarize(meeting(*ENGLISH), settings := load_settings(minutes_template=template)), meeting(*ENGLISH))
    assert re.findall("## (.*)", text)[:2] == ["Next steps", "Decisions"] and "Overview" not in text
    assert "“Risks” needs a language model" in text
    template.write_text('[[section]]\nshow = "action"\n')
    with pytest.raises(UsageError, match=r"template\.toml is wrong at section 1 show.*'actions'"):
        summarize(meeting(*ENGLISH), settings)


def test_gpt_oss_is_asked_to_think_little(server):
    server.routes["/api/show"] |= {"details": {"family": "gptoss"}}
    server.reply = lambda body: quoting(body) if body["think"] == "low" else ""
    assert minutes(server).backend == "ollama"


def test_a_reply_among_the_reasoning_is_taken(server):
    server.reply = lambda body: (
        200,
        {"choices": [{"message": {"content": "", "reasoning_content": json.dumps(quoting(body))}}]},
    )
    assert minutes(server, summarizer="openai").backend == "openai"


def test_parameters_that_a_server_refuses_are_left_out_from_then_on(server):
    def reply(body):
        if refused := sorted({"temperature", "max_tokens"} & body.keys()):
            return 400, {"error": {"message": f"Unsupported parameter: '{refused[0]}'"}}
        return (400, {"error": "Extra inputs"}) if "chat_template_kwargs" in body else quoting(body)

    server.reply = reply
    assert minutes(server, summarizer="openai", summarizer_remote=True).backend == "openai"
    assert server.chats[0]["chat_template_kwargs"] == {"enable_thinking": False}, "also for a server on the network"
    assert {tuple(body) for body in server.chats[3:]} == {
        ("model", "messages", "response_format", "max_completion_tokens")
    }


def test_a_busy_server_is_left_alone_for_as_long_as_it_asks(server):
    ready = time.monotonic() + 0.6
    server.reply = lambda body: quoting(body) if time.monotonic() > ready else (429, {}, ("Retry-After", "1"))
    assert minutes(server, meeting(ENGLISH[2])).backend == "ollama"


def test_auto_takes_a_writer_only_once_it_is_fetched_and_prefers_the_recommended_one(tmp_path):
    settings = load_settings(summarizer="auto", models_dir=tmp_path)
    assert with_chosen_summarizer(settings).summarizer == "builtin"
    write_atomic(helper_path(SMOLLM, tmp_path, ".packed"), b"")
    assert with_chosen_summarizer(settings).summarizer == "smollm3"
    write_atomic(helper_path(WRITER, tmp_path, ".gguf"), b"")
    chosen = with_chosen_summarizer(settings)
    assert (chosen.summarizer, chosen.summarizer_model) == ("gguf", WRITER)


def test_a_gguf_model_is_a_file_or_a_repository(tmp_path):
    (tmp_path / "settings.toml").write_text('summarizer = "gguf"\nsummarizer_model = "Qwen/Qwen3-4B-GGUF"\n')
    assert load_settings(tmp_path / "settings.toml").summarizer_model == "Qwen/Qwen3-4B-GGUF"
    (tmp_path / "broken.gguf").write_bytes(b"GGUF and no more")
    summary = summarize(meeting(*ENGLISH), load_settings(summarizer="gguf", summarizer_model=tmp_path / "broken.gguf"))
    assert "llama.cpp did not start with broken.gguf" in summary.fallback_reason and len(summary.decisions) == 2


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
        (200, {"message": {"content": '{"items": []}'}, "prompt_eval_count": 300}),
    ],
)
def test_a_group_that_overflows_is_split_and_no_line_is_lost(server, overflow, template):
    answered = []

    def reply(body):
        if len(numbered_lines(body)) > 30:
            return overflow
        answered.extend(text for _, text in numbered_lines(body) if job(body) == "items")
        return quoting(body)

    server.reply = reply
    assert minutes(server, transcript := long_meeting(100), minutes_template=template).fallback_reason is None
    assert answered == [segment.text for segment in transcript.segments]


@pytest.mark.parametrize(
    ("reply", "reason", "most_requests"),
    [
        (lambda _: (500, {"error": "out of memory"}), "out of memory", TRIES),
        (lambda _: (401, {"error": f"wrong key {KEY}"}), "summarizer_key", 1),
        (lambda _: (307, {}), "307", 1),
        (lambda _: (200, {"hello": 1}), "does not answer as ollama", TRIES),
        (lambda _: (400, {"error": "exceeds the context length"}), "summarizer_window", 14),
        (lambda _: "Sure! Here are your minutes.", "not the JSON", TRIES),
        (lambda _: {"decisions": "many"}, "not the JSON", TRIES),
        (lambda _: '<think>{"decisions": []}', "not the JSON", TRIES),
        (lambda _: {"kind": "task", "text": "网站三月一号上线"}, "passed the check", 14),
        (lambda _: {"kind": "task", "text": f"Bananas {KEY}"}, "passed the check", 14),
        (lambda _: (429, {}, ("Retry-After", "3600")), "asks to wait 3600 s", 1),
        (lambda _: time.sleep(1) or "", "no reply in 0.5 s", TRIES),
    ],
)
def test_a_failing_server_gets_few_tries_and_the_built_in_minutes_say_why(server, reply, reason, most_requests):
    server.reply = reply
    summary = minutes(server, summarizer_key=KEY, summarizer_seconds=0.5)
    assert (summary.backend, len(summary.decisions)) == ("builtin", 2)
    assert reason in summary.fallback_reason and 1 <= len(server.chats) <= most_requests
    assert "because the model failed" in page(summary, meeting(*ENGLISH))
    assert KEY not in summary.model_dump_json() and server.keys == {f"Bearer {KEY}"}


def test_finished_replies_are_not_asked_for_again(server):
    server.reply = lambda body: quoting(body) if len(server.chats) <= 2 else (500, {})
    assert minutes(server).fallback_reason
    done, server.chats, server.reply = server.chats[:2], [], quoting
    assert minutes(server).backend == "ollama"
    assert not any(body in done for body in server.chats)


@pytest.mark.parametrize(
    "wrapping",
    ["<think>{draft}</think>{reply}", "Hm. {draft}</think>```json\n{reply}\n```", "First {draft}, so: {reply}"],
)
def test_reasoning_never_reaches_the_minutes(server, wrapping):
    draft = json.dumps({"text": "Musing about the website and budget"})
    server.reply = lambda body: wrapping.format(draft=draft, reply=json.dumps(quoting(body)))
    summary = minutes(server)
    assert (summary.backend, "Musing" in summary.model_dump_json()) == ("ollama", False)


def test_a_reply_in_the_other_script_is_converted(server):
    server.reply = wording(大家都同意="年会在图书馆的礼堂举办。")
    assert minutes(server, meeting(*TRADITIONAL, language="zh")).decisions[1].text == "年會在圖書館的禮堂舉辦。"


@pytest.mark.parametrize(("day", "is_taken"), [("March 15", True), ("March 16", False), ("April 15", False)])
def test_minutes_are_checked_then_translated_and_a_wrong_translation_is_not_taken(server, day, is_taken):
    def reply(body):
        if job(body) != "translations":
            return wording(三月十五="三月十五号上线新版应用。")(body)
        return {
            "translations": [{"line": int(n), "text": f"Launch the new app on {day}."} for n, _ in numbered_lines(body)]
        }

    server.reply = reply
    decision = minutes(server, meeting(*SIMPLIFIED, language="zh"), minutes_language="en").decisions[0]
    assert (day in decision.text, decision.original is not None, decision.segment_ids[0]) == (is_taken, is_taken, 12)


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


@pytest.mark.slow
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


@given(st.lists(st.integers(1, 30), max_size=60), st.integers(1, 100))
def test_packing_keeps_every_line_in_order_and_within_the_room(sizes, room):
    groups = pack(sizes, room)
    assert [index for group in groups for index in group] == list(range(len(sizes)))
    assert all(len(group) == 1 or sum(sizes[index] for index in group) <= room for group in groups)
