"""What is read aloud: the title, the date, and the decisions and actions that passed the check."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from babel.dates import format_date, format_skeleton

from ...schemas.summary import Item
from ..export.minutes import Minutes
from ..export.wording import OTHER_LANGUAGES, wording
from ..text.terms import length_in_words

# A model's window bounds the one, and a listener's patience the other: about ten minutes.
LONGEST_SENTENCE_WORDS, MOST_WORDS = 40, 1500
# English, Simplified, Traditional. Other languages get the headings of their minutes.
PHRASES = {
    "decisions": ("These are the decisions.", "以下是会议的决定。", "以下是會議的決定。"),
    "actions": ("These are the actions.", "以下是待办事项。", "以下是待辦事項。"),
    "owner": ("The next one is for {}.", "下一项由{}负责。", "下一項由{}負責。"),
    "due": ("It is due on {}.", "期限是{}。", "期限是{}。"),
    "due_as_said": ("The deadline was given as {}.", "期限是{}。", "期限是{}。"),
    "held": ("The meeting was on {}.", "会议日期是{}。", "會議日期是{}。"),
    "doubtful": ("Please check that one in the recording.", "这一项请核对录音。", "這一項請核對錄音。"),
    "left_out": (
        "Some lines were left out, so please read the minutes.",
        "有些内容没有念出，请阅读纪要。",
        "有些內容沒有唸出，請閱讀紀要。",
    ),
}


@dataclass(frozen=True)
class Passage:
    """It is spoken whole or not at all, since a sentence may hold the condition of another."""

    sentences: list[str]
    language: str
    names: list[str]


def script_of(minutes: Minutes) -> list[Passage]:
    summary, words, language = minutes.summary, minutes.words, minutes.summary.language or "en"
    phrases, locale = phrases_in(language, words), words["locale"]
    names = [*(each.speaker for each in minutes.transcript.segments), *(each.owner for each in summary.actions)]

    def day(when: date, with_year: bool = False) -> str:
        text = format_date(when, "long", locale) if with_year else format_skeleton("MMMMd", when, locale=locale)
        text = re.sub(r"(?<=[a-z] )(\d\d?)\b", r"\1th", text) if locale == "en" else text
        return f"{format_date(when, 'EEEE', locale)}, {text}"

    def item_texts(item: Item) -> list[str | None]:
        due = (
            phrases["due"].format(day(item.due_date))
            if item.due_date
            else item.due and phrases["due_as_said"].format(item.due)
        )
        return [
            item.owner and phrases["owner"].format(item.owner),
            item.text,
            due,
            phrases["doubtful"] if item.doubtful else None,
        ]

    texts: list[Sequence[str | None]] = [
        [minutes.title],
        [summary.date and phrases["held"].format(day(summary.date, True))],
    ]
    for shown in minutes.sections():
        if shown.name in ("decisions", "actions") and (items := [item for item in shown.items if not item.done]):
            texts += [[phrases[shown.name]], *map(item_texts, items)]
    texts += [[warning] for warning in minutes.warnings()]
    passages = [[sentence for text in filter(None, own) for sentence in _sentences(text)] for own in texts]
    return [Passage(sentences, language, sorted(set(filter(None, names)))) for sentences in passages if sentences]


def phrases_in(language: str, words: dict[str, str]) -> dict[str, str]:
    own = wording(language, PHRASES)
    if language not in OTHER_LANGUAGES:
        return own
    plain = {"owner": "{}.", "held": "{}.", "due": words["due"], "due_as_said": words["due"]}
    return (
        own | plain | {name: words[name] for name in ("decisions", "actions", "doubtful")} | {"left_out": words["gaps"]}
    )


def within_length(passages: list[Passage]) -> list[Passage]:
    total = 0.0
    return [each for each in passages if (total := total + length_in_words(" ".join(each.sentences))) <= MOST_WORDS]


def _sentences(text: str) -> list[str]:
    """A very short one stays with its neighbour, since a lone word can't be heard back reliably."""
    found: list[str] = []
    for part in re.split(r"(?<=[a-z\d]{2}[.!?])\s+(?=[A-Z])|(?<=[。！？])|\s*\[?…\]?\s*", text):
        for piece in _short_enough(part.strip(' “”「」"')):
            if found and min(length_in_words(found[-1]), length_in_words(piece)) < 4:
                found[-1] += f" {piece}"
            elif re.search(r"\w", piece):
                found.append(piece)
    return found


def _short_enough(text: str) -> list[str]:
    if length_in_words(text) <= LONGEST_SENTENCE_WORDS:
        return [text]
    breaks = [found.end() for found in re.finditer(r"[,;] |[，；]", text)] or [
        found.end() for found in re.finditer(" ", text)
    ]
    at = min(breaks[:-1] or [len(text) // 2], key=lambda place: abs(place - len(text) / 2))
    return [*_short_enough(text[:at].strip()), *_short_enough(text[at:])]
