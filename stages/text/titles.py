"""Tell a name that a person chose from one that a recorder made up, and the series that a title belongs to."""

import calendar
import re
from datetime import date

from .chinese import folded
from .dates.written import days_in, normal

# What recorders and programs put in a file's name.
NOT_A_TITLE = re.compile(
    r"(?i)(?<![a-z])(?:new|my|rec|record(?:ing)?s?|audio|video|voice|memo|note|only|track|transcript|untitled|meeting"
    r"|zoom|gmt|ptt|aud|wa|whatsapp|img|vid|mov|at|[ap]m|copy|final|clip|call|file|output|sample|test|subtitles|captions)"
    r"(?![a-z])|新?[录錄]音|[语語]音|[标標][准準]|[会會][议議]|[备備]忘[录錄]|[年月日]"
)
STAMP = re.compile(r"(?i)(?<![a-z\d])(?:GMT)?\d{4}[\d\s_.:年月日T-]{3,}(?:at [\d.: ]+)?(?:[ap]m\b)?|\(\d+\)$")

NUMERALS = "[一二三四五六七八九十百零]+"
MONTH = "|".join([*calendar.month_name[1:], *(rf"{name}(?=\.? \d)" for name in calendar.month_abbr[1:])])
IDENTIFIER = re.compile(r"\b([A-Z]{2,5}[- ]?(?!20[0-3]\d\b)\d{4,})\b")
COUNTING = re.compile(
    rf"(?i)第? ?(?:\d+|(?<=第){NUMERALS}) ?[次期屆届场場週周季回](?:度)?(?:[会會][议議](?=$))?|(?:\d+"
    rf"|{NUMERALS}) ?[年月]份?"
    r"|(?<![a-z\d])(?:(?:no|nr|number|week|wk|kw|w|q|part|session|ep|vol)\.? ?|# ?)?\d[\d.:/-]*(?:st|nd"
    r"|rd|th)?(?![a-z\d])"
    rf"|(?<=[a-z]{{3}})\d+$|(?<!with )\b(?:{MONTH})\b(?=[\W\d]*$)|^(?:{MONTH})\b"
    r"|\b(?:mon|tues?|wed|thur?s?|fri)\b\.?(?=\W*$)"
)


def title_in_name(stem: str) -> str | None:
    """A name that a person chose is the best title. "REC0012" and "en-standup" are not such names."""
    name = " ".join(STAMP.sub(" ", _without_dates(stem)).replace("_", " ").split()).strip(" -–.,")
    name = re.sub(r" ?[(（] ?(?:GMT[-+]?\d*)? ?[)）]", "", name)
    is_dated = _without_dates(stem) != stem  # Then even "ops-call" was chosen, to go with the date.
    name = name.replace("-", " ") if is_dated and " " not in name else name
    words = re.findall(r"[^\W\d_]{2,}", NOT_A_TITLE.sub(" ", name))
    is_chosen = words and (" " in name or name[:1].isupper() or not name.isascii()) and not re.search(r"\d{4}", name)
    return (
        name
        if is_chosen and max(map(len, words)) >= (4 if name.isascii() and not (is_dated and " " in name) else 2)
        else None
    )


def series_in(title: str) -> str:
    """The title without its date and its number."""
    parts = IDENTIFIER.split(_without_dates(title))
    parts[::2] = [COUNTING.sub(" ", part) for part in parts[::2]]
    name = " ".join("".join(parts).split())
    return re.sub(r" ?[(（\[] ?[)）\]]", "", name).strip(" -–—.,:：#/|·")


def series_key(name: str) -> str:
    """Equal for names that differ in case, script, punctuation, or in ending with "meeting"."""
    letters = re.sub(r"[\W_]", "", folded(name).casefold())
    return re.sub(r"(?<=.)(?:meeting|会议)$", "", letters)


def numbers_in(title: str) -> list[int]:
    """Those that count a meeting in its series."""
    text = re.sub(f"(?<=第)({NUMERALS})", lambda number: normal(f"{number[1]}号"), _without_dates(title))
    return [int(digits) for digits in re.findall(r"\d{1,9}", text)]


def _without_dates(name: str) -> str:
    """A name with no date stays as it is."""
    text = normal(name)
    found = days_in(text, None, date.today()) if re.search(r"\d", text) else []
    for each in reversed(found):
        text = f"{text[: each.start]} {text[each.end :]}"
    return text if found else name
