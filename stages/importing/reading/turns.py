"""What every reader returns: the turns of a transcript, and what else the file tells."""

from dataclasses import dataclass, field
from typing import Literal

Times = Literal["clock", "elapsed"]


@dataclass(frozen=True)
class Turn:
    text: str
    speaker: str | None = None
    start_ms: int | None = None
    end_ms: int | None = None
    line: int | None = None
    """Its line in a text, or its index in a JSON list. It becomes the segment's id."""
    is_estimated: bool = False
    """Its start is our guess. So is that of any turn that has none."""


@dataclass(frozen=True)
class Hints:
    """The flags that settle what a file leaves open."""

    times: Times | None = None
    speakers: tuple[str, ...] = ()
    not_speakers: tuple[str, ...] = ()


@dataclass
class Reading:
    turns: list[Turn] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What was left out, and what could be read another way."""
    language: str | None = None
    title: str | None = None
    made_at: str | None = None
    """When a service transcribed it, as an ISO time."""
    has_clock_times: bool = False
