"""What all stored records share."""

from collections.abc import Iterable
from operator import itemgetter

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Span(Record):
    """From start_ms up to, but not including, end_ms."""

    start_ms: int
    end_ms: int

    @property
    def length_ms(self) -> int:
        return self.end_ms - self.start_ms

    def overlap_ms(self, other: "Span") -> int:
        return max(0, min(self.end_ms, other.end_ms) - max(self.start_ms, other.start_ms))


def span(start_ms: int, end_ms: int) -> Span:
    return Span(start_ms=start_ms, end_ms=end_ms)


def total_ms(spans: Iterable[Span]) -> int:
    return sum(item.length_ms for item in spans)


def union(spans: Iterable[Span], bridge_ms: int = 0) -> list[Span]:
    """Sorted spans, with those at most bridge_ms apart joined."""
    return [span(*bounds) for bounds in joined_bounds(spans, bridge_ms)]


def joined_bounds(spans: Iterable[Span], bridge_ms: int) -> list[list[int]]:
    """The union as plain numbers, which are ten times as quick to make."""
    joined: list[list[int]] = []
    for start_ms, end_ms in sorted(((item.start_ms, item.end_ms) for item in spans), key=itemgetter(0)):
        if joined and start_ms <= joined[-1][1] + bridge_ms:
            joined[-1][1] = max(joined[-1][1], end_ms)
        else:
            joined.append([start_ms, end_ms])
    return joined


def clip(spans: Iterable[Span], window: Span) -> list[Span]:
    """The parts of spans that lie in window."""
    return [
        span(max(item.start_ms, window.start_ms), min(item.end_ms, window.end_ms))
        for item in spans
        if item.overlap_ms(window)
    ]


def subtract(spans: Iterable[Span], holes: Iterable[Span]) -> list[Span]:
    """The parts of spans that no hole covers."""
    sorted_holes = union(holes)
    left: list[Span] = []
    for item in spans:
        position = item.start_ms
        for hole in clip(sorted_holes, item):
            if hole.start_ms > position:
                left.append(span(position, hole.start_ms))
            position = hole.end_ms
        if position < item.end_ms:
            left.append(span(position, item.end_ms))
    return left
