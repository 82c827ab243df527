"""A meeting's title and date, from the lines above its transcript."""

import re
from contextlib import suppress
from datetime import datetime

from ..store.dates import date_in_name
from ..text.titles import title_in_name

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = rf"(?P<month>{'|'.join(MONTHS)})[a-z]*\.?"
DAYS = [
    rf"(?i)\b{MONTH} (?P<day>\d\d?), (?P<year>\d{{4}})",
    rf"(?i)\b(?P<day>\d\d?)\.? {MONTH},? (?P<year>\d{{4}})",
    r"(?P<year>\d{4}) ?[-/年] ?(?P<month>\d\d?) ?[-/月] ?(?P<day>\d\d?)",
]
TIME = re.compile(r"(?i)(下午|晚上)?\s*\b(\d\d?):(\d\d)(?::\d\d)?\s*([ap])?")
PROGRAM_ADDS = re.compile(r"(?i)\s*[-–]\s*(?:Transcript|Meeting Recording|Meeting Transcript|会议录制|會議錄製)$")


def date_in(header: list[str]) -> datetime | None:
    for line in header:
        for found in filter(None, (re.search(pattern, line) for pattern in DAYS)):
            month = int(found["month"]) if found["month"].isdigit() else MONTHS.index(found["month"].lower()) + 1
            hour = minute = 0
            if time := TIME.search(line, found.end()):
                half, hour, minute = "p" if time[1] else (time[4] or "").lower(), int(time[2]), int(time[3])
                hour = hour % 12 + (12 if half == "p" else 0) if half else hour
            with suppress(ValueError):
                return datetime(int(found["year"]), month, int(found["day"]), hour, minute)
    return next(filter(None, map(date_in_name, header)), None)


def title_in(header: list[str]) -> str | None:
    """The title, if Teams or Meet marks one. Other lines there hold keywords and people."""
    return next((title_in_name(PROGRAM_ADDS.sub("", line)) for line in header if PROGRAM_ADDS.search(line)), None)
