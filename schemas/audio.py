"""A recording after decoding."""

from typing import Literal

from .base import Record
from .transcript import Gap

Channels = Literal["auto", "separate", "mix"]


class Track(Record):
    number: int
    path: str
    duration_ms: int
    speaker: str | None = None
    """Where the track is one person's own file."""


class Audio(Record):
    tracks: list[Track]
    duration_ms: int
    gaps: list[Gap]
    """What the file should hold but did not decode."""
    notes: list[str]
    creation_tag: str | None
