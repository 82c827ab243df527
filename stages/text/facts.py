"""The numbers and dates of a text, as values, however they are written."""

import re
import unicodedata
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise

from text_to_num import alpha2digit

from .terms import plain

SPELLED_LANGUAGES = {"en", "de", "es", "fr", "it", "nl", "pt"}
MONTHS = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
]
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
LATER_DAY = "(?:twent|thirt|(?:four|fif|six|seven|eigh|nin|nine|ten|eleven|twelf)(?:teen)?th)"
# "may" and "march" are verbs too, so they count only with a capital, or beside a day or a preposition.
MONTH = (
    rf"(?:{'|'.join(month for month in MONTHS if month not in ('May', 'March'))}"
    r"|(?-i:Jan|Feb|Mar|Apr|Aug|Sept?|Oct|Nov|Dec)"
    r"|(?-i:March|(?<=\w )May)|(?:(?<=\bof )|(?<=\bin )|(?<=\bby ))(?:may|march)|"
    rf"(?:may|march)(?= \d| {LATER_DAY})|march(?= (?:first|second|third)))\b"
)
ORDINAL = r"(?:\d{1,2}(?:st|nd|rd|th)?|(?:twenty[- ]|thirty[- ])?(?:first|second|third|\w{3,}th))\b"
PERIOD = rf"(?:{'|'.join(WEEKDAYS)}|weekend|week|month|quarter|year)"
NAMED_DAYS = {
    "day after tomorrow": "后天",
    "tomorrow": "明天|明早|明晚|明日",
    "today": "今天|今晚|今日|tonight|end of (?:the )?day|EOD|this (?:morning|afternoon|evening)",
    "yesterday": "昨天|昨晚|昨日",
}
ENGLISH_DATE = (
    rf"(?:the )?{ORDINAL} (?:of )?{MONTH}|(?:(?:the )?end of )?{MONTH}(?: (?:the )?{ORDINAL})?"
    rf"|(?:the )?end of (?:the |this |next )?(?:{PERIOD}|day)\b"
    rf"|(?:next|this|last) {PERIOD}\b|(?:{'|'.join(WEEKDAYS)})\b"
    r"|(?:the )?day after tomorrow|tomorrow|today|tonight|this (?:afternoon|evening)"
)
DAY_NUMBER = r"[\d一二三四五六七八九十]{1,3}"
CHINESE_WEEK = "(?:周|星期|礼拜)"
CHINESE_DATE = (
    rf"(?:[下这本上]个?)?{CHINESE_WEEK}[一二三四五六日天]|[下这本上]个?(?:{CHINESE_WEEK}|月底?|季度?)"
    rf"|{DAY_NUMBER}月[份底初]?|{DAY_NUMBER}[号日]"
    r"|[今明后昨]天|[今明]晚|[月年]底|[今明去]年|周末"
)
PERIODS = {
    "this week": f"(?:this|end of(?: the)?) week\\b|[这本]个?{CHINESE_WEEK}(?![一二三四五六日天])",
    "this month": "(?:this|end of(?: the)?) month|[这本]个?月|(?<![\\d一二三四五六七八九十下个])月底",
    "this quarter": "(?:this|end of(?: the)?) quarter|[这本]个?季",
    "this year": "(?:this|end of(?: the)?) year|今年|(?<![明去])年底",
    "the weekend": "weekend|周末",
}
CHINESE_DIGITS = {
    digit: value
    for value, digits in enumerate(["零〇", "一幺", "二两", "三", "四", "五", "六", "七", "八", "九"])
    for digit in digits
}
CHINESE_UNITS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
CHINESE_NUMBER = re.compile(
    rf"(?:\d+(?:\.\d+)?(?= ?[百千万亿]) ?|[{''.join([*CHINESE_DIGITS, *CHINESE_UNITS])}])+"
    r"(?:点[零一二三四五六七八九]+(?![十刻])[万亿]?)?"
)
CHINESE_IDIOMS = re.compile(
    r"百分之|百分[点比]|老百姓|第三方|[统唯]一|之一(?![十百])|(?<![\d零一二两三四五六七八九十百千万亿])"
    r"(?:十分(?![钟之])|千万(?=[不别要])|万一|零[售件食]|一[些样起定直般下致旦切]|一点(?![零一二三四五六七八九]))"
)
SCALES = {"k": 10**3, "thousand": 10**3, "m": 10**6, "million": 10**6, "b": 10**9, "bn": 10**9, "billion": 10**9}
DIGITS = re.compile(
    rf"(?i)(\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+)(?:[.,](\d+))?"
    rf"(?:(k|m|bn?)\b| ({'|'.join(name for name in SCALES if len(name) > 2)})\b)?"
)
LOOSE_NUMBERS = {
    r"\bhalf\b|一?半": (0.5, 50, 30),
    r"\b(?:couple|both|double|twice|pair)\b|[双俩]": (2,),
    r"\bdozen\b": (12,),
    r"\b(?:an?|single)\b": (1,),
}


@lru_cache(maxsize=2**14)
def dates(text: str) -> frozenset[str]:
    """Such as "Friday", "March" and "next week", said in English or Chinese. Days of a month count as numbers."""
    said = _normal(text)
    found = {month for name in re.findall(rf"(?i)\b{MONTH}", said) for month in MONTHS if month[:3] == name[:3].title()}
    found |= {
        MONTHS[int(value) - 1]
        for name in re.findall(f"({DAY_NUMBER}) ?月", said)
        if 1 <= (value := _chinese_value(name)) <= 12
    }
    found |= {day for day in WEEKDAYS if re.search(rf"(?i)\b{day}", said)}
    found |= {
        WEEKDAYS[min("一二三四五六日天".index(day), 6)]
        for day in re.findall(f"{CHINESE_WEEK}([一二三四五六日天])", said)
    }
    for name, others in NAMED_DAYS.items():
        said, count = re.subn(f"(?i){name}|{others}", " ", said)
        found |= {name} if count else set()
    for which, prefix, year in (("next", "下", "明"), ("last", "上", "去")):
        for period, others in (
            ("week", f"{which} (?:{'|'.join(WEEKDAYS)})|{prefix}一?个?{CHINESE_WEEK}"),
            ("month", f"{prefix}一?个?月"),
            ("quarter", f"{prefix}一?个?季"),
            ("year", f"{year}年"),
        ):
            found |= {f"{which} {period}"} if re.search(f"(?i){which} {period}|{others}", said) else set()
    return frozenset(found | {name for name, pattern in PERIODS.items() if re.search(f"(?i){pattern}", said)})


@lru_cache(maxsize=2**14)
def numbers(text: str, language: str | None) -> frozenset[float]:
    """The numbers that a text states. A lone "one" or "一" is mostly an article, and does not count."""
    said = re.sub(
        rf"(?i)\bfirst(?= (?:of )?{MONTH})|(?:(?<=\w the )|(?<=[yhlert] ))first\b(?<!\bat first)(?=[.,]|$)",
        "1",
        _normal(text),
    )
    return frozenset(_values(said, language, lone_one_counts=False))


@lru_cache(maxsize=2**14)
def possible_numbers(text: str, language: str | None) -> frozenset[float]:
    """All that speech may have meant: "twelve fifty" is 12 and 50, 12.5 or 1250."""
    said = _normal(text)
    values = _values(said, language, lone_one_counts=True)
    found = set(values)
    for first, second in pairwise(values):
        price = rf"(?i)(?<![\d.]){first:g} (?:(?:euro|dollar|pound)s? )?{second:g}(?!\d)"
        if re.search(price, _in_digits(said, language, 0)) and 10 <= second < 100:
            found |= {round(first + second / 100, 6), first * 100 + second}
    found |= {int(whole) + 0.5 for whole in re.findall(r"(\d+) and (?:a|1) half", _in_digits(said, language, 0))}
    # In "two or three million" the scale is said once.
    for low, scale in re.findall(r"(\d+) ?(?:to|or|-|到|至) ?\d+?(0{3,})\b", _in_digits(said, language, 0)):
        found.add(int(low) * 10 ** len(scale))
    return frozenset(
        found | {value for pattern, loose in LOOSE_NUMBERS.items() if re.search(pattern, said) for value in loose}
    )


def without_facts(text: str, language: str | None = "en") -> str:
    said = re.sub(rf"(?i)\b(?:{ENGLISH_DATE})|{CHINESE_DATE}", " ", _normal(text))
    said = CHINESE_NUMBER.sub(lambda found: " " if len(found[0]) > 1 else found[0], said)
    return re.sub(r"(?i)\d+(?:st|nd|rd|th)?|percent|million|billion", " ", _in_digits(said, language, 0))


def in_digits(text: str, language: str | None) -> str:
    said = CHINESE_NUMBER.sub(lambda found: f"{_chinese_value(found[0]):g}", _normal(text))
    return _in_digits(said, language, 0)


def _normal(text: str) -> str:
    said = plain(unicodedata.normalize("NFKC", text))
    return re.sub(
        r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)\b", lambda day: f"{day[3]} {MONTHS[int(day[2]) - 1]} {day[1]}", said
    )


def _in_digits(said: str, language: str | None, threshold: float) -> str:
    digits = alpha2digit(said, language if language in SPELLED_LANGUAGES else "en", threshold)
    # "1.5 million" comes out as two numbers.
    return re.sub(
        r"(?<![\d,.])(\d{1,3}(?:\.\d+)?) (1(?:000)+)\b", lambda pair: f"{float(pair[1]) * int(pair[2]):.0f}", digits
    )


def _values(said: str, language: str | None, lone_one_counts: bool) -> list[float]:
    said = CHINESE_IDIOMS.sub(" ", re.sub(f"{CHINESE_WEEK}[一二三四五六]|{DAY_NUMBER} ?月", " ", said))

    def spelled(found: re.Match[str]) -> str:
        is_article = found[0] == "一" and not said[found.end() :].startswith(tuple("号日年倍"))
        return " " if is_article and not lone_one_counts else f" {_chinese_value(found[0]):f} "

    values = []
    for whole, decimals, letter, word in DIGITS.findall(
        _in_digits(CHINESE_NUMBER.sub(spelled, said), language, 0 if lone_one_counts else 1.5)
    ):
        with suppress(ValueError):
            values.append(
                round(float(f"{whole.replace(',', '')}.{decimals or 0}") * SCALES.get((letter or word).lower(), 1), 6)
            )
    return values


def _chinese_value(written: str) -> float:
    """Reads a Chinese number, also as it is spoken: 三千五 is 3500, 二零二六 is 2026, and 1.5万 is 15000."""
    whole, _, decimals = written.replace(" ", "").partition("点")
    if decimals:
        digits = "".join(str(CHINESE_DIGITS[digit]) for digit in decimals if digit in CHINESE_DIGITS)
        return (_chinese_value(whole) + float(f"0.{digits}")) * CHINESE_UNITS.get(decimals[-1], 1)
    total = section = number = 0.0
    unit = 1
    for token in re.findall(r"\d+(?:\.\d+)?|.", whole):
        if token not in CHINESE_UNITS:
            number = number * 10 + (CHINESE_DIGITS[token] if token in CHINESE_DIGITS else float(token))
            unit = 1 if token in "零〇" else unit
        elif (unit := CHINESE_UNITS[token]) < 10**4:
            section, number = section + (number or 1) * unit, 0
        else:
            below = total if total < unit else 0
            total, section, number = total - below + ((below + section + number) or 1) * unit, 0, 0
    return total + section + number * max(1, unit // 10 if number < 10 else 1)
