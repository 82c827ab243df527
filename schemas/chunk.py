"""A recording after decoding, and the chunks that it is cut into."""

from bisect import bisect_left
from typing import Literal

from .base import Record, Span, clip, span, total_ms
from .message import Text
from .transcript import Gap

SAMPLE_RATE = 16_000
SAMPLES_PER_MS = SAMPLE_RATE // 1000
WINDOW_MS = 30_000
WINDOW_MARGIN_MS = 100
Channels = Literal["auto", "separate", "mix"]


class Timeline(Record):
    """Pieces of a recording played back to back. Its own clock, "local" time, starts at 0 and has no holes."""

    pieces: list[Span]

    @property
    def length_ms(self) -> int:
        return total_ms(self.pieces)

    @property
    def extent(self) -> Span:
        return span(self.pieces[0].start_ms, self.pieces[-1].end_ms)

    def to_recording(self, local: Span) -> list[Span]:
        """The recording's spans that a local span plays."""
        found, offset = [], 0
        for piece in self.pieces:
            start, end = max(local.start_ms - offset, 0), min(local.end_ms - offset, piece.length_ms)
            if start < end:
                found.append(span(piece.start_ms + start, piece.start_ms + end))
            offset += piece.length_ms
        return found

    def place(self, local: Span) -> Span:
        """Where a word lies in the recording: in the one piece that holds most of it."""
        start = max(0, min(local.start_ms, self.length_ms - 1))
        return max(self.to_recording(span(start, max(local.end_ms, start + 1))), key=lambda part: part.length_ms)

    def to_local(self, recording_ms: int) -> int:
        return sum(max(0, min(recording_ms, piece.end_ms) - piece.start_ms) for piece in self.pieces)


class Sounds(Record):
    """What the detector found."""

    speech: list[Span]
    """Where it was sure of speech."""
    faint: list[Span] = []
    """Hints of speech that stand out from the sound around them, as a lone "No" does and a bar of music does not."""
    loud: list[Span] = []
    """Sounds amid talk that could hide words."""
    distant: list[Span] = []
    """Voices so far under the others that they may be in another room."""

    def within(self, pieces: list[Span]) -> dict[str, list[Span]]:
        def inside(spans: list[Span], piece: Span) -> list[Span]:
            """They are in order, and a day of talk has tens of thousands."""
            first = bisect_left(spans, piece.start_ms, key=lambda item: item.end_ms)
            return clip(spans[first : bisect_left(spans, piece.end_ms, key=lambda item: item.start_ms)], piece)

        return {
            name: [item for piece in pieces for item in inside(getattr(self, name), piece)]
            for name in Sounds.model_fields
        }


class LocalSounds(Sounds):
    """In a chunk's own time."""

    pieces: list[Span] = []


class Chunk(Timeline, Sounds):
    """Its sounds are in the recording's time."""

    index: int
    track: int
    language: str

    @property
    def local(self) -> LocalSounds:
        def to_local(spans: list[Span]) -> list[Span]:
            return [span(self.to_local(item.start_ms), self.to_local(item.end_ms)) for item in spans]

        return LocalSounds(**{name: to_local(getattr(self, name)) for name in LocalSounds.model_fields})

    def part(self, local: Span, language: str | None = None) -> "Chunk":
        pieces = self.to_recording(local)
        return self.model_copy(update={"pieces": pieces, "language": language or self.language, **self.within(pieces)})


FFT_SIZE, HOP = 400, 160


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
    notes: list[Text]
    creation_tag: str | None
