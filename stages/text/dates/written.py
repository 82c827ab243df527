"""Find the days that a text spells out, each with every way to read it.

Our patterns say where a date stands, since dateparser's own search takes "1分钟" and "02 월" for dates. dateparser
knows the months' names and each language's order of day and month, and cn2an reads Chinese numerals.
"""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, time
from functools import cache

# Programs write dates in the language of their menus, which need not be that of the meeting.
MENU_LANGUAGES = ("en", "de", "es", "fr", "it", "pt", "nl", "pl", "sv", "da", "fi", "cs", "hu", "tr", "id", "ru", "uk")
YEARS, RECENT_YEARS = range(1980, 2100), 3
ERAS = {"民國": 1911, "民国": 1911, "令和": 2018, "平成": 1988}
MINGUO_YEARS, BUDDHIST_YEARS, BUDDHIST_LEAD = range(100, 150), range(2540, 2640), 543

START, END = r"(?<![\d:])(?<!\d[./])", r"(?![\d:]|[./]\d+[./]\d)"
DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|o\b)?"
MONTH = r"(?<![^\W\d_])(?P<month>[^\W\d_]{3,12})(?![^\W\d_])"
GAP = r"(?:[-_.,/ ]{0,3}(?:(?:of|the|del?) )?)"
# The first that fits a place has it.
YEAR_FIRST = [
    rf"(?:(?P<era>{'|'.join(ERAS)}) ?)?(?<!\d)(?P<year>\d{{1,4}}) ?[年년] ?"
    r"(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?)(?!\d) ?[日일号號]?",
    rf"(?P<era>{'|'.join(ERAS)}) ?(?P<year>\d{{1,3}})[-./](?P<month>\d\d?)[-./](?P<day>\d\d?){END}",
    r"(?<!\d)(?P<year>\d{4})(?P<mark>[-./_ ]|\. )(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)(?![\d:])",
    rf"{START}(?P<year>1[0-4]\d)(?P<mark>[-./])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?){END}",
]
MONTH_BY_NAME = [
    rf"(?<!\d)(?P<year>\d{{4}})[-_. ]{{1,2}}{MONTH}[-_. ]{{1,2}}(?P<day>\d\d?)(?![\d:]|,? \d{{4}})",
    rf"{START}{DAY}{GAP}{MONTH}{GAP}(?P<year>\d{{4}})(?![\d:])",
    rf"{MONTH}{GAP}{DAY}(?:[-_.,/ ]{{1,3}})(?P<year>\d{{4}})(?![\d:])",
    rf"{START}{DAY}(?P<mark>[-_ ]?){MONTH}(?P=mark)(?P<year>['’]?\d\d)(?![\d:]|\.\d\d| ?[ap]m| ?uhr|h\d)",
]
ANY_ORDER = [
    r"(?<!\d)(?P<first>\d\d?)(?P<mark>[-./_ ]|\. )(?P<second>\d\d?)(?P=mark)(?P<third>\d{4})(?![\d:])",
    rf"{START}(?<![a-z])(?P<first>\d\d?)(?P<mark>[-./])(?P<second>\d\d?)(?P=mark)(?P<third>\d\d){END}(?! ?[ap]m)",
]
DIGITS_ALONE = [
    r"(?<!\d)(?P<year>(?:19|20)\d\d)[-_]?(?P<month>\d\d)(?P<day>\d\d)(?=(?:\d{4}|\d{6})?(?!\d))",
    r"(?<!\d)(?P<first>\d\d)(?P<second>\d\d)(?P<third>20\d\d)(?!\d)",
    r"(?<!\d)(?P<year>1[01]\d)(?P<month>\d\d)(?P<day>\d\d)(?!\d)",
    r"(?<!\d)(?P<first>\d\d)(?P<second>\d\d)(?P<third>\d\d)(?!\d)",
]
NO_YEAR = [
    r"(?<!\d)(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?)(?!\d) ?[日일号號]?",
    rf"{MONTH}[-_. ]{{0,2}}(?:the )?{DAY}(?![\d:]|[^\W_])",
    rf"{START}{DAY}{GAP}{MONTH}",
]
AFTERNOON, MORNING = r"p\.? ?m\b|下午|晚上|傍晚|午後|오후", r"a\.? ?m\b|上午|早上|凌晨|午前|오전"
# A recorder's counter starts with 00, and few meetings do.
CLOCK = re.compile(
    r"(?i)(?:[-_ T]?(?!00\d\d(?!\d))(?=\d{4}(?:\d\d)?(?!\d))|\D{1,16}?(?=\d\d?[-_.:h点點時时]))"
    r"(?P<hour>\d\d?)[-_.:h点點時时]?(?P<minute>\d\d)?(?:[-_.:m]?(?P<second>\d\d))?(?!\d)"
    rf"(?:\.\d+)? ?(?:{AFTERNOON}|{MORNING})?\.? ?(?P<utc>(?:Z|UTC|GMT)(?![a-z]| ?[-+]\d))?"
)
CHINESE_NUMERALS = re.compile("[〇○零一二三四五六七八九十百廿卅]+(?= ?[年月日号號])")


@dataclass(frozen=True)
class Written:
    start: int
    end: int
    text: str
    days: list[date]
    """Every reading, the usual one for the language first."""
    clock: time | None
    """Its zone is UTC where the text says so."""
    is_order_known: bool
    """Whether the language has only one order of day and month."""
    is_bare: bool
    """Digits with no marks between them, which may be any number."""
    has_year: bool


def normal(text: str) -> str:
    """The text with plain digits. The places of what days_in finds are places in this."""
    return CHINESE_NUMERALS.sub(_in_digits, unicodedata.normalize("NFKC", text))


def days_in(text: str, language: str | None, today: date) -> list[Written]:
    """text is normal. A day with no year is the last such day up to today."""
    found: list[Written] = []
    language = (language or "en").partition("-")[0]
    for pattern in (*YEAR_FIRST, *MONTH_BY_NAME, *ANY_ORDER, *DIGITS_ALONE, *NO_YEAR):
        for match in _at_every_place(pattern, text):
            is_free = all(match.end() <= each.start or match.start() >= each.end for each in found)
            if is_free and (days := _readings(match.groupdict(), language, today)):
                clock, end = _clock(match)
                is_order_known = language != "en" and len(match.groupdict().get("third") or "") == 4
                facts = (is_order_known, pattern in DIGITS_ALONE, pattern not in NO_YEAR)
                found.append(Written(match.start(), end, match[0].strip(), days, clock, *facts))
    return sorted(found, key=lambda each: each.start)


def month_and_day_in(name: str, today: date) -> Written | None:
    """The 03-16 that begins a name. In other text, or before a unit, such numbers are a range."""
    if not (match := re.match(r"(?i)(\d\d)-(\d\d)(?= )(?! (?:min(?:ute)?s?|h(?:our)?s?)\b| ?分[钟鐘])", name)):
        return None
    orders = dict.fromkeys([(match[1], match[2]), (match[2], match[1])])
    days = [each for month, day in orders for each in _readings({"month": month, "day": day}, "en", today)]
    facts = {"is_order_known": False, "is_bare": False, "has_year": False}
    return Written(0, match.end(), match[0], days, None, **facts) if days else None


def names_no_day(text: str) -> bool:
    """Whether the text is spelled as a date that no calendar has, such as 2026-02-30 or April 31."""
    text, leap_day = normal(text), date(2024, 12, 31)  # Without a year, February 29 may be right.
    patterns = (*YEAR_FIRST, *MONTH_BY_NAME, *ANY_ORDER, *NO_YEAR)
    for match in (match for pattern in patterns for match in _at_every_place(pattern, text)):
        parts = match.groupdict()
        month = parts.get("month") or "0"
        if month.isdecimal() or month_number(month, "en"):
            return not _readings(parts, "en", leap_day)
    return False


@cache
def month_number(word: str, language: str) -> int | None:
    """A short word counts only in English and in this language, or "set" and "out" would be months."""
    import dateparser  # It imports slowly, and most dates are all digits.
    from dateparser.data import language_order

    others = MENU_LANGUAGES if len(word) > 3 else ()
    languages = [code for code in dict.fromkeys(["en", language, *others]) if code in language_order]
    settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    found = dateparser.parse(f"28 {word} 2001", languages=languages, settings=settings)  # type: ignore[arg-type]
    return found.month if found and (found.day, found.year) == (28, 2001) else None


def _at_every_place(pattern: str, text: str) -> Iterator[re.Match[str]]:
    """Unlike finditer, it also finds a date that begins inside something that only looked like one."""
    compiled, at = re.compile(pattern, re.IGNORECASE), 0
    while match := compiled.search(text, at):
        yield match
        at = match.start() + 1


def _in_digits(numerals: re.Match[str]) -> str:
    import cn2an

    spelled = numerals[0].replace("○", "〇").replace("廿", "二十").replace("卅", "三十")
    try:
        return str(int(cn2an.cn2an(spelled, "normal")))
    except (ValueError, KeyError):
        return numerals[0]


def _readings(parts: dict[str, str], language: str, today: date) -> list[date]:
    if "first" in parts:
        orders = _orders(parts, language)
    else:
        month = parts["month"] if parts["month"].isdecimal() else month_number(parts["month"].lower(), language)
        orders = [(parts.get("year"), int(month), int(parts["day"]))] if month else []
    days = []
    for year, month, day in orders:
        last_year = today.year - ((month, day) > (today.month, today.day))
        with suppress(ValueError):
            days.append(date(_year(year, parts.get("era")) if year else last_year, month, day))
    if parts.get("mark") == " " and len(parts.get("year", "")) == 2:  # As in "Week 11 March 15".
        days = [day for day in days if today.year - RECENT_YEARS <= day.year <= today.year]
    return [day for day in dict.fromkeys(days) if day.year in YEARS]


def _orders(parts: dict[str, str], language: str) -> list[tuple[str, int, int]]:
    """Each way to take three numbers as a year, a month and a day, the likeliest first."""
    first, second, third, mark = parts["first"], parts["second"], parts["third"], parts.get("mark")
    day_first, month_first = (third, int(second), int(first)), (third, int(first), int(second))
    usual = _order_in(language)
    is_month_first = usual != "DMY" and not (usual == "MDY" and mark in (".", ". "))
    orders = [month_first, day_first] if is_month_first else [day_first, month_first]
    if len(first) == len(third) == 2:
        is_year_first = usual == "YMD" or not mark  # Most dictaphones write the year first.
        orders.insert(0 if is_year_first else 2, (first, int(second), int(third)))
    return orders


@cache
def _order_in(language: str) -> str:
    from dateparser.data import language_order
    from dateparser.languages.loader import default_loader

    return default_loader.get_locale(language if language in language_order else "en").info["date_order"]


def _year(written: str, era: str | None) -> int:
    year = int(written.lstrip("'’"))
    if era:
        return ERAS[era] + year
    if year in MINGUO_YEARS:
        return ERAS["民國"] + year
    if year in BUDDHIST_YEARS:
        return year - BUDDHIST_LEAD
    return 2000 + year if len(written) < 4 and year < 100 else year


def _clock(day: re.Match[str]) -> tuple[time | None, int]:
    """The time of day that follows a date, and where it ends."""
    if not (found := CLOCK.match(day.string, day.end())):
        return None, day.end()
    hour, minute, second = (int(found[name] or 0) for name in ("hour", "minute", "second"))
    if not (found["minute"] or re.search("[点點時时]", found[0])):
        return None, day.end()
    if re.search(f"(?i){AFTERNOON}|{MORNING}", found[0]) and hour <= 12:
        hour = hour % 12 + (12 if re.search(f"(?i){AFTERNOON}", found[0]) else 0)
    is_utc = found["utc"] or day.string[: day.start()].endswith("GMT")  # So begin Zoom's names.
    try:
        return time(hour, minute, second, tzinfo=UTC if is_utc else None), found.end()
    except ValueError:
        return None, day.end()
