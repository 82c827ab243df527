"""Give each segment of an imported transcript a stretch of time."""

from itertools import pairwise

from ...schemas.transcript import ESTIMATED_TIME, Transcript
from ..text.words import WORD

WORD_MS = 400


def with_lengths(transcript: Transcript) -> Transcript:
    """Corrections and subtitles go by times, so each segment needs a stretch of its own, if only an estimated one."""
    segments = sorted(transcript.segments, key=lambda segment: segment.start_ms)
    timed, now_ms = [], 0
    rooms = {start: later - start for start, later in pairwise(sorted({segment.start_ms for segment in segments}))}
    lengths = [WORD_MS * max(1, len(WORD.findall(segment.text))) for segment in segments]
    sharing: dict[int, int] = {}
    for segment, length in zip(segments, lengths, strict=True):
        sharing[segment.start_ms] = sharing.get(segment.start_ms, 0) + length
    for segment, length in zip(segments, lengths, strict=True):
        if segment.end_ms <= segment.start_ms:
            room = rooms.get(segment.start_ms, sharing[segment.start_ms])
            start_ms = max(segment.start_ms, now_ms)
            now_ms = start_ms + length * min(room, sharing[segment.start_ms]) // sharing[segment.start_ms]
            is_moved = start_ms // 1000 != segment.start_ms // 1000 and not segment.has_estimated_time
            flags = [*segment.flags, ESTIMATED_TIME] if is_moved else segment.flags
            segment = segment.model_copy(update={"start_ms": start_ms, "end_ms": now_ms, "flags": flags})
        timed.append(segment)
    ends = [each.end_ms for each in (*timed, *transcript.gaps)]
    return transcript.model_copy(update={"segments": timed, "duration_ms": max(transcript.duration_ms, *ends)})
