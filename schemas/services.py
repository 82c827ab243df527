"""The JSON of Amazon Transcribe, Deepgram and AssemblyAI, as far as we read it."""

from typing import Annotated

from pydantic import AliasChoices, AliasPath, ConfigDict, Field

from .base import Record

Seconds = Annotated[float, Field(ge=0, lt=1e7)]
Milliseconds = Annotated[float, Field(ge=0, lt=1e10)]


class Foreign(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class AmazonItem(Foreign):
    """A word, or a punctuation mark, which has no times."""

    content: str = Field(validation_alias=AliasPath("alternatives", 0, "content"))
    start_time: Seconds | None = None
    end_time: Seconds | None = None
    speaker_label: str | None = None
    channel_label: str | None = None


class AmazonStretch(Foreign):
    start_time: Seconds
    speaker_label: str


class AmazonChannel(Foreign):
    channel_label: str
    items: list[AmazonItem]


class AmazonTranscript(Foreign):
    items: list[AmazonItem] = Field(validation_alias=AliasPath("results", "items"))
    stretches: list[AmazonStretch] = Field([], validation_alias=AliasPath("results", "speaker_labels", "segments"))
    """Older jobs name the speakers only here."""
    channels: list[AmazonChannel] = Field([], validation_alias=AliasPath("results", "channel_labels", "channels"))
    language: str | None = Field(None, validation_alias=AliasPath("results", "language_code"))


class DeepgramWord(Foreign):
    text: str = Field(validation_alias=AliasChoices("punctuated_word", "word"))
    start: Seconds
    end: Seconds
    speaker: str | None = None


class DeepgramChannel(Foreign):
    words: list[DeepgramWord] = Field(validation_alias=AliasPath("alternatives", 0, "words"))
    detected_language: str | None = None


class DeepgramTranscript(Foreign):
    channels: list[DeepgramChannel] = Field(validation_alias=AliasPath("results", "channels"))
    created: str | None = Field(None, validation_alias=AliasPath("metadata", "created"))


class AssemblyWord(Foreign):
    """A word, or a whole utterance."""

    text: str
    start: Milliseconds
    end: Milliseconds
    speaker: str | None = None
    channel: str | None = None


class AssemblyUtterance(AssemblyWord):
    words: list[AssemblyWord] = []


class AssemblyTranscript(Foreign):
    status: str = "completed"
    error: str | None = None
    language_code: str | None = None
    words: list[AssemblyWord] | None = None
    utterances: list[AssemblyUtterance] | None = Field(
        None, validation_alias=AliasChoices("utterances", "sentences", "paragraphs")
    )
