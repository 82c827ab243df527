"""Questions to all meetings."""

import json
from datetime import date

import pytest
from results import result, timed
from scripts import SIMPLIFIED, TALK, FakeServer, numbered_lines
from support import nightscribe

from nightscribe.stages.archive.asking.ask import NOT_SAID, ask
from nightscribe.stages.archive.asking.question import understand
from nightscribe.stages.config.load import load_settings

TODAY = date(2026, 4, 15)


@pytest.fixture
def archive(output):
    result(output, timed(*TALK), "harbour.wav", "2026-03-02")
    result(output, timed(*SIMPLIFIED, language="zh"), "年会.wav", "2026-04-13")
    for name, day, vendor in (
        ("feb", "2026-02-10", "Paywise"),
        ("mar", "2026-03-20", "Cardo"),
        ("apr", "2026-04-09", "Tillit"),
    ):
        talk = [("Ann Lee", "Good morning to you all."), ("Bob", f"We decided to use {vendor} as our payment vendor.")]
        result(output, timed(*talk), f"{name}.wav", day)


def reply_to(question, **settings):
    return ask(question, load_settings(**settings), TODAY, print)


def meetings(question):
    return [source.meeting.removesuffix(".wav") for source in reply_to(question).sources]


@pytest.mark.parametrize(
    ("question", "period", "is_about_it"),
    [
        ("What did we decide last month?", ("2026-03-01", "2026-03-31"), True),
        ("上週說了什麼？", ("2026-04-06", "2026-04-12"), True),
        ("What was said in the meeting on 2 May?", ("2025-05-02", "2025-05-02"), True),
        ("2025年12月的会议决定了什么", ("2025-12-01", "2025-12-31"), True),
        ("Do we still launch in March?", ("2026-03-01", "2026-03-31"), False),
        ("How much did we sell last year?", ("2025-01-01", "2025-12-31"), False),
        ("May we use the hall on 31 February?", (), False),
    ],
)
def test_dates_in_a_question(question, period, is_about_it):
    found = understand(question, TODAY, [])
    assert (tuple(map(str, found.period or ())), found.is_about_period) == (period, is_about_it)


def test_people_in_a_question():
    speakers = ["Will Smith", "Ann Lee", "王明", "Speaker 1", "Speaker 2"]
    assert understand("Will we hear what Ann and 王明 told Speaker 2?", TODAY, speakers).people == [
        "Ann Lee",
        "王明",
        "Speaker 2",
    ]


def test_answers_across_languages_by_date_and_with_the_later_decision_first(archive):
    assert meetings("Where will the annual party be held?")[0] == "年会"
    assert meetings("What did we decide about the payment vendor?")[:3] == ["apr", "mar", "feb"]
    assert set(meetings("What did we decide about the payment vendor last month?")) == {"mar", "harbour"}
    assert "go to Copyshop" in reply_to("Are we going with Printwell for the leaflets?").sources[0].text
    assert reply_to("What did Lin say about the leaflets?").sources[0].speaker == "Lin"
    assert not reply_to("Which vaccine does the parrot need?").is_likely


def test_a_matter_is_found_where_it_is_settled_in_other_words(archive, output):
    talk = [
        ("Eve", "Next is the colour of the new delivery van."),
        ("Tom", "The dealer has two on the lot."),
        ("Eve", "Is either of them any cheaper?"),
        ("Tom", "No, it's the same to the penny."),
        ("Eve", "And how soon could we have one?"),
        ("Tom", "Both could be here in a week."),
        ("Eve", "Then let's go with the green one."),
    ]
    result(output, timed(*talk), "van.wav", "2026-03-09")
    assert any("the green one" in each.text for each in reply_to("What colour will the van be?").sources[:2])


def test_a_passage_of_halting_talk_reads_on_to_the_answer(archive, output):
    talk = ["And the price of the new kiln?", "Let me see.", "I had it here.", "Somewhere.", "In this pile.", "Wait."]
    talk += ["Not that one.", "Here it is.", "Nine thousand."]
    result(output, timed(*(("Eve", text) for text in talk)), "pottery.wav", "2026-03-09")
    first = reply_to("What is the price of the new kiln?").sources[0].text
    assert "kiln" in first and "Nine thousand" in first


def test_a_decision_is_not_outdated_by_a_change_to_its_neighbour(output):
    talk = ["We decided to hold the launch party in the Harbour Hall.", "It has a fine view.", "Parking is easy."]
    talk += ["Now to the shop.", "We decided to use Stripe as the payment vendor."]
    result(output, timed(*talk), "first.wav", "2026-03-02")
    result(output, timed("Good morning.", "We decided to use Adyen as the payment vendor."), "second.wav", "2026-03-09")
    assert meetings("Where is the launch party?")[0] == "first"
    assert meetings("Who is our payment vendor?")[0] == "second"


def test_no_segment_is_in_two_sources(archive):
    sources = reply_to("Who prints the leaflets?").sources
    segments = [(source.meeting, number) for source in sources for number in source.segment_ids]
    assert len(sources) > 2 and len(set(segments)) == len(segments)


def test_an_item_that_the_user_wrote_is_a_source(archive):
    winch = "The lifeboat gets a new winch."
    assert nightscribe("edit", "harbour", "--section", "decisions", "--text", winch).returncode == 0
    source = reply_to("What did we decide about the lifeboat?").sources[0]
    assert (source.text, source.kind, source.segment_ids) == (winch, "decisions", [])


def test_the_command_gives_short_passages_with_links_and_mends_its_cache(archive, home, output):
    first = json.loads(nightscribe("ask", "Who paints the jetty?", "--json").stdout)
    source = first["sources"][0]
    assert first["answer"] is None and "Marco" in source["text"]
    assert all(len(each["segment_ids"]) <= 12 and len(each["text"].split()) < 110 for each in first["sources"])
    assert source["link"] == f"{(output / 'harbour-1a2b3c4d/report.html').as_uri()}#s{source['segment_id']}"
    for path in home.glob("search/*.vectors/*"):
        path.write_bytes(b"junk")
    assert json.loads(nightscribe("ask", "Who paints the jetty?", "--json").stdout) == first


def test_with_no_encoder_words_alone_do(archive, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_, **__: 1 / 0)
    assert "Marco" in reply_to("Who paints the jetty?", models_dir=tmp_path / "none").sources[0].text
    assert "own words" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (
            ["Marco will paint the jetty tomorrow.", "Marco will paint 4 jetties."],
            "Marco will paint the jetty tomorrow. (2026-03-02) [1]",
        ),
        (["Rosa hired a contractor from Lisbon."], None),
        (["Did anyone see the match last night?"], None),
        ([], NOT_SAID),
    ],
)
def test_a_models_answer_is_cited_and_checked(archive, texts, expected):
    def answer(body):
        lines = [int(number) for number, line in numbered_lines(body) if "Marco" in line]
        return {"items": [{"lines": lines, "text": text} for text in texts]}

    with FakeServer() as server:
        server.reply = answer
        reply = reply_to("Who paints the jetty?", summarizer="ollama", summarizer_model="m", summarizer_url=server.url)
    assert reply.answer == expected


@pytest.fixture
def calls(output):
    talks = {
        "2026-01-09": "The upgrade goes live at block 1,300,000. EIP3436 fixes the stalls on the test network.",
        "2026-01-23": "The upgrade now goes live at block 1,377,000 instead. EIP 3860 limits the size of the code.",
    }
    for number, (day, text) in enumerate(talks.items(), 7):
        said = [
            ("Tim", "Welcome to the call, everybody."),
            *(("Tim", f"{each}.") for each in text.rstrip(".").split(". ")),
        ]
        result(output, timed(*said), f"Core call {number}.wav", day)


def test_the_latest_word_comes_first_unless_the_question_names_a_meeting(archive, calls):
    first, second, *_ = reply_to("At which block does the upgrade go live?").sources
    assert ("1,377,000" in first.text, first.is_earlier, "1,300,000" in second.text, second.is_earlier) == (
        True,
        False,
        True,
        True,
    )
    assert meetings("In call 7, at which block was the upgrade to go live?") == ["Core call 7"]
    assert meetings("In call 99, at which block was the upgrade to go live?") == []
    assert meetings("What does EIP-3436 do?")[0] == "Core call 7"


def test_flags_limit_a_question_and_is_likely_is_a_boolean(archive, calls):
    def asked(*flags):
        reply = json.loads(nightscribe("ask", "At which block does the upgrade go live?", "--json", *flags).stdout)
        return reply["is_likely"], {source["title"] for source in reply["sources"]}

    assert asked("--series", "core") == (True, {"Core call 7", "Core call 8"})
    assert asked("--meeting", "Core call 7") == asked("--until", "2026-01-10") == (True, {"Core call 7"})
    assert asked("--since", "2026-04")[0] is False
    assert "There is no series 'sales'" in nightscribe("ask", "Why?", "--series", "sales").stderr
