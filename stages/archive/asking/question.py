"""What a question says besides its subject: when, who, and whether it is after a decision or a task."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from ...text.dates.periods import Period, period_in
from ...text.dates.written import normal
from ...text.terms import STOP_WORDS, TOKEN, plain, stem, terms, word_set
from ...text.titles import numbers_in
from ...text.words import LETTER

SPEAKING = re.compile(
    r"\b(?:decide|say|said|discuss|agree|talk|mention|promise|settle|meeting|call)|决定|说|讨论|会议|会上|开会|提到|场会"
)
DECIDING = re.compile(r"\b(?:deci[ds]|agree|settle|cho[os]|pick|end(?:ed)? up|in the end|final)|决定|最后|最终|结论|选")
TASK = re.compile(r"\bwho(?:'s| is| will| was| has)\b|\b(?:promise|deadline|due)|谁")
NUMBERED = re.compile(
    r"(?i)\b(?:call|meeting|session|sync|standup) (?:no\.? |#)?\d{1,4}\b|第 ?(?:\d+"
    r"|[一二三四五六七八九十]+) ?次的?[会會][议議]?"
)
SPAN_OF_TIME = re.compile(r"(?i) (?:day|week|month|year|time)s?\b")
ASKING = word_set(
    "decide decided decision agree agreed discuss discussed meeting end ended mention "
    "决定 讨论 会议 最终 多少 哪个 哪些"
)


@dataclass(frozen=True)
class Question:
    text: str
    words: list[str]
    people: list[str]
    period: Period | None
    is_about_period: bool
    """Otherwise the date may be what was talked about: "What did we plan for March?"."""
    sections: list[str]
    number: int | None
    """That of a meeting in its series, as in "call 125"."""
    names: list[str]
    """Its words that look like names or identifiers."""


def understand(typed: str, today: date, speakers: Iterable[str]) -> Question:
    in_digits = normal(typed)
    said, text = plain(in_digits).lower(), typed
    named, is_about_period = period_in(said, today), False
    if named and SPEAKING.search(said) and (named.is_relative or re.search(r"meeting|call|会|\d{4}", said)):
        is_about_period = True
        text = f"{in_digits[: named.start]} {in_digits[named.end :]}" if len(said) == len(in_digits) else typed
    number = None
    if (numbered := NUMBERED.search(text)) and not SPAN_OF_TIME.match(text, numbered.end()):
        number, text = numbers_in(numbered[0])[-1], f"{text[: numbered.start()]} {text[numbered.end() :]}"
    people = [name for name in speakers if _is_named(name, typed)]
    sections = [name for name, words in (("decisions", DECIDING), ("actions", TASK)) if words.search(said)]
    words = _words(text)
    names = [
        word
        for word in words
        if re.search(rf"(?<=\S) (?=[A-Z])(?i:{re.escape(word)})\b", text) or re.search(r"\d\d\d", word)
    ]
    period = named and named.period
    return Question(" ".join(text.split()), words, people, period, is_about_period, sections, number, names)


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
