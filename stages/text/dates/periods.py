"""Days and stretches of days, as the user types them in a flag or names them in a question."""

import calendar
import re
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from ....schemas.errors import FieldError, UsageError
from ....schemas.message import Message
from .written import days_in, month_number, normal

WEEK = "(?:周|星期|礼拜)"
# The unit, and how many of them back.
RELATIVE = {
    r"\btoday\b|今天": ("day", 0),
    r"\byesterday\b|昨天": ("day", 1),
    rf"\bthis week\b|[这本]个?{WEEK}": ("week", 0),
    rf"\blast week\b|上个?{WEEK}": ("week", 1),
    r"\bthis month\b|[这本]个?月": ("month", 0),
    r"\blast month\b|上个?月": ("month", 1),
    r"\bthis year\b|今年": ("year", 0),
    r"\blast year\b|去年": ("year", 1),
}
LEADING = r"\b(?:in|on|during|of|from|last|the) "
MONTHS = "|".join(calendar.month_name[1:]).lower()
MONTH_OR_YEAR = [
    re.compile(r"(?<!\d)(?P<year>(?:19|20)\d\d)[-/.](?P<month>\d\d?)(?![-/.]?\d)"),
    re.compile(rf"{LEADING}(?:early |late |mid[- ])?(?P<month>{MONTHS})\b(?:,? (?P<year>\d{{4}}))?"),
    re.compile(r"(?:(?P<year>\d{4}) ?年 ?)?(?<!\d)(?P<month>\d\d?) ?月份?"),
    re.compile(r"\bin (?P<year>20\d\d)\b"),
    re.compile(r"(?P<year>20\d\d) ?年"),
]


class Period(NamedTuple):
    first: date
    last: date


class Named(NamedTuple):
    period: Period
    start: int
    end: int
    is_relative: bool = False


def read_day(typed: str) -> date:
    """Takes any spelling that has a year and only one reading."""
    text = normal(typed).strip()
    whole = [each for each in days_in(text, None, date.today()) if each.text == text.rstrip(".") and each.has_year]
    if whole and len(whole[0].days) == 1:
        return whole[0].days[0]
    if whole:
        raise FieldError(
            Message("“{}” may mean {} or {}. Write it like 2026-03-15.", typed, *whole[0].days[:2]), "date"
        )
    if not text:
        raise FieldError(Message("The meeting needs a date that exists. Give its day, month and year."), "date")
    raise FieldError(Message("“{}” is no day from 1980 to 2099. Write it like 2026-03-15.", typed), "date")


def read_period(typed: str, flag: str) -> Period:
    """A day, a month or a year."""
    with suppress(ValueError, UsageError):
        if found := re.fullmatch(r"([12]\d{3})年?(?:[-/.]?(\d\d?)月?)?", normal(typed).strip()):
            return _whole(int(found[1]), int(found[2]) if found[2] else None)
        return Period(day := read_day(typed), day)
    raise UsageError(f"Write {flag} like 2026-03-15, 2026-03 or 2026, not {typed!r}.")


def period_in(said: str, today: date) -> Named | None:
    """said is normal, Simplified and in lower case. With no year, it is the last such time that has begun."""
    if named := _by_date(said, today - timedelta(365 if "去年" in said else 0)):
        return named
    for pattern, (unit, back) in RELATIVE.items():
        if found := re.search(pattern, said):
            return Named(_counted(unit, back, today), *found.span(), is_relative=True)
    if found := re.search(r"\b(?:last|past) (\d{1,3}) (day|week|month)s\b", said):
        days = int(found[1]) * {"day": 1, "week": 7, "month": 31}[found[2]]
        return Named(Period(today - timedelta(days), today), *found.span(), is_relative=True)
    return None


def _by_date(said: str, today: date) -> Named | None:
    for each in days_in(said, None, today):
        leading = re.search(f"{LEADING}$", said[: each.start])
        # "may 3" and "1.2.10" are seldom days.
        is_day = re.search(r"\d{4}|月", each.text) or (leading and not each.has_year)
        if is_day and not each.is_bare:
            return Named(Period(each.days[0], each.days[0]), leading.start() if leading else each.start, each.end)
    for found in filter(None, (pattern.search(said) for pattern in MONTH_OR_YEAR)):
        year, name = found["year"], found.groupdict().get("month")
        month = (int(name) if name.isdecimal() else month_number(name, "en")) if name else None
        with suppress(ValueError):
            return Named(_whole(int(year or today.year - ((month or 0) > today.month)), month), *found.span())
    return None


def _counted(unit: str, back: int, today: date) -> Period:
    if unit == "day":
        return Period(today - timedelta(back), today - timedelta(back))
    if unit == "week":
        monday = today - timedelta(today.weekday() + 7 * back)
        return Period(monday, monday + timedelta(6))
    if unit == "month":
        inside = today.replace(day=1) - timedelta(back)
        return _whole(inside.year, inside.month)
    return _whole(today.year - back)


def _whole(year: int, month: int | None = None) -> Period:
    if month is None:
        return Period(date(year, 1, 1), date(year, 12, 31))
    return Period(date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1]))
