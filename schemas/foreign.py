"""The JSON of openai-whisper, of its many descendants, and of whisper-cli."""

from pydantic import AliasChoices, AliasPath, ConfigDict, Field

from .base import Record, Span, span


class WhisperSegment(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    text: str
    speaker: str | None = None
    start: float = Field(default=0, ge=0, lt=1e7)
    end: float = Field(default=0, ge=0, lt=1e7)
    """In seconds."""
    start_ms: int = Field(default=0, validation_alias=AliasPath("offsets", "from"))
    end_ms: int = Field(default=0, validation_alias=AliasPath("offsets", "to"))

    @property
    def time(self) -> Span:
        return span(self.start_ms or round(1000 * self.start), self.end_ms or round(1000 * self.end))


class WhisperFile(Record):
    segments: list[WhisperSegment] = Field(validation_alias=AliasChoices("segments", "transcription"))
    language: str | None = Field(
        default=None, validation_alias=AliasChoices("language", AliasPath("result", "language"))
    )
    date: str | None = None
