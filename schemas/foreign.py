"""Other programs' JSON: that of openai-whisper and its descendants to import, and whisper-cli's to check."""

from typing import Annotated, Self

from pydantic import AliasChoices, AliasPath, ConfigDict, Field, model_validator

from .base import Record, Span, span

Stamp = Annotated[str, Field(pattern=r"^-?\d+:\d\d:\d\d[,.]\d{3}$")]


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
    title: str | None = None


class Offsets(Record):
    start: int = Field(alias="from")
    end: int = Field(alias="to")


class Stamps(Record):
    start: Stamp = Field(alias="from")
    end: Stamp = Field(alias="to")

    @property
    def time(self) -> Span:
        def milliseconds(stamp: str) -> int:
            hours, minutes, seconds = stamp.lstrip("-")[:-4].split(":")
            value = ((int(hours) * 60 + int(minutes)) * 60 + int(seconds)) * 1000 + int(stamp[-3:])
            return -value if stamp.startswith("-") else value

        return span(milliseconds(self.start), milliseconds(self.end))


class CliSegment(Record):
    text: str
    offsets: Offsets | None = None
    timestamps: Stamps | None = None

    @property
    def time(self) -> Span:
        if self.offsets:
            return span(self.offsets.start, self.offsets.end)
        if self.timestamps:
            return self.timestamps.time
        raise ValueError("it has neither offsets nor timestamps")

    @model_validator(mode="after")
    def _has_a_time(self) -> Self:
        _ = self.time
        return self


class WhisperCliFile(Record):
    transcription: list[CliSegment]
