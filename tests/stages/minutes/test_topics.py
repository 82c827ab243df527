"""Topics with their notes, and the items of talk as people really have it."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from results import result, timed
from scripts import ENGLISH, SIMPLIFIED, meeting, two_subjects
from support import nightscribe, read

from nightscribe.schemas.summary import Item, Summary, Topic
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.minutes.check.lines import to_lines
from nightscribe.stages.minutes.pick.draft import make_draft
from nightscribe.stages.minutes.pick.passages import passages
from nightscribe.stages.minutes.pick.tagging import OTHER_TIME
from nightscribe.stages.minutes.pick.topics import find_topics
from nightscribe.stages.minutes.summarize import summarize
from nightscribe.stages.minutes.write.builtin import quotation


def minutes(*texts, language="en"):
    return summarize(meeting(*texts, language=language), load_settings())


def test_a_meeting_is_cut_where_its_subject_changes_and_each_topic_has_key_words_and_notes():
    garden, printer = minutes(*two_subjects()).topics
    assert (garden.start_ms, printer.start_ms) == (0, 80_000)
    assert "garden" in garden.text.lower() and "printer" in printer.text.lower() and len(garden.text.split()) <= 6
    for topic, word in ((garden, "garden"), (printer, "printer")):
        assert topic.notes and all(word in note.text and note.is_quotation for note in topic.notes)


@given(
    st.lists(st.sampled_from([*ENGLISH, *SIMPLIFIED, "Yeah.", "and so " * 60]), min_size=1, max_size=60), st.randoms()
)
def test_topics_cover_each_line_once_and_a_passage_stays_in_its_topic(texts, chance):
    lines = to_lines(meeting(*texts))
    topics = find_topics(lines, np.array([chance.random() for _ in lines]))
    assert [index for topic in topics for index in topic] == list(range(len(lines)))
    assert all(lines[one[-1]].segment_ids[-1] < lines[other[0]].segment_ids[0] for one, other in pairwise(topics))
    draft = make_draft(lines, None)
    for topic in topics:
        given_lines = [index for passage in passages(draft, topic) for index in passage]
        assert given_lines == sorted(set(given_lines)) and set(given_lines) <= set(topic) - draft.void


def test_notes_are_items_that_can_be_changed_moved_and_found_and_go_with_their_topic(output):
    folder = result(output, timed(*two_subjects(), ("Ann", "We decided to buy a new printer.")))
    before = read(folder, "summary")
    garden, printer = before["topics"]
    assert [note["id"] for note in garden["notes"]] == list(range(garden["id"] + 1, printer["id"]))
    nightscribe("edit", folder, str(garden["notes"][0]["id"]), "--text", "The zinnias froze.")
    nightscribe("edit", folder, str(before["decisions"][0]["id"]), "--section", "notes")
    garden, printer = read(folder, "summary")["topics"]
    assert (garden["notes"][0]["text"], printer["notes"][-1]["text"]) == (
        "The zinnias froze.",
        "We decided to buy a new printer.",
    )
    assert f"### {garden['text']} (0:00)\n\n- The zinnias froze." in (folder / "summary.md").read_text()
    assert "zinnias" in nightscribe("search", "zinnias").stdout and "zinnias" in nightscribe("edit", folder).stdout

    nightscribe("edit", folder, str(garden["id"]), "--strike")
    assert read(folder, "summary")["topics"] == [printer]
    nightscribe("edit", folder, "--undo")
    nightscribe("edit", folder, "--rewrite")
    assert read(folder, "summary")["topics"] == [garden, printer]


def test_a_word_that_is_removed_for_good_leaves_the_headings_and_the_notes(output):
    folder = result(output, timed(*two_subjects()))
    assert nightscribe("correct", folder, "garden", "yard", "--for-good").returncode == 0
    assert [path.name for path in folder.iterdir() if b"garden" in path.read_bytes().lower()] == []


@pytest.mark.parametrize(
    ("texts", "language", "indexes", "quoted"),
    [
        (["We moved the stock because of the", "Right."], "en", [0], "We moved the stock because of the…"),
        (["The stock " + "really " * 68 + "moved north."], "en", [1], "…moved north."),
        (["So th- the stock moved north, and so"], "en", [0], "The stock moved north."),
        (["如果去丽江的话。", "人均预算就是一万。"], "zh", [0], "如果去丽江的话…"),
        (["如果去丽江的话。", "人均预算就是一万。"], "zh", [0, 1], "如果去丽江的话，人均预算就是一万。"),
        (["那个，现在在做的，明天明天交，对吧？"], "zh", [0], "现在在做的，明天交。"),
        *(
            ([text], language, [0], text)
            for text, language in [
                ("我们不需要，需要的是预算。", "zh"),
                ("先通知小李，小李再联系客户。", "zh"),
                ("问题是是否上线，不要要求太多。", "zh"),
                ("这不可能。", "zh"),
                ("The deposit for pre- and postoperative care is non- refundable.", "en"),
                ("Wir fangen morgen an.", "de"),
            ]
        ),
    ],
)
def test_a_cut_quotation_shows_its_cut_and_has_no_fillers(texts, language, indexes, quoted):
    assert quotation(to_lines(meeting(*texts, language=language)), indexes).text == quoted


@pytest.mark.parametrize(
    ("text", "owner"),
    [
        ("I will call Marta tomorrow about the lease.", "Ann"),
        ("Notetaker, note that I will send the contract by Friday.", "Ann"),
        ("Notetaker, please note that I will send the contract by Friday.", "Ann"),
        ("We will send the contract to Marta by Friday.", None),
        ("The bug is in Geth. Geth will publish the fix by Friday.", None),
        ("Send the figures by Friday and let me know if anything is off.", None),
        ("Ann, Sarah will send the contract by Friday.", "Sarah"),
        ("我明天给小王打电话确认合同。", "Ann"),
        ("请文化部下周五之前提交报告。", None),
    ],
)
def test_an_owner_is_a_person_who_took_or_was_given_the_task(text, owner):
    summary = minutes(("Ann", text), language="en" if text.isascii() else "zh")
    assert [item.owner for item in [*summary.actions, *summary.possible]] == [owner]


@pytest.mark.parametrize(
    ("text", "actions"),
    [
        (
            "I will send the contract by Friday, and Tom will book the hall by Monday.",
            [("Ann", "by Friday", "contract"), ("Tom", "by Monday", "hall")],
        ),
        (
            "I'll send the contract today and book the hall on Monday.",
            [("Ann", "today", "contract"), ("Ann", "on Monday", "hall")],
        ),
        ("我明天发合同，小王周五之前预订礼堂。", [("Ann", "明天", "合同"), ("小王", "周五之前", "礼堂")]),
        ("I will send the contract by Friday, and Tom will not attend.", [("Ann", "by Friday", "contract")]),
        ("I will print and send the contract by Friday.", [("Ann", "by Friday", "print")]),
    ],
)
def test_two_promises_in_a_sentence_are_two_actions(text, actions):
    found = minutes(("Ann", text), language="en" if text.isascii() else "zh").actions
    assert [(item.owner, item.due) for item in found] == [(owner, due) for owner, due, _ in actions]
    subjects = [word for *_, word in actions]
    assert [[word for word in subjects if word in item.text] for item in found] == [[word] for word in subjects]


@pytest.mark.parametrize(
    "text",
    [
        "I'll be away tomorrow and Monday, but I'll be back on Tuesday.",
        "I will see you all in two weeks.",
        "I will see some of you at the fair next week.",
        "On the last call we decided on a block number.",
    ],
)
def test_whereabouts_and_earlier_decisions_are_not_listed(text):
    summary = minutes(("Ann", text))
    assert (summary.decisions, summary.actions) == ([], [])


@pytest.mark.parametrize(("words", "is_time"), [("this final", False), ("this quarter", True), ("the next call", True)])
def test_a_deadline_names_a_time(words, is_time):
    assert bool(OTHER_TIME.search(words)) == is_time


@pytest.mark.parametrize("change", ["Oh, then I take that back.", "Forget that, the lease forbids it."])
def test_a_decision_that_is_only_taken_back_does_not_stand(change):
    summary = minutes("We decided to paint the hall blue.", "The landlord will never allow paint in the hall.", change)
    assert not any("blue" in item.text for item in [*summary.decisions, *summary.overview])


def test_a_decision_on_when_something_arrives_is_no_matter_of_whereabouts():
    assert len(minutes("We decided that the release will be out on Friday.").decisions) == 1


def test_a_struck_topic_that_new_minutes_lack_takes_none_of_their_notes(output):
    def with_topic(text, first):
        notes = [Item(text=f"{text} note {at}.", segment_ids=[at]) for at in (first, 25)]
        return Summary(backend="builtin", topics=[Topic(text=text, segment_ids=[first], notes=notes)])

    folder = result(output, timed(*two_subjects()), summary=with_topic("Printer", 20))
    nightscribe("edit", folder, "1", "--strike")
    result(output, timed(*two_subjects()), summary=with_topic("All else", 0))
    assert [len(topic["notes"]) for topic in read(folder, "summary")["topics"]] == [2]


def test_one_persons_promise_is_never_quoted_in_anothers_action():
    said = [
        ("Ann", "I will call the hotel."),
        ("Bob", "I will finish the slides by the Monday after the conference."),
        ("Ann", "I will pay the invoice by Friday, no wait, let's do Monday."),
        ("Bob", "I will update the website by Thursday."),
    ]
    assert [(item.owner, item.text) for item in minutes(*said).actions] == said
