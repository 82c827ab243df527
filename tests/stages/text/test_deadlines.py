"""Due dates as days of the calendar."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightscribe.stages.text.dates.deadlines import LANGUAGES, due_date
from nightscribe.stages.text.dates.due_words import DUE, as_corrected

TUESDAY = date(2026, 10, 20)
CASES = {
    "en": {
        "10-20": ["today", "this afternoon", "by end of day"],
        "10-21": ["by end of day tomorrow", "Wednesday"],
        "10-23": ["by 3 p.m. on Friday", "Friday the 23rd", "in three days"],
        "10-22": ["by Tuesday, no, Thursday", "by Wednesday, sorry, I mean Thursday", "Thursday, not Wednesday"],
        "11-04": ["Wednesday the week after next", "a week after October 28"],
        "11-18": ["two days before November 20", "by 2 days before the 20th of November"],
        "11-19": ["the day before November 20", "19.11.2026"],
        "10-26": ["next Monday", "first thing Monday"],
        "10-28": ["a week tomorrow"],
        "10-30": ["Friday next week", "a week on Friday"],
        "10-31": ["by the end of the month"],
        "11-01": ["by the first", "November 1st", "2026-11-01"],
        None: [
            "next Friday",
            "Tuesday",
            "next week",
            "Wednesday or Thursday",
            "Friday week",
            "by first break",
            "3/4",
            "two working days before November 20",
            "the Friday before November 20",
            "two days before the launch",
            "the week of November 20",
            "next Monday, no, Thursday",
            "Friday after next",
            "Friday in two weeks",
            "03/04/2027",
            "by tomorrow, no, the day after",
            "the Monday after the conference",
            "a week before Friday",
            "Monday this week",
        ],
    },
    "zh": {
        "10-22": ["後天", "禮拜四下午三點", "周三，不对，周四之前", "周四，不是周三"],
        "10-23": ["三天后"],
        "11-04": ["下下周三之前", "下下個禮拜三"],
        "11-18": ["十一月二十号前两天", "11月20日的两天前"],
        "12-31": ["下下个月底"],
        "10-25": ["週日", "二十五號"],
        "10-30": ["下週五之前"],
        "11-05": ["下個月五號", "11月5日"],
        "11-30": ["十一月底"],
        None: [
            "下週",
            "下週二，不，週四",
            "周五之后",
            "两三天内",
            "清明节后的周五",
            "周三到周五",
            "周三或是周四",
            "週三或週四",
            "二月三十號",
        ],
    },
    "de": {"10-21": ["morgen früh"], "10-23": ["bis Freitag"], "11-15": ["am 15. November"]},
    "es": {"10-21": ["mañana"], "10-22": ["el jueves por la mañana"]},
    "ja": {"10-26": ["月曜日までに"], "10-30": ["来週の金曜"]},
}


@pytest.mark.parametrize("language", CASES)
def test_a_day_is_given_only_where_it_is_unambiguous(language):
    wanted = {due: day and date.fromisoformat(f"2026-{day}") for day, own in CASES[language].items() for due in own}
    assert {due: due_date(due, TUESDAY, language) for due in wanted} == wanted


@pytest.mark.parametrize(
    ("said", "due"),
    [
        ("I will call by Tuesday, no, Thursday.", "by Tuesday, no, Thursday"),
        ("I will book it two days before March 20.", "two days before March 20"),
        ("I will book it by Tuesday or Thursday.", "by Tuesday or Thursday"),
        ("I send it on Friday next week, no problem.", "on Friday next week"),
        ("I hand it in a week on Friday.", "a week on Friday"),
        ("I book it by the 12th, actually make that the 16th.", "by the 12th, actually make that the 16th"),
        ("I present it on the first Monday in April.", "on the first Monday in April"),
        ("I pay it by tomorrow, no, the day after.", "by tomorrow, no, the day after"),
        ("I pay it by Monday after the conference.", "by Monday after the conference"),
        ("清明节后的周五提交。", "清明节后的周五"),
        ("我周四给你，不对，周五给你。", "周五"),
        ("I send it on Friday and call on Monday.", "on Friday"),
        ("大后天我送过去。", "大后天"),
        ("我在下下周三之前发给大家。", "下下周三之前"),
        ("我周二，不对，周四之前发。", "周二，不对，周四之前"),
    ],
)
def test_a_deadline_is_taken_whole(said, due):
    assert as_corrected(said, DUE.search(said))[0] == due


def test_it_counts_across_the_new_year_and_not_at_all_without_the_meetings_day():
    assert due_date("by the fifth of January", date(2026, 12, 20), "en") == date(2027, 1, 5)
    assert due_date("tomorrow", None, "en") is None


PIECES = [
    "by ",
    "next ",
    "Friday",
    "the ",
    "31",
    "0",
    "th",
    " of ",
    "May",
    "week",
    "in ",
    " days",
    "下",
    "週",
    "月",
    "號",
    "千",
]


@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), st.dates(), st.sampled_from(LANGUAGES))
def test_a_due_date_is_never_before_the_meeting(due, day, language):
    assert (due_date(due, day, language) or day) >= day
