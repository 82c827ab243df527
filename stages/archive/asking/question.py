"""What a question says besides its subject: when, who, and whether it is after a decision or a task."""

import calendar
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta

from ...text.terms import STOP_WORDS, TOKEN, plain, stem, terms, word_set
from ...text.words import LETTER

MONTHS = [name.lower() for name in calendar.month_name[1:]]
CHINESE_MONTHS = ["一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二"]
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
NAMED = re.compile(
    r"(?P<iso>(?:19|20)\d\d[-/]\d\d?(?:[-/]\d\d?)?)"
    rf"|\b(?:in|on|during|of|from|last|the) (?:(?P<before>\d\d?)(?:st|nd|rd|th)? (?:of )?)?"
    rf"(?P<name>{'|'.join(MONTHS)})\b"
    r"(?: (?P<after>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? (?P<year>\d{4}))?"
    rf"|(?:(?P<nian>\d{{4}}) ?年 ?)?(?P<yue>\d\d?|十[一二]|[一二三四五六七八九十]) ?月份?(?:(?P<ri>\d\d?)[日号])?"
    r"|\bin (?P<alone>20\d\d)\b"
)
SPEAKING = re.compile(
    r"\b(?:decide|say|said|discuss|agree|talk|mention|promise|settle|meeting|call)|决定|说|讨论|会议|会上|开会|提到"
)
DECIDING = re.compile(r"\b(?:deci[ds]|agree|settle|cho[os]|pick|end(?:ed)? up|in the end|final)|决定|最后|最终|结论|选")
TASK = re.compile(r"\bwho(?:'s| is| will| was| has)\b|\b(?:promise|deadline|due)|谁")
ASKING = word_set(
    "decide decided decision agree agreed discuss discussed meeting end ended mention "
    "决定 讨论 会议 最终 多少 哪个 哪些"
)


@dataclass(frozen=True)
class Question:
    text: str
    words: list[str]
    people: list[str]
    period: tuple[date, date] | None
    """Its first and last day."""
    is_about_period: bool
    """Otherwise the date may be what was talked about: "What did we plan for March?"."""
    sections: list[str]


def understand(typed: str, today: date, speakers: Iterable[str]) -> Question:
    said = plain(typed).lower()
    period, (start, end), is_relative = _period(said, today)
    is_about_period = bool(period and SPEAKING.search(said)) and (
        is_relative or bool(re.search(r"meeting|call|会|\d{4}", said))
    )
    text = f"{typed[:start]} {typed[end:]}" if is_about_period and len(said) == len(typed) else typed
    people = [name for name in speakers if _is_named(name, typed)]
    sections = [name for name, words in (("decisions", DECIDING), ("actions", TASK)) if words.search(said)]
    return Question(" ".join(text.split()), _words(text), people, period, is_about_period, sections)


def _words(text: str) -> list[str]:
    """The question's content words as they were typed, since the catalog stems them in its own way."""
    found = re.findall(r"\d+(?:\.\d+)+", text)
    for chinese, unspaced, word in TOKEN.findall(plain(text).casefold()):
        if not word:
            found += terms(chinese or unspaced)
        elif len(word) > 1 and word not in STOP_WORDS:
            found.append(word)
    return list({stem(word): word for word in found if word not in ASKING}.values())


def _is_named(name: str, typed: str) -> bool:
    """Whether the question has the whole name, or its first word with its capital: "Will" is not "will"."""
    whole, first = re.escape(plain(name)), re.escape(plain(name).split()[0])
    either = rf"(?<!^){whole}" if name.lower() in STOP_WORDS else rf"(?i:{whole})"
    if " " in name:
        either += rf"|(?<!^){first}"
    return len(name) > 1 and bool(re.search(rf"(?<!{LETTER})(?:{either})(?!{LETTER}| \d)", plain(typed)))


def _period(said: str, today: date) -> tuple[tuple[date, date] | None, tuple[int, int], bool]:
    """Returns the period that the question names, where it names it, and whether it counts from today."""
    if (found := NAMED.search(said)) and (period := _named(found, today - timedelta(365 if "去年" in said else 0))):
        return period, found.span(), False
    for pattern, (unit, back) in RELATIVE.items():
        if found := re.search(pattern, said):
            return _counted(unit, back, today), found.span(), True
    if found := re.search(r"\b(?:last|past) (\d{1,3}) (day|week|month)s\b", said):
        days = int(found[1]) * {"day": 1, "week": 7, "month": 31}[found[2]]
        return (today - timedelta(days), today), found.span(), True
    return None, (0, 0), False


def _counted(unit: str, back: int, today: date) -> tuple[date, date]:
    if unit == "day":
        return today - timedelta(back), today - timedelta(back)
    if unit == "week":
        monday = today - timedelta(today.weekday() + 7 * back)
        return monday, monday + timedelta(6)
    if unit == "month":
        inside = today.replace(day=1) - timedelta(back)
        return _whole(inside.year, inside.month)
    return _whole(today.year - back)


def _named(found: re.Match[str], today: date) -> tuple[date, date] | None:
    """The period that a date names. With no year, it is the last such time that has begun."""
    if found["alone"]:
        return _whole(int(found["alone"]))
    year, day = found["year"] or found["nian"], found["before"] or found["after"] or found["ri"]
    if found["iso"]:
        year, month, day = [*map(int, re.split("[-/]", found["iso"])), None][:3]
    elif found["name"]:
        month = MONTHS.index(found["name"]) + 1
    else:
        month = int(found["yue"]) if found["yue"].isdigit() else CHINESE_MONTHS.index(found["yue"]) + 1
    year = int(year or today.year - ((month, int(day or 1)) > (today.month, today.day)))
    try:
        return (named := date(year, month or 0, int(day)), named) if day else _whole(year, month)
    except ValueError:
        return None


def _whole(year: int, month: int | None = None) -> tuple[date, date]:
    if month is None:
        return date(year, 1, 1), date(year, 12, 31)
    return date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1])
