"""A meeting as lines of about a sentence, however its segments were cut."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from ...schemas.transcript import Transcript
from ..text.words import UNSPACED, WORD, ends_sentence, join_texts
from .terms import length_in_words, terms

# Unpunctuated text is cut, so that any line fits a model's window and can be checked.
LONGEST_LINE_WORDS, LONGEST_WORD = 70, 40
# Subtitles and pauses cut sentences. Their parts are joined up to this length, or always if one is a mere fragment.
JOINED_WORDS, FRAGMENT_WORDS, JOINED_SEGMENTS = 35, 2.5, 3
JOINED_PAUSE_MS = 2000
# Only where this many segments end a sentence does a missing full stop mean that one goes on.
PUNCTUATED_SHARE = 0.25

FILLERS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?:, )?(?<![\w-])(?<!\d )(?:[Uu]h-huh|[Mm]m-hmm|[Uu]+[hm]+|[Ee]rm|[Hh]m+|[Mm]m+)(?![\w-])[,.]?", ""),
        (
            r"(?i)(?:^|,) ?(?:you know|I mean|like),"
            r"|(?<!let)(?<!\bas)(?<!\bdo)(?<!\bif)(?<!that) you know(?=,)|(?<=\w) I mean,",
            "",
        ),
        (r"(?i)\b(is|are|'s|be|just|like|to|and|we|you|it|very|fairly) (?:sort of|kind of|kinda)\b", r"\1"),
        (r"\s+", " "),
        (r"(?<!['’\w-])(?![ai] )([a-z]) (?=\1\w)", ""),
        (
            r"(?i)^[ ,.]*(?:(?:so|and|but|okay|ok|yeah|alright|oh)\b(?! (?:far|much|many|long))[,.]? "
            r"|(?:well|right|now), )+",
            "",
        ),
    )
]
CHINESE_FILLERS = re.compile(
    r"^(?:[嗯呃啊]，?|好的?，|那[么麼](?![多大少高长長久])|然[后後]|所以(?:[说說](?![明服法话話]))?|那(?=[我你他这這就]))+，?|[嗯呃]+[，、]?|啊"
    r"|(?<![也这這])就是[说說](?![明服法话話])|(?<![与與尤])其[实實](?![际際现現施力])"
    r"|([我你他它就这這那])(?=\1)|([这這那][个個]|就是|我[们們])(?=\2)"
)
STUTTER = re.compile(r"(?i)(?<![\w'’-])((?:[a-z'’]+ ){0,2}[a-z'’]+)(?:,? \1(?![\w'’-]))+")
MEANT_TWICE = re.compile(
    r"\b(?:zero|oh|one|two|three|four|five|six|seven|eight|nine|ten|\w+teen|\w+ty|had|that|[A-Z][a-z]+)$"
)


@dataclass(frozen=True)
class Line:
    text: str
    segment_ids: tuple[int, ...]
    speaker: str | None = None
    start_ms: int = 0
    language: str | None = None

    @cached_property
    def tidy(self) -> str:
        """Without fillers and stutters. English rules would damage other languages: "um" is a German word."""
        text = self.text
        if self.language in (None, "en"):
            for pattern, replacement in FILLERS:
                text = pattern.sub(replacement, text)
            text = STUTTER.sub(lambda found: found[0] if MEANT_TWICE.search(found[0]) else found[1], text)
        text = CHINESE_FILLERS.sub("", text).strip(" ,，、")
        return text if text[1:2].isupper() else text[:1].upper() + text[1:]

    @cached_property
    def terms(self) -> set[str]:
        return set(terms(self.text))


def to_lines(transcript: Transcript) -> list[Line]:
    segments = [segment for segment in transcript.spoken if segment.text.strip()]
    is_punctuated = sum(ends_sentence(segment.text.strip()) for segment in segments) > PUNCTUATED_SHARE * len(segments)
    lines: list[Line] = []
    end_ms = 0
    for segment in segments:
        language = (segment.language or transcript.language or "").split("-")[0].lower() or None
        for text in _sentences(segment.text):
            line = Line(text, (segment.id,), segment.speaker, segment.start_ms, language)
            if lines and segment.start_ms - end_ms <= JOINED_PAUSE_MS and _goes_on(lines[-1], line, is_punctuated):
                last = lines.pop()
                line = replace(last, text=join_texts([last.text, text]), segment_ids=(*last.segment_ids, segment.id))
            lines.append(line)
        end_ms = segment.end_ms
    return lines


def segment_ids(lines: Iterable[Line]) -> list[int]:
    return list(dict.fromkeys(number for line in lines for number in line.segment_ids))


def _goes_on(last: Line, line: Line, is_punctuated: bool) -> bool:
    if ends_sentence(last.text) or last.speaker != line.speaker or line.segment_ids[0] in last.segment_ids:
        return False
    # A capital starts a sentence even where the one before has no full stop.
    is_cut = (is_punctuated and not re.match(r"(?!I\b)[A-Z]", line.text)) or last.text.endswith((",", "，"))
    is_cut = is_cut or (length_in_words(last.text) <= FRAGMENT_WORDS and bool(re.match(f"[{UNSPACED}]", line.text)))
    return (
        is_cut
        and len(last.segment_ids) < JOINED_SEGMENTS
        and length_in_words(last.text + " " + line.text) <= JOINED_WORDS
    )


def _sentences(text: str) -> Iterator[str]:
    text = " ".join(text.split())
    words = [word[at : at + LONGEST_WORD] for word in WORD.findall(text) for at in range(0, len(word), LONGEST_WORD)]
    start, length = 0, 0.0
    for index, word in enumerate(words, 1):
        length += length_in_words(word) or 0.5
        is_long = length >= LONGEST_LINE_WORDS or (
            length >= LONGEST_LINE_WORDS / 2 and word.endswith(("，", ";", "；"))
        )
        if ends_sentence(word) or is_long or index == len(words):
            yield "".join(words[start:index]).strip()
            start, length = index, 0.0
