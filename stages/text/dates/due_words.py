"""The words of a deadline in English and Simplified Chinese. Half of them would often be another day."""

import re

from ..facts import CHINESE_DATE, ENGLISH_DATE, MONTH
from ..grammar import any_of

# What stands between a day and the day that the speaker puts in its place.
SLIP = (
    r"(?:no|sorry|wait|actually|(?:or )?rather|I mean|make (?:that|it)|let's (?:say|do|make it)|scratch that"
    r"|correction)"
)
CHINESE_SLIP = "[哦啊]?，?(?:不对|不是?(?=[，、 ])|我是说|应该是|改[成到为]|算了)"
CORRECTING = (
    rf"(?:[-,.…–— ]{{1,4}}{SLIP}\b){{1,3}}[-,.…–— ]{{1,4}}|(?:[，、… ]{{0,3}}{CHINESE_SLIP}){{1,3}}[，、 ]?(?:还?是)?"
)
LONGEST_CORRECTION = 40

COUNT = r"(?:\d{1,2}|an?|one|two|three|four|five|six|seven|eight|nine|ten|a couple of|a few|the)"
COUNTED = (
    rf"(?:{COUNT} (?:(?:working |business )?days?|weeks?|months?|\w+day) (?:before|ahead of|prior to|after|from|on) )"
)
PLACED = (
    r"(?:,? (?:of |in )?(?:the week after next|(?:next|this) (?:week|month))| after next| (?:after"
    r"|before) (?:the |our |(?-i:(?=[A-Z])))\w+| week\b| in \w+ weeks"
    r"| the \d\d?(?:st|nd|rd|th)\b|,? 20\d\d\b)"
)
DAY_OF_MONTH = r"the \d\d?(?:st|nd|rd|th)\b"
NTH_WEEKDAY = rf"the (?:first|second|third|fourth|last) \w+day (?:of|in) (?:{MONTH}|(?:the|this|next) month)"
ENGLISH = (
    rf"(?:(?:(?:by|before|on|until|no later than) )?(?:{COUNTED}|the week of |a week (?=to))?"
    rf"(?:{NTH_WEEKDAY}|{ENGLISH_DATE}){PLACED}?"
    rf"|(?:by|before) {DAY_OF_MONTH})"
)
ALTERNATIVE = r"(?:,? or (?:maybe )?|, (?:and )?not | )"

CHINESE_COUNT = r"[\d一两二三四五六七八九十]{1,2}个?(?:天|周|星期|礼拜|工作日)"
CHINESE = (
    rf"(?:\d{{4}}年|下(?=下)|大(?=后)|(?:\w{{1,2}}[节假]|年)后的?(?:第.个)?)?(?:{CHINESE_DATE})+(?:[上下中]午|早上|晚上|下班)?"
    rf"(?:的?(?:[之以]?[前后]|提前)的?{CHINESE_COUNT}|的?{CHINESE_COUNT}[之以]?[前后]|[之以]后)?(?:[之以]?[前内])?"
)

DUE = any_of(
    rf"\b{ENGLISH}(?:(?:{CORRECTING}|{ALTERNATIVE})(?:{ENGLISH}|{DAY_OF_MONTH}|the (?:day|week) (?:after"
    rf"|before))){{0,3}}",
    rf"\b(?:(?:by|before) )?{COUNTED}(?:the|our) \w+|\b(?:by|before) (?:the |our )?next meeting\b",
    r"\b(?:by|before) (?:noon|EOD)\b",
    r"\b(?:in|within) \w+ (?:working |business )?(?:days?|weeks?|months?)\b(?! (?:on|from) )",
    rf"\bby (?:the )?close of (?:business|play)|{CHINESE_COUNT}[之以]?[内后]",
    rf"{CHINESE}(?:(?:{CORRECTING}|，?(?:或者?是?|还是|到|至|而?不是)){CHINESE}){{0,3}}",
)


def as_corrected(said: str, due: re.Match[str]) -> re.Match[str]:
    """In 周四给你，不对，周五给你 other words stand between a deadline and the one that takes its place."""
    later = DUE.search(said, due.end())
    between = said[due.end() : later.start()] if later else ""
    is_corrected = len(between) < LONGEST_CORRECTION and re.search(f"(?i){CORRECTING}|改了", between)
    return as_corrected(said, later) if later and is_corrected else due
