"""Which of the dates in a file's header and name is the meeting's."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from ....schemas.message import Message
from .written import Written, days_in, month_and_day_in, normal

LONGEST_DATE_LINE = 160
# A file is mostly saved within this time of its meeting, and its clock may be a day ahead.
SAVED_WITHIN, CLOCK_ERROR = timedelta(days=7), timedelta(days=2)
# Most runs of six digits would be a day long ago. Of two readings, one that is this much older is not meant.
EARLIEST_BARE_DAY, MUCH_OLDER = date(2015, 1, 1), timedelta(days=8 * 365)
ANOTHER_DAY = re.compile(
    r"(?i)(?<![a-z])(?:due(?: date| on| by)?|deadline|until|since|expires?"
    r"|(?:exported|printed|downloaded|updated|modified)(?: on| at)?)[-_:：\s]*(?:[a-z]{3,9}day|[a-z]{3}\.?)?[,\s]*$"
    r"|(?:截止|截至|[导導匯]出|列印|打印)\D{0,8}$"
)
# In a header this is another meeting. A file may well be named "Next steps", so there it only counts for less.
ANOTHER_MEETING = re.compile(
    r"(?i)(?<![a-z])(?:next|previous|last|prior|(?:nächste|letzte|próxim|prossim|prochain|volgende)\w*)\b[^\d|]{0,45}$"
    r"|(?:[下上前]一?次|次回|前回|다음)[^\d|]{0,16}$"
)
ANOTHER_NUMBER = re.compile(
    r"(?i)(?:(?<![a-z])(?:po|order|invoice|inv|ticket|case|ref|id|no|nr|number|job|contract|build|version|release)"
    r"|[#№]|[单單编編案]号?號?|[订訂]單|版本)[-_.:：#\s]*$"
)
LABELLED = re.compile(
    r"(?i)(?:(?:^\W*|meeting )(?:date|when|held|datum|fecha|data)|时间|時間|日期|日時|일시|날짜)\W{0,4}\D{0,12}$"
)
TIME_OR_COUNTER = re.compile(r"[-_ ]\d{3,6}(?!\d)")


@dataclass(frozen=True)
class MeetingDay:
    moment: datetime
    """It has a zone only where it was written in UTC."""
    is_from_header: bool
    doubt: str | None
    """Why it may be another day."""


class Candidate(NamedTuple):
    written: Written
    days: list[date]
    is_from_header: bool
    weight: int


def meeting_day(header: Sequence[str], name: str, language: str | None, saved: date) -> MeetingDay | None:
    """saved is the day on which the file was last written."""
    lines = [line for line in header if len(line) <= LONGEST_DATE_LINE]
    candidates = [each for line in lines for each in _candidates(line, True, language, saved)]
    candidates += _candidates(name, False, language, saved)
    if not candidates and (leading := month_and_day_in(name, saved + CLOCK_ERROR)):  # As Plaud names a recording.
        candidates = [Candidate(leading, leading.days, False, 0)]
    if not candidates:
        return None
    best, *others = sorted(candidates, key=lambda each: -each.weight)
    day, doubt = _reading(best, others, saved)
    rivals = [each for each in others if each.written.has_year and not each.written.is_bare]
    # A name in UTC may be a day off its header.
    if rivals := [each for each in rivals if all(abs(day - other).days > 1 for other in each.days)]:
        doubt = doubt or Message("It also names {}.", rivals[0].written.text)
    return MeetingDay(datetime.combine(day, best.written.clock or time()), best.is_from_header, doubt)


def _candidates(line: str, is_from_header: bool, language: str | None, saved: date) -> Iterator[Candidate]:
    text = normal(line)
    is_sentence = is_from_header and bool(re.search(r"[a-z]{3}[.!?]$|\d{4}[.!?]$|[。！？]$", text))
    for written in days_in(text, language, saved + CLOCK_ERROR):
        before, days = text[: written.start], written.days
        is_labelled = bool(LABELLED.search(before))
        is_alone = len(text) - (written.end - written.start) < len("Wednesday, at ")
        is_another = bool(ANOTHER_MEETING.search(before))
        if (
            ANOTHER_DAY.search(before)
            or (is_another and is_from_header)
            or (is_sentence and not (is_labelled or is_alone))
        ):
            continue
        if ANOTHER_NUMBER.search(before) and (written.is_bare or not re.search(r"\d{4}", written.text)):
            continue
        if is_from_header and not (written.has_year or is_labelled or is_alone):
            continue
        if written.is_bare or not re.search(r"\d{4}", written.text):
            days = [day for day in days if EARLIEST_BARE_DAY <= day <= max(saved, date.today()) + CLOCK_ERROR]
        if written.is_bare and len(written.text) < 8:
            is_stamp = TIME_OR_COUNTER.match(text, written.start + len(written.text)) or not before or is_labelled
            days = [day for day in days if is_stamp or _is_near(day, saved)]
        if len(days) > 1:
            days = [day for day in days if _names_weekday(text, day, language)] or days
        if days:
            weight = 8 * written.has_year + 3 * is_labelled + 2 * (not written.is_bare)
            weight += is_from_header + is_alone + bool(written.clock)
            weight -= 5 * is_another + 5 * (min(days) > saved + CLOCK_ERROR)
            yield Candidate(written, days, is_from_header, weight)


def _reading(best: Candidate, others: list[Candidate], saved: date) -> tuple[date, str | None]:
    """Returns the day, and why it may be another. Another date of the file settles it, or else the file's own time."""
    written = best.written
    days = [day for day in best.days if day <= saved + CLOCK_ERROR] or best.days
    days = [day for day in days if max(days) - day < MUCH_OLDER]
    confirmed = [day for day in best.days if any(each.days == [day] for each in others)]
    for fitting in (confirmed, [day for day in days if _is_near(day, saved)]):
        if len(fitting) == 1:
            return fitting[0], None
    if not written.has_year:
        return days[0], Message("{} names no year.", written.text)
    if len(days) == 1 or written.is_order_known:
        return days[0], None
    return days[0], Message("{} may also mean {}.", written.text, days[1])


def _names_weekday(text: str, day: date, language: str | None) -> bool:
    from babel.dates import format_date
    from babel.localedata import exists

    locales = ["en", *filter(exists, [(language or "en").partition("-")[0]])]
    names = [format_date(day, width, locale).rstrip(".") for width in ("EEEE", "EEE") for locale in locales]
    return any(re.search(rf"(?i)(?<![^\W\d_]){re.escape(name)}(?![^\W\d_])", text) for name in names)


def _is_near(day: date, saved: date) -> bool:
    return -CLOCK_ERROR <= saved - day <= SAVED_WITHIN
