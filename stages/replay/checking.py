"""Take the doubts that the user has checked off a transcript. The original keeps them."""

from ...schemas.log import Check
from ...schemas.transcript import CHECKED, HARMLESS_FLAGS, Segment, Transcript


def checked(check: Check, transcript: Transcript) -> tuple[Transcript, int]:
    """Returns the transcript, and how many doubts are gone."""
    places = {(place.track, place.start_ms, place.end_ms) for place in check.places}
    times = {(doubt.start_ms, doubt.end_ms) for doubt in check.doubts}
    segments = [
        _without_doubt(each) if (each.track, each.start_ms, each.end_ms) in places and each.is_doubtful else each
        for each in transcript.segments
    ]
    doubts = [doubt for doubt in transcript.doubts if (doubt.start_ms, doubt.end_ms) not in times]
    changed = sum(old is not new for old, new in zip(transcript.segments, segments, strict=True))
    count = changed + len(transcript.doubts) - len(doubts)
    return transcript.model_copy(update={"segments": segments, "doubts": doubts}), count


def _without_doubt(segment: Segment) -> Segment:
    def harmless(flags: list[str]) -> list[str]:
        return sorted({flag if flag in HARMLESS_FLAGS else CHECKED for flag in flags})

    words = [word.model_copy(update={"flags": harmless(word.flags)}) for word in segment.words]
    return segment.model_copy(update={"words": words, "flags": harmless(segment.flags)})
