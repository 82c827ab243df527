"""transcript.json. Times are the recording's."""

import math
from typing import Literal

from .base import Record, Span, total_ms, union
from .finding import Kind

Status = Literal["complete", "partial"]
# All other flags are kinds of findings.
OVERLAP, RETRIED, CORRECTED = "overlap", "retried", "corrected"
HARMLESS_FLAGS = {OVERLAP, RETRIED, CORRECTED, Kind.OVERRUN, Kind.MOJIBAKE}


class Word(Span):
    """A word, or one character in scripts written without spaces. Its text keeps any leading space."""

    text: str
    probability: float = 1.0
    flags: list[str] = []


class Segment(Span):
    id: int
    text: str
    words: list[Word] = []
    track: int = 0
    language: str | None = None
    speaker: str | None = None
    flags: list[str] = []
    duplicate_of: int | None = None

    @property
    def has_word_times(self) -> bool:
        """False where its text was edited by hand, or comes from another program."""
        return "".join(word.text for word in self.words).strip() == self.text

    @property
    def is_doubtful(self) -> bool:
        return not HARMLESS_FLAGS.issuperset(self.flags)


class Gap(Span):
    reason: str


class Transcript(Record):
    format_version: Literal[1] = 1
    status: Status = "complete"
    language: str | None
    duration_ms: int = 0
    gaps: list[Gap] = []
    """Audio that could not be transcribed."""
    doubts: list[Gap] = []
    """Audio that was transcribed, but where words may be missing."""
    segments: list[Segment]

    @property
    def spoken(self) -> list[Segment]:
        return [segment for segment in self.segments if segment.duplicate_of is None]

    @property
    def doubtful_seconds(self) -> int:
        """Of doubts and doubtful segments, rounded up."""
        return math.ceil(total_ms(union([*self.doubts, *(each for each in self.spoken if each.is_doubtful)])) / 1000)
