"""A meeting's date in a name or a header, and the days that users type."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightscribe.schemas.errors import UsageError
from nightscribe.stages.text.dates.meeting_day import meeting_day
from nightscribe.stages.text.dates.periods import read_day, read_period

SAVED, DAY = date(2026, 9, 1), date(2026, 3, 15)
SPELLINGS = [
    *("2026-03-15", "2026.3.15", "2026_03_15", "2026. 3. 15.", "20260315", "20260315140000", "15032026", "2026 03 15"),
    *("15.03.2026", "15.3.26", "15-03-2026", "03-15-2026", "3.15.2026", "15. 3. 2026", "260315_1400", "150326_1400"),
    *("15 March 2026", "March 15th, 2026", "Sunday, Mar 15, 2026", "15-Mar-26", "15Mar2026", "the 15th of March 2026"),
    *("15. März 2026", "15 de marzo de 2026", "15 mars 2026", "15 марта 2026", "2026-Mar-15", "Mar_15_2026"),
    *(
        "2026年3月15日",
        "二〇二六年三月十五日",
        "２０２６年３月１５号",
        "2026년 3월 15일",
        "令和8年3月15日",
        "26年3月15日",
    ),
    *("民國115年3月15日", "115年3月15日", "115.03.15", "民国一百一十五年三月十五日", "1150315_1400", "15.03.2569"),
]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_each_spelling_in_a_name_and_in_a_header(spelling):
    for header, name in (([], f"Team sync {spelling} notes"), (["Plans", f"Date: {spelling}"], "notes")):
        found = meeting_day(header, name, "en", SAVED)
        assert (found.moment.date(), found.is_from_header, found.doubt) == (DAY, bool(header), None)


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ([], "PO 20251104 review 2026-03-15"),
        ([], "20251104 review 2026-03-15"),
        (["Next meeting: 2026-03-22"], "2026-03-15"),
        (["Previous meeting: Sunday, March 8, 2026", "15 March 2026"], "notes"),
        (["下次会议：2026年3月22日", "会议时间：2026年3月15日"], "notes"),
        (["Exported on 2026-04-01", "We launch on April 20, 2026."], "2026-03-15"),
        (["Next meeting will be on March 22, 2026", "Launch date: June 1, 2027", "March 15, 2026"], "notes"),
        (["下次项目组例会召开时间：2026年3月22日"], "上次问题复盘20260315"),
        ([], "Next steps 2026-03-15"),
        ([], "Week 11 March 15"),
        (["Launch 2026-05-01", "Date: 2026-03-15"], "notes"),
    ],
)
def test_another_date_or_number_is_passed_over(header, name):
    assert meeting_day(header, name, "en", SAVED).moment.date() == DAY


@pytest.mark.parametrize(
    "name",
    [
        "order 251104",
        "invoice 20251104",
        "v1.2.24",
        "release 2.10.21",
        "call 15550100123",
        "set 2 2026",
        "10.30.15 am",
        "10-15 min check",
        "00-01 intro",
    ],
)
def test_a_number_is_no_date(name):
    assert meeting_day([], name, "en", SAVED) is None


@pytest.mark.parametrize(
    ("header", "name", "language", "saved", "day", "doubt"),
    [
        ([], "03-04-2026", "de", SAVED, "2026-04-03", None),
        ([], "03-04-2026", "en", date(2026, 4, 5), "2026-04-03", None),
        ([], "03-04-2026", "de", date(2026, 3, 4), "2026-03-04", None),
        (["Date: 03/04/2026"], "2026-04-03", "en", SAVED, "2026-04-03", None),
        (["Date: 03/04/2026"], "notes", "en", SAVED, "2026-03-04", "03/04/2026 may also mean 2026-04-03."),
        (["Date: Friday 03/04/2026"], "notes", "en", SAVED, "2026-04-03", None),
        ([], "250326_0900", "en", SAVED, "2025-03-26", "250326 may also mean 2026-03-25."),
        ([], "周会 3月15日", "zh", SAVED, "2026-03-15", "3月15日 names no year."),
        ([], "03-16 週會：倉庫搬遷-transcript", "zh", SAVED, "2026-03-16", "03-16 names no year."),
        ([], "10-05 Weekly sync", "en", date(2026, 12, 30), "2026-10-05", "10-05 names no year."),
        ([], "05-03 Réunion", "fr", date(2026, 3, 5), "2026-03-05", None),
        ([], "03-30 1on1 Bob", "en", date(2026, 3, 31), "2026-03-30", None),
        ([], "12-30 Weekly sync", "en", date(2027, 1, 2), "2026-12-30", None),
        (["2026-03-15"], "2026-04-01", "en", SAVED, "2026-03-15", "It also names 2026-04-01."),
    ],
)
def test_an_ambiguous_date_follows_the_file_and_the_language_or_is_reported(header, name, language, saved, day, doubt):
    found = meeting_day(header, name, language, saved)
    assert (str(found.moment.date()), found.doubt) == (day, doubt)


@pytest.mark.parametrize(
    ("name", "moment"),
    [
        ("GMT20260315-230000_Recording", "23:00:00+00:00"),
        ("Sync-20260315_090000UTC-Meeting Recording", "09:00:00+00:00"),
        ("Sync (2026-03-15 09:00 GMT+8)", "09:00:00"),
        ("2026年3月15日 下午2点", "14:00:00"),
        ("March 15, 2026 at 12.30 AM", "00:30:00"),
    ],
)
def test_the_time_of_day(name, moment):
    assert meeting_day([], name, "en", SAVED).moment.isoformat() == f"2026-03-15T{moment}"


@given(
    st.dates(date(2015, 1, 1), SAVED), st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%d %B %Y", "%b %d, %Y", "%y%m%d_1030"])
)
def test_any_day_reads_back_or_is_named_in_the_doubt(day, form):
    found = meeting_day([], f"Sync {day.strftime(form)}", "de", day)
    assert found.moment.date() == day or str(day) in found.doubt


@given(st.lists(st.sampled_from([*"0129.-/ 年月日十〇:²", "2026", "May", "GMT", "民國"]), max_size=16).map("".join))
def test_any_name_gives_a_likely_day_or_none(name):
    found = meeting_day([name], name, "zh", SAVED)
    assert found is None or 1980 <= found.moment.year < 2100


def test_typed_days_and_periods():
    assert {read_day(each) for each in ("2026-3-15", "15.03.2026", "2026年3月15日", "15 March 2026")} == {DAY}
    assert read_period("2026-02", "--since") == (date(2026, 2, 1), date(2026, 2, 28))
    with pytest.raises(UsageError, match="may mean 2026-03-04 or 2026-04-03"):
        read_day("03/04/2026")
