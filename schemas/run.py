"""run.json: how a result was made."""

from typing import Any, Literal, Self

from .attempt import Decoding
from .base import Record, Span
from .finding import Finding, Repair
from .message import Text, WithMessages
from .model import Backend
from .summary import Summary
from .transcript import Status

IMPORTED = "imported"


class AttemptReport(Record):
    pieces: list[Span]
    """The audio it heard. Times in findings and repairs count from the start of that audio."""
    language: str | None = None
    """None in results of release 0.1.0, where it is the chunk's."""
    model: str | None = None
    """None in results before release 0.3.0, where it is the run's."""
    decoding: Decoding
    accepted: bool = False
    from_checkpoint: bool
    seconds: float
    findings: list[Finding]
    repairs: list[Repair] = []


class ChunkReport(Span):
    index: int
    track: int
    language: str
    attempts: list[AttemptReport]


class Source(Record):
    path: str
    sha256: str
    size: int
    recorded_at: str
    recorded_at_from: Literal["container tag", "file name", "modification time"]
    """A transcript's header counts as a tag, and the name of a Zoom folder as the file's."""
    title: str | None = None
    """From such a header or folder."""


class EngineReport(Record):
    name: str = "whisper.cpp"
    """Results of release 0.1.0 name none. For a transcript it is "imported", and the other fields say nothing."""
    model: str
    model_sha256: str
    build: Literal["tuned", "wheel"]
    backend: Backend
    workers: int
    threads: int
    flash_attention: bool


class Seconds(Record):
    """The three add up to the recording's length."""

    transcribed: float
    skipped: float
    failed: float


class Usage(Record):
    wall_seconds: float
    asleep_seconds: float
    rtf: float
    peak_memory_bytes: int
    swap_growth_bytes: int


class SummaryReport(WithMessages):
    backend: str | None = None
    """The one that really wrote the minutes."""
    model: str | None = None
    fallback_reason: Text | None = None
    unverified: int = 0
    error: Text | None = None
    """Why there are no minutes at all."""

    @classmethod
    def on(cls, summary: Summary) -> Self:
        return cls(
            backend=summary.backend,
            model=summary.model,
            fallback_reason=summary.fallback_reason,
            unverified=len(summary.unverified),
        )


class VoicesReport(WithMessages):
    model: str
    model_sha256: str | None = None
    count: int | None = None
    """The number of speakers, if the user gave it."""
    error: Text | None = None
    """Why voices were not told apart."""


class Run(WithMessages):
    format_version: Literal[1] = 1
    status: Status
    source: Source
    settings: dict[str, Any]
    versions: dict[str, str]
    engine: EngineReport
    """The one that heard most of the recording."""
    other_engines: list[EngineReport] = []
    """Those that heard the rest. Each attempt names its model."""
    seconds: Seconds
    stage_seconds: dict[str, float]
    """Wall times, which may overlap. Only "inference" adds up all workers' time."""
    usage: Usage
    notes: list[Text]
    summary: SummaryReport
    voices: VoicesReport | None = None
    """None where they were off."""
    chunks: list[ChunkReport]

    @property
    def is_imported(self) -> bool:
        return self.engine.name == IMPORTED
