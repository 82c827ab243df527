"""Turn an attempt's tokens into words. All bytes are joined first, so a split character comes out whole."""

from dataclasses import dataclass
from itertools import accumulate

from ...schemas.attempt import AttemptFile
from ...schemas.base import Span, span
from ..text.words import WORD, is_unspaced

# Whisper gives only where a token ends. A word then starts where the one before ended, unless that makes it too long.
LONGEST_WORD_MS, LONGEST_LETTER_MS, LONGEST_CHARACTER_MS = 240, 50, 400


@dataclass(frozen=True)
class TimedByte:
    start_ms: int | None
    end_ms: int
    probability: float


@dataclass(frozen=True)
class RawWord:
    """Before repair: its text may hold undecodable bytes (as surrogates), and its times may be impossible."""

    text: str
    time: Span
    probability: float
    first_byte: int
    end_byte: int


def raw_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def read_words(attempt: AttemptFile) -> list[RawWord]:
    text = b"".join(segment.data for segment in attempt.segments).decode(errors="surrogateescape")
    offsets = [0, *accumulate(len(raw_bytes(letter)) for letter in text)]
    timed = _timed_bytes(attempt)
    words: list[RawWord] = []
    for match in WORD.finditer(text):
        first, end = offsets[match.start()], offsets[match.end()]
        # Punctuation is aligned with the pause after a word, so it does not count towards the word's end.
        letters = [index for index in range(*match.span()) if text[index].isalnum()] or [match.end() - 1]
        last = offsets[letters[-1] + 1]
        end_ms = timed[last - 1].end_ms
        longest = LONGEST_CHARACTER_MS if is_unspaced(match[0]) else LONGEST_WORD_MS + LONGEST_LETTER_MS * len(letters)
        if (start_ms := timed[first].start_ms) is None:
            start_ms = min(max(timed[first - 1].end_ms if first else 0, end_ms - longest), end_ms)
        chances = [item.probability for item in timed[first:last]]
        probability = min(chances) if attempt.has_word_confidence else sum(chances) / len(chances)
        words.append(RawWord(match[0], span(start_ms, end_ms), round(probability, 3), first, end))
    return words


def _timed_bytes(attempt: AttemptFile) -> list[TimedByte]:
    timed: list[TimedByte] = []
    for segment in attempt.segments:
        start = max(segment.start_ms, 0) if attempt.decoding.timestamp_tokens else 0
        stop = max(min(segment.end_ms, attempt.audio_ms), start)
        previous, done, size = start, 0, len(segment.data)
        for token in filter(lambda token: token.hex, segment.tokens):
            length = len(token.hex) // 2
            done += length
            # Without a time of its own, a token gets its share of the segment.
            end = start + (stop - start) * done // size if token.end_ms is None else token.end_ms
            # One token may hold several Chinese characters.
            begin = min(max(previous, end - LONGEST_CHARACTER_MS * length // 3), end)
            spread = token.hex[0] == "e"
            timed += [
                TimedByte(
                    token.start_ms, begin + (end - begin) * (index + 1) // length if spread else end, token.probability
                )
                for index in range(length)
            ]
            previous = end
    return timed
