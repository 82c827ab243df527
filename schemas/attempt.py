"""What a worker is asked to do, and the file it writes. Times are the chunk's own, as the engine gave them."""

from typing import Any, Literal

from pydantic import ConfigDict, Field

from .base import Record, Span
from .model import Identity

# Format 1 names neither engine nor limit. All its files are whisper.cpp's.
FORMAT_1_TOKEN_LIMIT = 220


class Strict(Record):
    model_config = ConfigDict(strict=True, extra="forbid")


class Decoding(Strict):
    timestamp_tokens: bool = False
    beam_size: int = 1
    temperature: float = 0.0
    best_of: int = 1
    prompt: str = ""

    @property
    def is_search(self) -> bool:
        return self.beam_size > 1 or self.temperature > 0


class Token(Strict):
    hex: str = Field(pattern=r"^([0-9a-f]{2})*$")
    """The bytes, which need not be whole characters."""
    probability: float = Field(ge=0, le=1)
    end_ms: int | None
    """From word alignment; None where the engine gave no time."""
    start_ms: int | None = None
    """None where the engine gives only ends, as Whisper does."""


class EngineSegment(Strict):
    start_ms: int
    end_ms: int
    tokens: list[Token]

    @property
    def data(self) -> bytes:
        return bytes.fromhex("".join(token.hex for token in self.tokens))


class Habits(Strict):
    """What the checks must know of the engine. The defaults are Whisper's, which made all files before format 3."""

    token_limit: int | None = Field(default=FORMAT_1_TOKEN_LIMIT, gt=0)
    """The engine stops after this many tokens a window, without saying so."""
    obeys_language: bool = True
    """Otherwise it can't be told one, and may write another."""
    has_word_confidence: bool = False
    """Its doubt of a single word is a good sign that the word is wrong."""


class Opening(Strict):
    """The fields that come first in an attempt's file."""

    format_version: Literal[1, 2, 3] = 3
    text: str
    """The engine's bytes, written unchanged: a bad one makes the file invalid UTF-8."""


class AttemptFile(Habits, Opening):
    audio_ms: int = Field(ge=0)
    language: str
    decoding: Decoding
    return_code: int
    segments: list[EngineSegment]
    engine: Identity | None = None


class WorkerJob(Record):
    audio: str
    pieces: list[Span]


class TranscribeJob(WorkerJob):
    language: str
    decoding: Decoding
    output: str
    engine: Identity
    habits: Habits
    encoder_threads: int = 0


class WorkerSpec(Record):
    recognizer: str
    """The engine's part in the worker, as module:class. The class takes options by name."""
    options: dict[str, Any]
    environment: dict[str, str] = {}
    forks: bool
    """Workers are forks of one loader, and share its weights. Otherwise each loads its own."""
