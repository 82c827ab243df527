"""transcript.json. Times are the recording's."""

import math
import re
from enum import StrEnum
from typing import Any, Literal, Self

from pydantic import Field

from .base import Record, Span, joined_bounds
from .finding import Kind

Status = Literal["complete", "partial"]
# All other flags are kinds of findings.
OVERLAP, RETRIED, CORRECTED, CHECKED = "overlap", "retried", "corrected", "checked"
CROSSTALK, UNCERTAIN_SPEAKER = "crosstalk", "uncertain_speaker"
ESTIMATED_TIME = "estimated_time"
HARMLESS_FLAGS = {
    OVERLAP,
    RETRIED,
    CORRECTED,
    CHECKED,
    CROSSTALK,
    UNCERTAIN_SPEAKER,
    ESTIMATED_TIME,
    Kind.OVERRUN,
    Kind.MOJIBAKE,
}
# A change leaves most segments as they are, so work on them is cached. This holds some twenty hours.
CACHED_SEGMENTS = 20_000
# By Chinese script.
SPEAKER_LABELS = {None: "Speaker {}", "Hans": "发言人{}", "Hant": "發言人{}"}
LABEL = re.compile(rf"(?:{'|'.join(label.format('') for label in SPEAKER_LABELS.values())})([1-9][0-9]{{0,3}})")


def number_in_label(name: str | None) -> int | None:
    """None for a real name."""
    return int(found[1]) if (found := LABEL.fullmatch(name or "")) else None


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
    speaker_id: int | None = None
    flags: list[str] = []
    duplicate_of: int | None = None

    def __hash__(self) -> int:
        """Lets a function of a segment be cached by its value. Equality still compares every field."""
        return hash((self.id, self.start_ms, self.text, self.speaker))

    @property
    def has_word_times(self) -> bool:
        """False where its text was edited by hand, or comes from another program."""
        return "".join(word.text for word in self.words).strip() == self.text

    @property
    def is_doubtful(self) -> bool:
        return not HARMLESS_FLAGS.issuperset(self.flags)

    @property
    def has_uncertain_speaker(self) -> bool:
        return UNCERTAIN_SPEAKER in self.flags

    @property
    def has_estimated_time(self) -> bool:
        """Its file gave no start for it."""
        return ESTIMATED_TIME in self.flags

    @property
    def is_clear(self) -> bool:
        """One voice, with no doubt of whose it is or of what it says."""
        return not (self.is_doubtful or self.has_uncertain_speaker or CROSSTALK in self.flags)


class Cause(StrEnum):
    """Why audio is a gap or a doubt."""

    CROSSTALK = "crosstalk"
    SPEECH_WITHOUT_TEXT = "speech_without_text"
    SOUND_WITHOUT_TEXT = "sound_without_text"
    UNINTELLIGIBLE = "unintelligible"
    TOKEN_LIMIT = "token_limit"
    LOOP = "loop"
    PROMPT_ECHO = "prompt_echo"
    DAMAGED = "damaged"
    CUT_SHORT = "cut_short"
    CUT_SHORT_UNMEASURED = "cut_short_unmeasured"
    OTHER_FORMAT = "other_format"
    ENGINE_FAILED = "engine_failed"


REASONS = {
    Cause.CROSSTALK: "people speak at once, so words may be missing",
    Cause.SPEECH_WITHOUT_TEXT: "speech was heard, but no words were recognised",
    Cause.SOUND_WITHOUT_TEXT: "a few words may be missing",
    Cause.UNINTELLIGIBLE: "a distant voice could not be made out",
    Cause.TOKEN_LIMIT: "the engine stopped early, so words may be missing",
    Cause.LOOP: "the engine repeated itself, so words may be missing",
    Cause.PROMPT_ECHO: "the engine recited the glossary, so words may be missing",
    Cause.DAMAGED: "the file is damaged here",
    Cause.CUT_SHORT: "the file is cut short",
    Cause.CUT_SHORT_UNMEASURED: "the file is cut short, and does not say how much is missing",
    Cause.OTHER_FORMAT: "the file goes on in another format, which ffmpeg can't follow; export it again",
}


def _cause_before_0_3(gap: dict[str, Any]) -> Cause | None:
    """Earlier releases stored only the reason."""
    reason = gap.get("reason", "")
    causes = {text: cause for cause, text in REASONS.items()}
    return Cause.ENGINE_FAILED if reason.startswith("chunk ") else causes.get(reason)


class Gap(Span):
    reason: str
    cause: Cause | None = Field(default_factory=_cause_before_0_3)

    @classmethod
    def of(cls, time: Span, cause: Cause, reason: str | None = None) -> Self:
        return cls(start_ms=time.start_ms, end_ms=time.end_ms, reason=reason or REASONS[cause], cause=cause)

    def at(self, time: Span) -> Self:
        return self.model_copy(update={"start_ms": time.start_ms, "end_ms": time.end_ms})


class Speaker(Record):
    id: int
    """It stays with the voice when the meeting is redone."""
    label: str
    name: str
    """What its segments show: the label, or a name."""
    named_by: Literal["user", "voice"] | None = None
    matched: str | None = None
    """The remembered voice that it clearly is."""
    suggested: str | None = None
    """A name that it may have, which is never applied unasked."""
    suggested_by: Literal["voice", "introduction"] | None = None


class Anchor(Record):
    """Where a speaker spoke when their id was first given. It goes only to a voice that speaks there."""

    speaker_id: int
    speaking_ms: int
    places: list[Span]


class Transcript(Record):
    format_version: Literal[1] = 1
    status: Status = "complete"
    language: str | None
    duration_ms: int = 0
    gaps: list[Gap] = []
    """Audio that could not be transcribed."""
    doubts: list[Gap] = []
    """Audio that was transcribed, but where words may be missing."""
    speakers: list[Speaker] = []
    anchors: list[Anchor] = []
    segments: list[Segment]

    @property
    def spoken(self) -> list[Segment]:
        return [segment for segment in self.segments if segment.duplicate_of is None]

    @property
    def has_real_times(self) -> bool:
        return not (self.segments and all(segment.has_estimated_time for segment in self.segments))

    @property
    def doubtful_seconds(self) -> int:
        """Of doubts and doubtful segments, rounded up."""
        spans = [*self.doubts, *(each for each in self.spoken if each.is_doubtful)]
        return math.ceil(sum(end_ms - start_ms for start_ms, end_ms in joined_bounds(spans, 0)) / 1000)
