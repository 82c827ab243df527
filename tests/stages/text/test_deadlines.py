"""Due dates as days of the calendar."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightscribe.stages.text.deadlines import LANGUAGES, due_date

TUESDAY = date(2026, 10, 20)
CASES = {
    "en": {
        "10-20": ["today", "this afternoon", "by end of day"],
        "10-21": ["by end of day tomorrow", "Wednesday"],
        "10-23": ["by 3 p.m. on Friday", "Friday the 23rd", "in three days"],
        "10-26": ["next Monday"],
        "10-30": ["Friday next week"],
        "10-31": ["by the end of the month"],
        "11-01": ["by the first", "November 1st", "2026-11-01"],
        None: ["next Friday", "Tuesday", "next week", "Wednesday or Thursday", "Friday week", "by first break", "3/4"],
    },
    "zh": {
        "10-22": ["後天", "禮拜四下午三點"],
        "10-25": ["週日", "二十五號"],
        "10-30": ["下週五之前"],
        "11-05": ["下個月五號", "11月5日"],
        "11-30": ["十一月底"],
        None: ["下週", "下下週一", "週三或週四", "二月三十號"],
    },
    "de": {"10-21": ["morgen früh"], "10-23": ["bis Freitag"], "11-15": ["am 15. November"]},
    "es": {"10-21": ["mañana"], "10-22": ["el jueves por la mañana"]},
    "ja": {"10-26": ["月曜日までに"], "10-30": ["来週の金曜"]},
}


@pytest.mark.parametrize("language", CASES)
def test_a_day_is_given_only_where_it_is_unambiguous(language):
    wanted = {due: day and date.fromisoformat(f"2026-{day}") for day, own in CASES[language].items() for due in own}
    assert {due: due_date(due, TUESDAY, language) for due in wanted} == wanted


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
