"""Numbers as words. Synthesizers stumble on digits."""

import re
from contextlib import suppress
from functools import cache

from babel import Locale, UnknownLocaleError
from babel.numbers import get_decimal_symbol, get_group_symbol
from unicode_rbnf import FormatPurpose, RbnfEngine

CURRENCIES = {"$": "dollars", "£": "pounds", "€": "euros"}
LONGEST_NUMBER_DIGITS = 9


def spelled_out(text: str, language: str) -> str:
    """In a language that the library lacks, the digits stay."""
    code = language.partition("-")[0]
    try:
        rules, point, group = _rules(code), get_decimal_symbol(code), get_group_symbol(code)
    except (ValueError, UnknownLocaleError):
        return text

    def words(number: str, purpose: FormatPurpose = FormatPurpose.CARDINAL) -> str:
        with suppress(Exception):  # The rules of some languages lack a purpose.
            return rules.format_number(int(number), purpose).text
        return number

    def digit_by_digit(digits: str) -> str:
        return ("" if code in ("zh", "ja") else " ").join(map(words, digits))

    def number(found: re.Match[str]) -> str:
        whole, _, fraction = found[0].replace(group, "").partition(point)
        if len(whole) > LONGEST_NUMBER_DIGITS or (whole[0] == "0" and not fraction):
            return digit_by_digit(whole)
        if fraction:
            return rules.format_number(f"{whole}.{fraction}").text
        is_year = re.fullmatch(r"(?:19|20)\d\d", found[0]) and (
            code not in ("zh", "ja") or found.string[found.end() :][:1] == "年"
        )
        if is_year and code in ("zh", "ja"):  # The library drops a year's zeros.
            return digit_by_digit(whole)
        return words(whole, FormatPurpose.YEAR if is_year else FormatPurpose.CARDINAL)

    if code == "en":
        text = re.sub(
            r"([$£€]) ?(\d(?:[\d,.]*\d)?(?: (?:thousand|[mb]illion))?)", lambda m: f"{m[2]} {CURRENCIES[m[1]]}", text
        )
        text = re.sub(r"(\d) ?%", r"\1 percent", re.sub(r"\b(\d\d?):00\b", r"\1", text))
        text = re.sub(r"\b(\d{1,9})(?:st|nd|rd|th)\b", lambda found: words(found[1], FormatPurpose.ORDINAL), text)
        text = re.sub(r"(?<=\d):(?=\d)|(?<=\d)(?=[A-Za-z])|(?<=[A-Za-z])(?=\d)", " ", text)
    elif code == "zh":
        text = re.sub(r"(\d+(?:\.\d+)?) ?[%％]", r"百分之\1", text)
    text = re.sub(rf"[0-9]+(?:{re.escape(group)}[0-9]{{3}}\b)*(?:{re.escape(point)}[0-9]+)?", number, text)
    return text.replace("〇", "零")  # Synthesizers take the round zero for a symbol.


@cache
def _rules(code: str) -> RbnfEngine:
    return RbnfEngine.for_language(Locale.parse(code).language)
