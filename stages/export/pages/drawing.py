"""What the report shows of a run: where each second went, what was repaired, and how long each stage took."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from ....schemas.base import Span, joined_bounds, span, subtract
from ....schemas.chunk import Timeline
from ....schemas.finding import Repair
from ....schemas.run import Run
from ....schemas.transcript import Transcript

WIDTH = 1000
# Narrower than this, a mark in a five-hour meeting could not be seen.
NARROWEST_MARK = 2.5
# Inference adds up all workers' time, and so has no place among wall times.
STAGES = (
    "download",
    "load",
    "decode",
    "find_speech",
    "plan",
    "transcribe",
    "find_speakers",
    "merge",
    "summarize",
    "copy_audio",
)


@dataclass(frozen=True)
class Drawing:
    """SVG paths of upright bars, WIDTH wide and 1 high."""

    speakers: dict[str | None, str]
    pauses: str
    marks: dict[str, str]


def draw(transcript: Transcript, run: Run) -> Drawing:
    scale = WIDTH / max(1, transcript.duration_ms)

    def path(spans: Iterable[Span], narrowest: float = 0.5) -> str:
        bars = []
        for start_ms, end_ms in joined_bounds(spans, round(0.5 / scale)):
            length = max(narrowest, (end_ms - start_ms) * scale)
            bars.append(f"M{min(start_ms * scale, WIDTH - length):.1f} 0h{length:.1f}v1h-{length:.1f}z")
        return "".join(bars)

    heard = [piece for chunk in run.chunks for attempt in chunk.attempts for piece in attempt.pieces]
    seams = [later.start_ms for earlier, later in pairwise(run.chunks) if earlier.track == later.track]
    marks = {
        "seam": path((span(time, time) for time in seams), 1),
        "retry": path((chunk for chunk in run.chunks if len(chunk.attempts) > 1), NARROWEST_MARK),
        "doubt": path([*transcript.doubts, *(each for each in transcript.spoken if each.is_doubtful)], NARROWEST_MARK),
        "gap": path(transcript.gaps, NARROWEST_MARK),
    }
    said: dict[str | None, list[Span]] = {}
    for segment in transcript.spoken:
        said.setdefault(segment.speaker, []).append(segment)
    return Drawing(
        speakers={name: path(segments) for name, segments in said.items()} or {None: ""},
        pauses="" if run.is_imported else path(subtract([span(0, transcript.duration_ms)], [*heard, *transcript.gaps])),
        marks={kind: bars for kind, bars in marks.items() if bars},
    )


def repairs(run: Run) -> list[tuple[int, Repair]]:
    """All repairs, each with its time in the recording."""
    found = [
        (Timeline(pieces=attempt.pieces).place(repair.where or span(0, 0)).start_ms, repair)
        for chunk in run.chunks
        for attempt in chunk.attempts
        for repair in attempt.repairs
    ]
    return sorted(found, key=lambda pair: pair[0])


def stage_times(run: Run) -> dict[str, float]:
    return {name: seconds for name in STAGES if (seconds := run.stage_seconds.get(name, 0)) >= 0.05}
