"""A due date as it was said, as a day of the calendar. Where people would count differently, there is none.

These rules are our own, since dateparser reads few spoken deadlines, and never says that it is unsure.
"""

import calendar
import re
from datetime import date, timedelta
from functools import cache

from babel import Locale

from ..facts import in_digits
from ..terms import plain
from .due_words import CORRECTING
from .written import days_in, normal

LANGUAGES = ("en", "zh", "ja", "ko", "de", "es", "fr", "it", "pt")
DAYS_AHEAD = {
    r"大后天": 3,
    r"day after tomorrow|后天|明后日|あさって|모레|übermorgen"
    r"|pasado mañana|après-demain|dopodomani|depois de amanhã": 2,
    r"tomorrow|明[天早晚日儿]|あした|내일|(?<!heute )(?<!am )\bmorgen|(?<!la )(?<!esta )mañana"
    r"|demain|domani|amanhã": 1,
    r"today|tonight|this (?:morning|afternoon|evening)|今[天早晚日夜儿]|本日|오늘|heute|\bhoy"
    r"|esta (?:mañana|tarde|noche)|aujourd|ce soir|cet après|oggi|stasera|hoje": 0,
}
SAME_DAY = r"(?:end|close) of (?:the )?(?:day|play|business)|\beod\b|^(?:[下中]午|晚上|下班)[之以]?前?$"
WEEK = r"week|周|星期|礼拜|週|주|woche|semana|semaine|settimana"
MONTH = r"month|月|달|monat|\bm[eê]s\b|mois|mese"
NEXT = r"next|coming|下(?![午班旬])|[来翌]|다음|nächste|kommende|pr[oó]xim|que v[ie]|prochain|prossim"
END = r"\bend\b|[底末]|말|ende\b|\bfi[nm]"
UNCLEAR = (
    r"\b(?:or|oder|o|ou|after|last|every|each|following|nach|jede\w?|übernächste\w?|después|cada|après|chaque|year)\b"
    r"|[或每]|还是|下下下|再来|上[个周礼星]|(?<![天周期拜])[之以]后|提前|[前后]\d|(?:前|后)的|[到至]周"
    r"|\bnot\b|\bweek of\b"
    r"|(?:day|week|month|night|evening|end)s? (?:before|ahead|prior|from|early)|\b(?:between|through|to)\b"
    r"|(?:tage?n?|wochen?) vor|(?:días?|semanas?) antes|(?:jours?|semaines?) avant|giorni prima|dias antes"
    r"|[明年]年|[周期拜]\d\d|(?<![\d月])\d\d?[-/.]\d\d?(?![\d:.-])"
    r"|day week|week (?:on|from|to)|\d(?:st|nd|rd|th) (?!of |at |jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)\w"
)
CLOCK = r"\d{1,2}(?:[:.h]\d\d)? ?(?:[ap]\.?m\b|o'clock|uhr|点|时|시|h\b)|\d{1,2}:\d\d|(?:\bat|\bum|a las) \d{1,2}"
UNIT = r"(?P<unit>days?|weeks?|天|周|星期|礼拜)"
# "two days before March 20", "3月20号前两天" and "3月20号的两天前".
OFFSETS = [
    rf"(?:by |on |at least )?(?P<count>\d+|a|the(?= day)) {UNIT} "
    r"(?P<way>before|ahead of|prior to|after|from|(?<=week )on) (?P<base>.+)",
    rf"(?P<base>.+?)的?(?P<way>[之以]?[前后]|提前)的?(?P<count>\d+)个?{UNIT}(?:[之以]?[前内])?",
    rf"(?P<base>.+?[号日的])(?P<count>\d+)个?{UNIT}(?P<way>[之以]?[前后])",
]
WEEK_AFTER_NEXT = r"(?:the )?week after next|下下个?(?=周|星期|礼拜)|再来(?=周)"
# 两三天 is two or three days.
RANGE = re.compile("(?<![周期拜])[一两二三四五六七八][两二三四五六七八九]个?(?:天|周|星期|礼拜|月)|[节假年]后")
ORDINALS = {"first": 1, "second": 2, "third": 3}
# A day of the year that is further off has more likely passed.
FURTHEST_DAYS = 270


def due_date(due: str, day: date | None, language: str | None) -> date | None:
    """day is the meeting's."""
    language = language if language in LANGUAGES else "en"
    try:
        meant = _as_corrected(plain(due).lower(), language)
        return _day(meant, day, language) if meant else None
    except (ValueError, OverflowError):  # There is no such day.
        return None


def _as_corrected(due: str, language: str) -> str | None:
    """Of "by Tuesday, no, Thursday" the last day holds. In "next Tuesday, no, Thursday" its week is unclear."""
    *earlier, last = re.split(
        CORRECTING, re.sub(r"(?:, (?:and )?not |，?而?不是(?![，、 ])).*", "", due), flags=re.IGNORECASE
    )
    months = _names(language)[1]
    for is_placed in (lambda said: re.search(f"{NEXT}|月", said), lambda said: _named(said, months)):
        if any(map(is_placed, earlier)) and not (is_placed(last) or re.search("this|[这本今明后]|to(?:day|mor)", last)):
            return None
    return last


def _day(due: str, day: date | None, language: str) -> date | None:
    if RANGE.search(due):
        return None
    said = re.sub(CLOCK, " ", _normal(re.sub(r"week (?=to(?:day|morrow))", "week from ", due), language)).strip()
    for found in filter(None, (re.fullmatch(pattern, said) for pattern in OFFSETS)):
        if found["base"] == "tomorrow" and found["count"] == "the":  # The day after tomorrow is a name.
            break
        base = _day(re.sub(r"^now$", "today", found["base"]), day, language)
        days = int(found["count"] if found["count"].isdecimal() else 1) * (1 if found["unit"][0] in "d天" else 7)
        counted = base and base + timedelta(days if re.search("after|from|on|后", found["way"]) else -days)
        return counted if counted and counted >= (day or counted) else None
    if re.search(r"\d{4}|\d\d?年|\d[./]\d\d?[./]\d", text := normal(due)) and not re.search(r"\bor\b|或", text):
        written = [each for each in days_in(text, language, day or date.today()) if each.has_year]
        if len(written) == 1 and not re.search(r"after|before .*before|\w before|[之以]后", text):
            return written[0].days[0] if len(written[0].days) == 1 or written[0].is_order_known else None
    if day is None:
        return None
    if re.search(WEEK_AFTER_NEXT, said):
        return _counted(re.sub(WEEK_AFTER_NEXT, "next week ", said), day + timedelta(7), language)
    return _counted(said, day, language)


def _normal(due: str, language: str) -> str:
    said = re.sub(
        rf"(?<![y-] )(?<!-)\b(?:{'|'.join(ORDINALS)})\b",
        lambda word: f"{ORDINALS[word[0]]}th",
        due.replace("first thing", ""),
    )
    said = re.sub("(?<=[周週期拜])[日天]", "7", said)
    return in_digits(said, language)


def _counted(said: str, day: date, language: str) -> date | None:
    if re.search(UNCLEAR, re.sub("day after tomorrow", "", said)):
        return None
    weekdays, months = (_named(said, names) for names in _names(language))
    weekdays |= {int(number) - 1 for number in re.findall(r"(?:周|星期|礼拜)([1-7])", said)}
    months |= {int(number) for number in re.findall(r"(\d\d?) ?[月월]", said)}
    said = re.sub(r"(?:(?<=周)|(?<=星期)|(?<=礼拜))[1-7]|\d\d? ?(?=[月월])|[月火水木金土日]曜日?", "", said)
    counts, is_next = [int(number) for number in re.findall(r"\d+", said)], bool(re.search(NEXT, said))
    if max(len(weekdays), len(months), len(counts)) > 1:
        return None
    for pattern, days in DAYS_AHEAD.items():
        if re.search(pattern, said):
            return None if weekdays or months else day + timedelta(days)
    if length := re.search(r"(?:in|within) (\d+|a) (day|week)|(\d+)个?(天|周|星期|礼拜)[之以]?[内后]", said):
        days = (counts or [1])[0] * (1 if {"day", "天"} & set(length.groups()) else 7)
        return None if weekdays or months or "half" in said else day + timedelta(days)
    is_day_of_month = counts and (months or re.search(r"\d(?:st|nd|rd|th|[号日일.])|\b(?:el|le|il|dia|día) \d", said))
    if is_day_of_month or (re.search(END, said) and (months or re.search(MONTH, said))):
        found = _in_month(day, min(months, default=None), counts[0] if counts else None, is_next + ("下下" in said))
        return found if found and weekdays <= {found.weekday()} else None
    if weekdays and not (months or counts or re.search(MONTH, said) or "下下" in said):
        names_week = bool(re.search(WEEK if is_next else "this week|[这本]", said))
        return _weekday(day, min(weekdays), is_next, names_week)
    return day if re.fullmatch(rf"(?:by |before )?(?:the )?(?:{SAME_DAY})", said.strip()) else None


def _in_month(day: date, month: int | None, number: int | None, months_ahead: int) -> date | None:
    """The day with this number in the month that is meant. With no number, it is the month's last day."""
    has_passed = number is not None and number < day.day
    ahead = (month - day.month) % 12 if month else months_ahead or int(has_passed)
    year, index = divmod(day.year * 12 + day.month - 1 + ahead, 12)
    found = date(year, index + 1, number or calendar.monthrange(year, index + 1)[1])
    return found if 0 <= (found - day).days <= FURTHEST_DAYS else None


def _weekday(day: date, weekday: int, is_next: bool, names_week: bool) -> date | None:
    ahead = weekday - day.weekday()
    if not is_next and names_week:  # "Monday this week" may have passed.
        return day + timedelta(ahead) if ahead >= 0 else None
    if not is_next:
        return day + timedelta(ahead % 7) if ahead else None
    # To some, "next Friday" is the coming one and to others that of next week. On a Sunday, so is "next week".
    is_clear = day.weekday() != calendar.SUNDAY and (names_week or ahead <= 0)
    return day + timedelta(ahead + 7) if is_clear else None


def _named(said: str, names: dict[str, int]) -> set[int]:
    return {
        number for name, number in names.items() if re.search(rf"(?<![a-z]){name}(?:s|\w*(?:ag|nd))?(?![a-z])", said)
    }


@cache
def _names(language: str) -> tuple[dict[str, int], dict[str, int]]:
    """The names of weekdays and of months, with their numbers. Names that are numbers are left out."""
    locale = Locale.parse("en" if language == "zh" else language)
    weekdays = {re.sub("(?<=曜)日|-feira", "", name.lower()): n for n, name in locale.days["format"]["wide"].items()}
    months = {name.lower(): n for n, name in locale.months["format"]["wide"].items() if not name[0].isdigit()}
    return weekdays, months | ({name[:3]: n for name, n in months.items()} | {"sept": 9} if language == "en" else {})
