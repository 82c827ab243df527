"""The built-in summarizer. It only quotes, so it needs no model and can't invent."""

import math
from collections import Counter
from collections.abc import Sequence

from ...schemas.language import CHINESE, split_language
from ...schemas.summary import Item, Summary
from ..grounding import grammar
from ..grounding.lines import Line, segment_ids
from ..grounding.terms import length_in_words, plain
from .commitments import Commitments
from .repeats import without_repeats
from .topics import find_topics, key_phrases

MOST_OVERVIEW_QUOTES = 3
TOPIC_PHRASES, MOST_OVERVIEW_PHRASES = 3, 10
# Keeps a line of three words from winning on density alone.
LENGTH_ALLOWANCE_WORDS = 10
# What a term is still worth once the minutes hold it.
REPEATED_WORTH = 0.25
# The sentence, the mark between phrases, the word before the last, and what goes before each.
DISCUSSED = {
    "en": ("The meeting discussed {}.", ", ", " and ", "the "),
    "Hans": ("会议讨论了{}。", "、", "和", ""),
    "Hant": ("會議討論了{}。", "、", "和", ""),
}


class Quoter:
    """Picks the lines that add most of what the meeting talks about for their length."""

    def __init__(self, lines: Sequence[Line]) -> None:
        mentions = Counter(term for line in lines for term in line.terms)
        self._worth = {term: math.log(0.1 + count) for term, count in mentions.items()}
        self._quoted: set[str] = set()

    def take(self, lines: Sequence[Line]) -> Line:
        local = Counter(term for line in lines for term in line.terms)

        def gain(line: Line) -> tuple[bool, float]:
            worth = math.fsum(self._worth[term] * math.log(1 + local[term]) for term in line.terms)
            is_fit = not (
                line.terms <= self._quoted
                or grammar.QUESTION.search(plain(line.text))
                or grammar.INSTRUCTION.search(plain(line.text))
            )
            return is_fit, worth / (length_in_words(line.tidy) + LENGTH_ALLOWANCE_WORDS)

        best = max(lines, key=gain)
        self._quoted |= best.terms
        for term in best.terms:
            self._worth[term] *= REPEATED_WORTH
        return best


def summarize_builtin(lines: Sequence[Line], language: str | None) -> Summary:
    if not lines:
        return Summary(backend="builtin")
    topics, quoter, found = find_topics(lines), Quoter(lines), Commitments(lines)
    phrases = key_phrases(topics, TOPIC_PHRASES)
    count = min(MOST_OVERVIEW_QUOTES, math.ceil(len(lines) / 10))
    quotes = sorted({quoter.take(lines) for _ in range(count)}, key=lines.index)
    return Summary(
        backend="builtin",
        overview=[*_discussed(phrases, language), *(_quote(line) for line in quotes)],
        topics=[topic_item(topic, title, quoter) for topic, title in zip(topics, phrases, strict=True)],
        decisions=without_repeats(found.decisions(), later_wins=True),
        actions=without_repeats(found.actions()),
        questions=without_repeats(found.questions()),
    )


def topic_item(topic: Sequence[Line], phrases: Sequence[tuple[str, Line]], quoter: Quoter) -> Item:
    line = quoter.take(topic)
    comma, colon = ("、", "：") if line.language in CHINESE else (", ", ": ")
    title = comma.join(phrase for phrase, _ in phrases)
    return Item(
        text=f"{title[:1].upper()}{title[1:]}{colon if title else ''}{line.tidy or line.text}",
        segment_ids=segment_ids([line, *(source for _, source in phrases)]),
        start_ms=topic[0].start_ms,
    )


def _quote(line: Line) -> Item:
    return Item(text=line.tidy or line.text, segment_ids=segment_ids([line]))


def _discussed(phrases: list[list[tuple[str, Line]]], language: str | None) -> list[Item]:
    code, script = split_language(language)
    wording = DISCUSSED.get(script or code or "")
    each = max(1, min(2, MOST_OVERVIEW_PHRASES // len(phrases)))
    chosen = [found for topic in phrases for found in topic[:each]]
    if not wording or len(chosen) < 2:
        return []
    sentence, comma, last_word, article = wording
    *others, last = (f"{'' if phrase[0].isupper() else article}{phrase}" for phrase, _ in chosen)
    return [
        Item(
            text=sentence.format(comma.join(others) + last_word + last),
            segment_ids=segment_ids(line for _, line in chosen),
        )
    ]
