"""Series, their actions and their briefs."""

import csv
import io
import json
import re
from datetime import date, datetime

import pytest
import vobject
from results import result, timed
from scripts import TALK
from support import nightscribe, read

from nightscribe.schemas.summary import Item, Summary
from nightscribe.stages.archive.digest import write_digest
from nightscribe.stages.archive.following.actions import list_actions
from nightscribe.stages.archive.following.files import to_csv, to_icalendar
from nightscribe.stages.archive.following.owners import full_names
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.store.ledger import Ledger
from nightscribe.stages.text.titles import series_in, series_key, title_in_name

TODAY = date(2026, 4, 15)


@pytest.fixture
def archive(output):
    result(output, timed(*TALK), "harbour.wav", "2026-03-02")


def test_actions_come_overdue_first_and_stay_done_through_a_rewrite(archive, output):
    settings = load_settings()
    listed = [(each.owner, each.due_date, each.overdue) for each in list_actions(settings, date(2026, 3, 5), print)]
    assert listed[:2] == [("Marco", "2026-03-03", True), ("Lin", "2026-03-06", False)]
    digest = write_digest(Ledger(output), [], datetime(2026, 3, 5).astimezone(), print)
    assert "- 2026-03-03 **Marco**" in digest.read_text() and "- 2026-04" not in digest.read_text()

    [marco] = list_actions(settings, TODAY, print, owner="marco")
    assert nightscribe("actions", "--done", marco.id).returncode == 0
    assert nightscribe("edit", "harbour", "--rewrite").returncode == 0
    assert [item["done"] for item in read(output / "harbour-1a2b3c4d", "summary")["actions"]] == [False, True]
    assert "- 2026-03-03" not in digest.read_text() and "- 2026-03-06 **Lin**" in digest.read_text()
    assert "Marco" not in nightscribe("actions").stdout
    assert nightscribe("actions", "--reopen", marco.id).returncode == 0
    assert re.search(r"Marco +2026-03-03 +overdue", nightscribe("actions").stdout)


def test_users_text_stays_text_in_a_spreadsheet_and_a_calendar(output):
    result(
        output,
        timed(("=cmd|' /C calc'!A0", "I will send the lease; the keys, too, by Friday.")),
        "@x.wav",
        "2026-03-02",
    )
    [action] = actions = list_actions(load_settings(), TODAY, print)
    [row] = csv.DictReader(io.StringIO(to_csv(actions).decode("utf-8-sig")))
    assert (row["owner"], row["meeting"], row["due_date"]) == (f"'{action.owner}", "'@x.wav", "2026-03-06")
    [event] = vobject.readOne(to_icalendar(actions).decode()).vevent_list
    assert (event.summary.value, event.uid.value) == (f"{action.owner}: {action.text}", f"nightscribe-{action.id}")
    assert (event.dtstart.value, event.dtend.value, to_icalendar([])) == (date(2026, 3, 6), date(2026, 3, 7), b"")


@pytest.mark.parametrize("kind", ["csv", "ics"])
def test_a_terminals_escape_codes_reach_no_spreadsheet_and_no_calendar(output, kind):
    red = "\x1b[31m"
    action = Item(
        text=f"Send {red}the\x1b]0;title\x07 lease.\x00",
        owner=f"{red}Ann",
        due="Friday \x9b",
        segment_ids=[0],
    )
    result(output, timed("I will send the lease."), f"a{red}.wav", summary=Summary(backend="builtin", actions=[action]))
    printed = nightscribe("actions", "--format", kind).stdout
    assert "Send the lease." in printed and not re.search(r"[\x00-\x09\x0b\x0c\x0e-\x1f\x7f-\x9f]", printed)


@pytest.mark.parametrize(
    "titles",
    [
        [
            "Weekly sync 2026-03-02",
            "Weekly Sync 9.3.2026",
            "weekly sync - March 16, 2026",
            "Weekly sync #14",
            "Weekly sync (2)",
        ],
        [
            "Board meeting March 2026",
            "Board meeting April",
            "12th Board meeting",
            "Board meeting Dec 2026",
            "Board meeting Tue 10 March",
            "Q3 board meeting",
        ],
        ["研商電競事宜", "第二次研商電競事宜", "研商电竞事宜第3次会议", "研商「電競事宜」2026年3月2日"],
    ],
)
def test_titles_that_differ_only_by_a_date_or_a_number_are_one_series(titles):
    assert len({series_key(series_in(title)) for title in titles}) == 1


def test_other_titles_are_other_series_and_a_date_is_no_part_of_a_title():
    titles = [
        "B2B sync",
        "B2C sync",
        "Sync with May Lee",
        "Sync with Lee",
        "Sync with April",
        "Sync with June",
        "ISO 9001 audit",
        "ISO 27001 audit",
        "三星项目周会",
        "项目周会",
    ]
    assert len({series_key(series_in(title)) for title in titles}) == len(titles)
    assert {title_in_name(name) for name in ("Team meeting 15.03.2026", "Team meeting (2026-03-15 09:00 GMT+8)")} == {
        "Team meeting"
    }


def test_a_short_name_is_a_full_one_where_only_one_fits():
    names = full_names(
        [
            "Danny",
            "danny ryan",
            "Danny Ryan",
            "Ann",
            "Ann Lee",
            "Ann Ray",
            "小明",
            "王小明",
            "Speaker 1",
            "Bob",
            "Bob and Cy",
        ]
    )
    assert [names[each] for each in ("Danny", "danny ryan", "Ann", "小明", "Speaker 1", "Bob")] == [
        "Danny Ryan",
        "Danny Ryan",
        "Ann",
        "王小明",
        "Speaker 1",
        "Bob",
    ]


def week(output, number, *said, actions=(), decisions=(), questions=(), name="Weekly sync", language="en"):
    def items(texts):
        return [Item(text=text, segment_ids=[0]) for text in texts]

    tasks = [Item(text=text, owner=owner, segment_ids=[0]) for owner, text in actions]
    lists = {"actions": tasks, "decisions": items(decisions), "questions": items(questions)}
    summary = Summary(backend="builtin", language=language, **lists)
    result(
        output,
        timed(("Eve", "Hello."), *said, language=language),
        f"{name} {number}.wav",
        f"2026-03-0{number}",
        summary=summary,
    )


LEASE = ("Danny", "I will send the signed lease to the landlord by Friday.")


@pytest.mark.parametrize(
    ("said", "state"),
    [
        ([("Danny Ryan", "I sent the lease to the landlord on Tuesday.")], "done"),
        ([("Eve", "What about the lease for the landlord?"), ("Danny Ryan", "That is done.")], "done"),
        ([("Eve", "The signed lease has been sent.")], "done"),
        ([("Danny Ryan", "I have to push the signed lease back to next week.")], "moved"),
        ([("Danny Ryan", "I haven't sent the lease to the landlord.")], None),
        ([("Eve", "Have you sent the lease to the landlord?")], None),
        ([("Danny Ryan", "Once I have sent the lease to the landlord, we move.")], None),
        ([("Danny Ryan", "I printed the lease for the landlord.")], None),
        ([("Danny Ryan", "I printed the signed lease for the landlord.")], None),
        ([("Danny Ryan", "I sent the invoice to the printer.")], None),
        ([("Danny Ryan", "I sent the invoice to the landlord.")], None),
        ([("Danny Ryan", "I thought I sent the lease to the landlord.")], None),
        ([("Eve", "I sent the lease of my own flat to my landlord.")], None),
    ],
)
def test_a_later_report_is_shown_beside_the_action_and_ticks_nothing(output, said, state):
    week(output, 1, actions=[LEASE])
    week(output, 2, ("Danny Ryan", "Good morning."), *said)
    [action] = list_actions(load_settings(), TODAY, print)
    assert (action.owner, action.done, [each.state for each in action.later]) == (
        "Danny Ryan",
        False,
        [state] if state else [],
    )
    assert (said[-1][1] in nightscribe("actions").stdout) == bool(state)


@pytest.mark.parametrize(
    ("said", "states"),
    [
        ("租赁合同我已经发给房东了。", ["done"]),
        ("租赁合同还没发给房东。", []),
        ("给房东的租赁合同已经拖了两个星期。", []),
        ("给房东的租赁合同太难写了。", []),
        ("租赁合同推迟到下周。", ["moved"]),
    ],
)
def test_reports_in_chinese(output, said, states):
    week(output, 1, actions=[("李华", "我负责在周五之前把租赁合同发给房东。")], language="zh")
    week(output, 2, ("李华", said), language="zh")
    assert [each.state for each in list_actions(load_settings(), TODAY, print)[0].later] == states


OVENS = ("Danny", "Compare the gas and electric ovens for baking rye bread.")
ACCOUNT = ["Now to the ovens.", "So last week I tried the electric one.", "The rye bread came out drier than with gas."]


@pytest.mark.parametrize(
    ("number", "speaker", "said", "promises", "later"),
    [
        (2, "Danny", ACCOUNT, [], [("worked", ACCOUNT[1])]),
        (2, "Eve", ACCOUNT, [], []),
        (2, "Danny", ACCOUNT[1:2], [], []),
        (2, "Danny", [ACCOUNT[0], "I wish I tried the electric one.", ACCOUNT[2]], [], []),
        (2, "Danny", ACCOUNT, [OVENS], [("again", OVENS[1])]),
        (3, "Danny", ACCOUNT, [], []),
    ],
)
def test_its_owners_account_of_the_work_in_the_next_meeting_is_shown(output, number, speaker, said, promises, later):
    week(output, 1, actions=[OVENS])
    for between in range(2, number):
        week(output, between, ("Eve", f"Nothing is new in week {between}."))
    week(output, number, *((speaker, text) for text in said), actions=promises)
    [action] = list_actions(load_settings(), TODAY, print)
    assert [(each.state, each.text) for each in action.later] == later


@pytest.mark.parametrize(
    ("task", "said", "states"),
    [
        ("Find a caterer for the summer picnic.", "I found no caterer for the summer picnic.", []),
        (OVENS[1], "I did nothing on the gas and electric ovens for the rye bread.", []),
        (OVENS[1], "I got sick, so the gas and electric ovens and the rye bread have to wait.", []),
        ("编写仓库新员工的培训手册。", "仓库新员工的培训手册我给忘了。", []),
        ("编写仓库新员工的培训手册。", "我忘了写仓库新员工的培训手册。", []),
        ("解决登录页面的验证码问题。", "登录页面的验证码问题太难了。", []),
        ("Fix the login bug in the book catalogue.", "I looked into the login bug in the book catalogue.", ["worked"]),
        ("检查支付接口的退款流程。", "我上周测过支付接口的退款流程。", ["worked"]),
    ],
)
def test_an_excuse_is_no_account(output, task, said, states):
    language = "en" if task.isascii() else "zh"
    week(output, 1, actions=[("Danny", task)], language=language)
    week(output, 2, ("Danny", said), language=language)
    assert [each.state for each in list_actions(load_settings(), TODAY, print)[0].later] == states


def test_an_account_in_chinese(output):
    week(output, 1, actions=[("李华", "比较燃气烤箱和电烤箱烤面包的效果。")], language="zh")
    said = ["先说烤箱。", "我回去试了电烤箱。", "面包的效果不如燃气的。"]
    week(output, 2, *(("李华", text) for text in said), language="zh")
    [action] = list_actions(load_settings(), TODAY, print)
    assert [(each.state, each.text) for each in action.later] == [("worked", said[1])]


def test_a_task_that_is_promised_again_is_one_action_until_it_is_done(output):
    week(output, 1, actions=[LEASE, ("Eve", LEASE[1])])
    week(output, 2, actions=[("Danny Ryan", "I'll send the signed lease to the landlord tomorrow.")])
    [action] = list_actions(load_settings(), TODAY, print, "danny")
    assert (action.age_days, len(action.repeats), action.later[0].state) == (45, 1, "again")
    nightscribe("actions", "--done", action.id)
    week(output, 3, actions=[LEASE])
    listed = json.loads(nightscribe("actions", "--owner", "Danny", "--json").stdout)
    assert [each["recorded_at"][:10] for each in listed] == ["2026-03-03"]


def test_a_brief_has_what_holds_what_changed_and_what_is_open(output):
    week(
        output,
        1,
        actions=[LEASE],
        decisions=["We hold the fair in the town hall."],
        questions=["Who insures the tent?"],
    )
    week(output, 2, ("Danny", "I sent the lease to the landlord."), decisions=["We hold the fair in the school hall."])
    week(output, 3, actions=[("Cy", "I will fix the van.")], decisions=["We sell the van."], name="Fleet call")
    brief = json.loads(nightscribe("brief", "weekly", "--json").stdout)
    [changed], [action], [question] = brief["changed"], brief["actions"], brief["questions"]
    assert ([each["date"] for each in brief["decisions"]], question["date"]) == (["2026-03-02"], "2026-03-01")
    assert ("town" in changed["before"]["text"], action["later"][0]["state"]) == (True, "done")
    page = nightscribe("brief", "Weekly sync 2").stdout
    assert "### Danny" in page and "Done? Danny: “I sent the lease" in page and "van" not in page
    assert nightscribe("edit", "Fleet call", "--series", "Weekly sync").returncode == 0
    assert "We sell the van. (2026-03-03, Fleet call 3" in nightscribe("brief", "weekly").stdout
    assert len(json.loads(nightscribe("actions", "--series", "weekly", "--since", "2026-03-02", "--json").stdout)) == 1


def test_search_finds_a_meeting_by_its_title_or_a_speaker_and_an_identifier_however_it_is_spelt(output):
    week(output, 1, ("Danny Ryan", "We need EIP3436."))
    week(output, 2, name="Fleet call")
    for words in (["fleet"], ["ryan"], ["EIP-3436"], ["hello", "--series", "fleet"], ["hello", "--meeting", "Weekly"]):
        assert len(json.loads(nightscribe("search", *words, "--json").stdout)) == 1


def test_a_short_or_hyphenated_name_with_a_date_is_a_title():
    assert [
        title_in_name(name) for name in ("Ops call 2026-12-03", "weekly-sync-2026-12-22", "PTT-20260302-WA0001")
    ] == ["Ops call", "weekly sync", None]


@pytest.mark.parametrize(
    "things", [("pull request 412", "pull request 519"), ("the Android release notes", "the iOS release notes")]
)
def test_like_tasks_on_other_things_stay_apart(output, things):
    for number, thing in enumerate(things, 1):
        week(output, number, actions=[("Carl", f"I will review {thing} by Friday.")])
    assert len(list_actions(load_settings(), TODAY, print)) == 2


def test_a_brief_sets_a_reversal_beside_what_it_reverses_and_keeps_a_question_that_no_decision_answers(output):
    week(output, 1, decisions=["We use Stripe as the payment vendor."], questions=["Who pays for the offsite hotel?"])
    week(output, 2, decisions=["We drop Stripe and go with Adyen instead.", "We book the offsite hotel early."])
    brief = json.loads(nightscribe("brief", "weekly", "--json").stdout)
    assert ([each["before"]["date"] for each in brief["changed"]], len(brief["questions"])) == (["2026-03-01"], 1)
