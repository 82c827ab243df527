"""What is read aloud: the title, the date, and the decisions and actions that passed the check."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from babel.dates import format_date, format_skeleton

from ...schemas.summary import Item
from ..export.minutes import Minutes
from ..export.wording import OTHER_LANGUAGES, minutes_locale, section_titles, translator
from ..text.terms import length_in_words

# A model's window bounds the one, and a listener's patience the other: about ten minutes.
LONGEST_SENTENCE_WORDS, MOST_WORDS = 40, 1500


@dataclass(frozen=True)
class Passage:
    """It is spoken whole or not at all, since a sentence may hold the condition of another."""

    sentences: list[str]
    language: str
    names: list[str]


def script_of(minutes: Minutes) -> list[Passage]:
    summary, language = minutes.summary, minutes.summary.language or "en"
    phrases, locale = phrases_in(language), minutes.locale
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


def phrases_in(language: str) -> dict[str, str]:
    locale = minutes_locale(language)
    _ = translator(locale)
    if locale not in OTHER_LANGUAGES:
        return {
            "decisions": _("These are the decisions."),
            "actions": _("These are the actions."),
            "owner": _("The next one is for {}."),
            "due": _("It is due on {}."),
            "due_as_said": _("The deadline was given as {}."),
            "held": _("The meeting was on {}."),
            "doubtful": _("Please check that one in the recording."),
            "left_out": _("Some lines were left out, so please read the minutes."),
        }
    # These languages have only the words of their written minutes.
    phrases = section_titles(_) | {"owner": "{}.", "held": "{}.", "due": _("Due: {}"), "due_as_said": _("Due: {}")}
    return phrases | {"doubtful": _("check the recording"), "left_out": _("Not covered by these minutes")}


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
