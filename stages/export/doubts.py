"""Lively talk has dozens of short doubts. As paragraphs they would bury the text, so they are marks within it."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from functools import lru_cache

from ...schemas.message import Message
from ...schemas.transcript import CACHED_SEGMENTS, Cause, Gap, Segment, Transcript
from .wording import Translate

LONG_DOUBT_MS = 4000
CROSSTALK_MARK, MISSING_MARK = Message(" [crosstalk]"), Message(" [words missing?]")
# No segment that starts earlier than this can reach a doubt.
REACH_MS = 30_000


def doubts_within(transcript: Transcript) -> dict[int, list[Gap]]:
    """The short doubts, by the id of the segment that holds them. One in a pause is left out: it may be an answer."""
    spoken, found = sorted(transcript.spoken, key=lambda segment: segment.start_ms), defaultdict(list)
    starts = [segment.start_ms for segment in spoken]
    for doubt in (doubt for doubt in transcript.doubts if doubt.length_ms < LONG_DOUBT_MS):
        near = spoken[bisect_left(starts, doubt.start_ms - REACH_MS) : bisect_right(starts, doubt.end_ms)]
        holder = max((each for each in near if each.end_ms > doubt.start_ms), key=doubt.overlap_ms, default=None)
        if holder and holder.text.strip() and holder.overlap_ms(doubt):
            found[holder.id].append(doubt)
    return dict(found)


def doubts_apart(transcript: Transcript) -> list[Gap]:
    within = {(doubt.start_ms, doubt.end_ms) for doubts in doubts_within(transcript).values() for doubt in doubts}
    return [doubt for doubt in transcript.doubts if (doubt.start_ms, doubt.end_ms) not in within]


def with_marks(transcript: Transcript, _: Translate = str) -> Transcript:
    """Writes each short doubt into its segment's text, for plain text and subtitles."""
    within = doubts_within(transcript)
    marks = {
        number: _(CROSSTALK_MARK if any(doubt.cause == Cause.CROSSTALK for doubt in doubts) else MISSING_MARK)
        for number, doubts in within.items()
    }
    segments = [_marked(each, marks[each.id]) if each.id in marks else each for each in transcript.segments]
    return transcript.model_copy(update={"segments": segments, "doubts": doubts_apart(transcript)})


@lru_cache(CACHED_SEGMENTS)
def _marked(segment: Segment, mark: str) -> Segment:
    last = [word.model_copy(update={"text": word.text + mark}) for word in segment.words[-1:]]
    return segment.model_copy(update={"text": segment.text + mark, "words": segment.words[:-1] + last})
