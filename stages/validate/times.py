"""Checks of times: negative, reversed, out of order, past the end."""

from collections.abc import Iterator, Sequence

from ...schemas.attempt import AttemptFile
from ...schemas.base import Span, span
from ...schemas.chunk import WINDOW_MS
from ...schemas.finding import Finding, Kind

# Nothing can start further than this past the audio, though the engine lets a last segment run to its window's end.
ROUTINE_OVERRUN_MS = 2000


def check_spans(spans: Sequence[Span], item: str, audio_ms: int | None) -> Iterator[tuple[int, Finding]]:
    """Each finding, with the index of its span."""
    latest_start = 0
    for index, time in enumerate(spans):
        problem = None
        if min(time.start_ms, time.end_ms) < 0:
            problem = "a time is negative"
        elif time.end_ms < time.start_ms:
            problem = "it ends before it starts"
        elif time.start_ms < latest_start:
            problem = f"it is out of order: an earlier one starts at {latest_start} ms"
        elif audio_ms is not None and (
            time.start_ms > audio_ms + ROUTINE_OVERRUN_MS or time.end_ms > audio_ms + WINDOW_MS
        ):
            problem = f"it lies outside the audio (0 to {audio_ms} ms)"
        else:
            latest_start = time.start_ms
        name = f"{item} {index} ({time.start_ms} to {time.end_ms} ms)"
        where = span(time.start_ms, time.end_ms)
        if problem:
            yield index, Finding(kind=Kind.IMPOSSIBLE_TIME, message=f"{name}: {problem}", where=where)
        elif audio_ms is not None and time.end_ms > audio_ms:
            message = f"{name} runs {time.end_ms - audio_ms} ms past the audio's end at {audio_ms} ms"
            yield index, Finding(kind=Kind.OVERRUN, message=message, where=where)


def check_times(attempt: AttemptFile) -> Iterator[tuple[Finding, range]]:
    """Each finding, with the range of the text's bytes that it concerns."""
    segments: list[tuple[Span, range]] = []
    tokens: list[tuple[Span, range]] = []
    offset = 0
    for segment in attempt.segments:
        # Without timestamp tokens the one segment always claims the whole window, which says nothing.
        if attempt.decoding.timestamp_tokens:
            segments.append((span(segment.start_ms, segment.end_ms), range(offset, offset + len(segment.data))))
        for token in segment.tokens:
            start, offset = offset, offset + len(token.hex) // 2
            if token.end_ms is not None:
                start_ms = token.end_ms if token.start_ms is None else token.start_ms
                tokens.append((span(start_ms, token.end_ms), range(start, offset)))
    for item, timed in (("segment", segments), ("token", tokens)):
        for index, finding in check_spans([time for time, _ in timed], item, attempt.audio_ms):
            yield finding, timed[index][1]
