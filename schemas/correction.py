"""corrections.json: what the user changed, in order. Places are times, since a rerun numbers its segments anew."""

from typing import Annotated, Literal

from pydantic import Field

from .base import Record, Span


class Place(Span):
    track: int
    alone: bool = False
    """Another speaks meanwhile. Where a segment has these very times, only that one is meant."""

    def holds(self, item: Span, track: int) -> bool:
        return track == self.track and self.start_ms <= (item.start_ms + item.end_ms) // 2 <= self.end_ms


class Replacement(Record):
    kind: Literal["replace"] = "replace"
    old: str
    new: str
    places: list[Place] | None = None
    """None is everywhere."""


class Erasure(Record):
    """A replacement for good. It knows the old words only by a hash, so that a redo can replace them again."""

    kind: Literal["erase"] = "erase"
    salt: str
    sha256: str
    length: int
    new: str
    places: list[Place] | None = None


class Attribution(Record):
    kind: Literal["speaker"] = "speaker"
    speaker: str
    places: list[Place]


class Renaming(Record):
    kind: Literal["rename"] = "rename"
    names: dict[str, str]
    """All at once, so that two can be swapped."""
    by_id: dict[int, str | int] = {}
    """A name, or the id to merge into. With these, names is only for segments that have no speaker's id."""


Correction = Annotated[Replacement | Erasure | Attribution | Renaming, Field(discriminator="kind")]


class Corrections(Record):
    format_version: Literal[1, 2] = 2
    """2 only where it holds an erasure."""
    corrections: list[Correction] = []


def to_log(corrections: list[Correction]) -> Corrections:
    has_erasure = any(isinstance(each, Erasure) for each in corrections)
    return Corrections(format_version=2 if has_erasure else 1, corrections=corrections)
