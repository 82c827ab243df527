"""SRT and VTT: short cues that never overlap, cut at punctuation where there is some."""

import html
import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import accumulate

from ...schemas.transcript import CACHED_SEGMENTS, Segment, Transcript, Word
from ..text.chinese import HAN, dictionary_breaks, has_han
from ..text.printing import clock
from ..text.words import WORD, ends_sentence, timed_evenly
from .transcript import doubted, notices

# Widths in tenths of a Latin character: a line holds 42 of those, or 20 Chinese characters.
NARROW, WIDE, LINE = 10, 21, 420
# Together they fit one line.
LONGEST_NAME, LONGEST_WORD = 160, 240
# A longer cue is read twice, and a shorter one not at all.
LONGEST_CUE_MS, SHORTEST_CUE_MS = 7000, 300
# An interrupted cue stays this long for each Latin character before the next one may start.
READING_MS = 45
# What a place is worth as a cut. One at the very end of a text loses 1 against one in the middle.
AFTER_SENTENCE, AFTER_MARK, AT_PAUSE, INSIDE_WORD = 1.0, 0.75, 0.3, -0.6
PAUSE_MS = 250
# Most words are such, and need no cutting.
PLAIN_WORD = re.compile(rf" ?(?:[A-Za-z0-9']{{1,20}}[,.?!]?|[{HAN}][，。？！]?)")
# SRT has no escapes, so what a player would take for markup becomes one of these.
LOOK_ALIKES = str.maketrans("<>{}", "‹›❴❵")
ESTIMATE_MARK = "(~) "
KANA = "\u3041-\u30fa"


@dataclass(frozen=True)
class Cue:
    start_ms: int
    end_ms: int
    text: str

    @property
    def srt(self) -> str:
        return f"{_stamps(self, ',')}\n{self.text.translate(LOOK_ALIKES)}\n\n"

    @property
    def vtt(self) -> str:
        return f"{_stamps(self, '.')}\n{html.escape(self.text, quote=False)}\n\n"

    @property
    def needed_ms(self) -> int:
        return max(SHORTEST_CUE_MS, min(self.end_ms - self.start_ms, READING_MS * width(self.text) // NARROW))


def to_srt(cues: list[Cue]) -> str:
    return "".join(f"{number}\n{cue.srt}" for number, cue in enumerate(cues, 1))


def to_vtt(cues: list[Cue]) -> str:
    return "WEBVTT\n\n" + "".join(cue.vtt for cue in cues)


def cues_of(transcript: Transcript) -> list[Cue]:
    found = [
        cue for segment in transcript.spoken for cue in _segment_cues(segment, segment.language or transcript.language)
    ]
    found += [
        Cue(notice.start_ms, notice.stretch.end_ms, f"{notice.opening}\n{_shortened(notice.reason, LINE - NARROW)}]")
        for notice in notices(transcript)
    ]
    return _in_turn(sorted(found, key=lambda cue: cue.start_ms), transcript.duration_ms)


@lru_cache(CACHED_SEGMENTS)
def _segment_cues(segment: Segment, language: str | None) -> list[Cue]:
    return list(_Cutter(segment, language).cues())


def width(text: str) -> int:
    if text.isascii():
        return NARROW * len(text)
    return sum(map(_character_width, text))


@cache
def _character_width(character: str) -> int:
    return WIDE if unicodedata.east_asian_width(character) in "WF" else NARROW


class _Cutter:
    def __init__(self, segment: Segment, language: str | None) -> None:
        self._words = _words(segment)
        # Every cue names its speaker, since cues of people who talk at once alternate.
        name = doubted(_shortened(segment.speaker or "", LONGEST_NAME), segment.has_uncertain_speaker)
        self._label = f"{name}: " if segment.speaker else ""
        if segment.has_estimated_time:
            self._label += ESTIMATE_MARK
        self._ends = list(accumulate((width(word.text) for word in self._words), initial=0))
        self._language = language

    @cached_property
    def _breaks(self) -> set[int]:
        return _word_ends([word.text for word in self._words], self._language)

    def cues(self) -> Iterator[Cue]:
        pending = [range(len(self._words))] if self._words else []
        while pending:
            part = pending.pop()
            start_ms, end_ms = self._words[part.start].start_ms, self._words[part.stop - 1].end_ms
            if (end_ms - start_ms <= LONGEST_CUE_MS or len(part) == 1) and (text := self._wrapped(part)):
                yield Cue(start_ms, end_ms, text)
            else:
                cut = self._best_cut(part, part[1:])
                pending += [range(cut, part.stop), range(part.start, cut)]

    def _wrapped(self, part: range) -> str | None:
        def lines(cut: int) -> list[str]:
            halves = (self._words[part.start : cut], self._words[cut : part.stop])
            first, second = ("".join(word.text for word in words).strip() for words in halves)
            return [self._label + first, second]

        if self._ends[part.stop] - self._ends[part.start] > 2 * (LINE + NARROW):
            return None
        if width(lines(part.stop)[0]) <= LINE or len(part) == 1:
            return lines(part.stop)[0]
        start, end = self._ends[part.start], self._ends[part.stop]
        near = [cut for cut in part[1:] if max(self._ends[cut] - start, end - self._ends[cut]) <= LINE + 2 * NARROW]
        fitting = [cut for cut in near if max(map(width, lines(cut))) <= LINE]
        return "\n".join(lines(self._best_cut(part, fitting))) if fitting else None

    def _best_cut(self, part: range, cuts: Sequence[int]) -> int:
        start, end = self._ends[part.start], self._ends[part.stop]

        def worth(cut: int) -> float:
            before, after = self._words[cut - 1], self._words[cut]
            mark = AFTER_MARK if unicodedata.category(before.text[-1]) in ("Po", "Pe", "Pf", "Pd") else 0
            return (
                (AFTER_SENTENCE if ends_sentence(before.text) else mark)
                + (AT_PAUSE if after.start_ms - before.end_ms >= PAUSE_MS else 0)
                + (0 if cut - 1 in self._breaks else INSIDE_WORD)
                - abs(2 * self._ends[cut] - start - end) / (end - start)
            )

        return max(cuts, key=worth)


def _word_ends(texts: list[str], language: str | None) -> set[int]:
    """The indexes of the texts after which a line may break."""
    text = "".join(texts)
    if re.search(f"[{KANA}]", text) or language == "ja":
        ends = set(accumulate(map(len, _japanese_phrases()(text))))
        return {index for index, end in enumerate(accumulate(map(len, texts))) if end in ends}
    return dictionary_breaks(texts) if has_han(text) else set(range(len(texts)))


@cache
def _japanese_phrases() -> Callable[[str], list[str]]:
    import budoux  # Loads its model, which other languages don't need.

    return budoux.load_default_japanese_parser().parse


def _words(segment: Segment) -> list[Word]:
    """Cuts a segment into words that fit a line beside a name. Words without times share the segment's."""
    words = []
    for whole in segment.words if segment.has_word_times else [segment]:
        if isinstance(whole, Word) and PLAIN_WORD.fullmatch(whole.text):
            words.append(whole)
            continue
        size = LONGEST_WORD // (NARROW if whole.text.isascii() else WIDE)
        parts = [
            part
            for word in WORD.findall(re.sub(r"\s+", " ", whole.text))
            for part in ([word] if width(word) <= LONGEST_WORD else re.findall(f".{{1,{size}}}", word))
        ]
        words += timed_evenly(parts, whole)
    return words


def _in_turn(found: list[Cue], duration_ms: int) -> list[Cue]:
    placed: list[Cue] = []
    for cue, next_start_ms in zip(found, [*(cue.start_ms for cue in found[1:]), math.inf], strict=False):
        start_ms = max(cue.start_ms, placed[-1].end_ms if placed else 0)
        end_ms = min(max(start_ms + cue.needed_ms, int(min(cue.end_ms, next_start_ms))), start_ms + LONGEST_CUE_MS)
        placed.append(cue if (start_ms, end_ms) == (cue.start_ms, cue.end_ms) else Cue(start_ms, end_ms, cue.text))
    # Cues that this pushed past the recording's end move back. Players skip a cue of no length.
    limit_ms = max(duration_ms, len(placed))
    for index in reversed(range(len(placed)) if duration_ms else ()):
        if placed[index].end_ms <= limit_ms:
            break
        start_ms = max(index, min(placed[index].start_ms, limit_ms - SHORTEST_CUE_MS))
        placed[index], limit_ms = replace(placed[index], start_ms=start_ms, end_ms=limit_ms), start_ms
    return placed


def _shortened(text: str, most: int) -> str:
    text = " ".join(text.split())
    if width(text) <= most:
        return text
    return text[: sum(end <= most - NARROW for end in accumulate(map(width, text)))] + "…"


@lru_cache(2 * CACHED_SEGMENTS)
def _stamps(cue: Cue, decimal_mark: str) -> str:
    return " --> ".join(f"{clock(time)}{decimal_mark}{time % 1000:03}" for time in (cue.start_ms, cue.end_ms))
