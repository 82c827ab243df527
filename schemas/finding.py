"""What the validator can find, and what each finding leads to."""

from enum import IntEnum, StrEnum

from pydantic import Field

from .base import Record, Span


class Weight(IntEnum):
    REPAIR = 0
    FLAG = 1
    RETRY_ONCE = 2
    RETRY = 3
    UNUSABLE = 4


class Kind(StrEnum):
    SPLIT_CHARACTER = "split_character"
    OVERRUN = "overrun"
    MOJIBAKE = "mojibake"
    NOT_SPEECH = "not_speech"
    LOW_CONFIDENCE = "low_confidence"
    LITTLE_SPEECH = "little_speech"
    SPEECH_WITHOUT_TEXT = "speech_without_text"
    SOUND_WITHOUT_TEXT = "sound_without_text"
    OTHER_LANGUAGE = "other_language"
    UNINTELLIGIBLE = "unintelligible"
    PROMPT_ECHO = "prompt_echo"
    INVALID_UTF8 = "invalid_utf8"
    LOOP = "loop"
    TOKEN_LIMIT = "token_limit"
    IMPOSSIBLE_TIME = "impossible_time"
    INVALID_JSON = "invalid_json"
    INVALID_SCHEMA = "invalid_schema"
    DAMAGED_FILE = "damaged_file"
    ENGINE_FAILED = "engine_failed"
    GAP = "gap"
    EDITED = "edited"


WEIGHTS = {
    kind: weight
    for weight, kinds in {
        Weight.REPAIR: [Kind.SPLIT_CHARACTER, Kind.OVERRUN, Kind.MOJIBAKE, Kind.NOT_SPEECH],
        Weight.FLAG: [
            Kind.LOW_CONFIDENCE,
            Kind.LITTLE_SPEECH,
            Kind.SOUND_WITHOUT_TEXT,
            Kind.UNINTELLIGIBLE,
            Kind.GAP,
            Kind.EDITED,
        ],
        Weight.RETRY_ONCE: [Kind.SPEECH_WITHOUT_TEXT, Kind.OTHER_LANGUAGE],
        Weight.RETRY: [Kind.PROMPT_ECHO, Kind.INVALID_UTF8, Kind.LOOP, Kind.TOKEN_LIMIT, Kind.IMPOSSIBLE_TIME],
        Weight.UNUSABLE: [Kind.INVALID_JSON, Kind.INVALID_SCHEMA, Kind.DAMAGED_FILE, Kind.ENGINE_FAILED],
    }.items()
    for kind in kinds
}


class Finding(Record):
    kind: Kind
    message: str
    where: Span | None = None
    """In the time of the file that was checked."""
    byte_offset: int | None = None
    words: tuple[int, int] | None = Field(default=None, exclude=True)
    """The range of the attempt's words that it concerns."""

    @property
    def weight(self) -> Weight:
        return WEIGHTS[self.kind]


class Repair(Record):
    kind: Kind
    original: str | int
    repaired: str | int | None
    """None where the text was left out of the transcript."""
    where: Span | None = None
