"""What the stage hands to the merge."""

from dataclasses import dataclass, field

from ...schemas.base import Span
from ...schemas.run import VoicesReport

Voice = tuple[int, int]
"""A track, and the number of a voice on it."""


class Turn(Span):
    voice: int
    is_sure: bool


@dataclass(frozen=True)
class Match:
    """With a remembered voice."""

    name: str
    is_clear: bool


@dataclass(frozen=True)
class Voices:
    """Empty where they are off, or could not be told apart."""

    report: VoicesReport | None = None
    turns: dict[int, list[Turn]] = field(default_factory=dict)
    crosstalk: dict[int, list[Span]] = field(default_factory=dict)
    """Both by track, and in order."""
    matches: dict[Voice, Match] = field(default_factory=dict)

    @property
    def were_heard(self) -> bool:
        return self.report is not None and self.report.error is None
