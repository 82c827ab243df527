"""Turn the passage that a user names into places in the recording."""

import re

from ....schemas.errors import UsageError
from ....schemas.log import Place
from ....schemas.message import Message
from ....schemas.transcript import Segment, Transcript
from ...export.transcript import paragraphs
from ...replay.places import place_of
from ...text.printing import clock, read_clock

PASSAGE_GONE = Message("That passage is no longer in the transcript. Select it again.")
TIME = r"\[?~?((?:\d{1,9}:){0,2}\d{1,9})\]?"


def with_ids(transcript: Transcript, ids: list[int]) -> list[Segment]:
    known = {segment.id: segment for segment in transcript.segments}
    if not ids or not known.keys() >= set(ids):
        raise UsageError(PASSAGE_GONE)
    return [known[number] for number in ids]


def in_id_range(transcript: Transcript, typed: str) -> list[Segment]:
    if not (found := re.fullmatch(r"#?(\d{1,9})(?:\s*[-–]\s*#?(\d{1,9}))?", typed.strip())):
        raise UsageError(f"Write --segment like 12 or 12-15, not {typed!r}.")
    first, last, known = int(found[1]), int(found[2] or found[1]), {segment.id for segment in transcript.segments}
    if not known >= {first, last} or first > last:
        raise UsageError(f"There is no segment {typed}. The ids run from 0 to {max(known, default=0)}.")
    return [segment for segment in transcript.segments if first <= segment.id <= last]


def at_time(transcript: Transcript, typed: str) -> list[Segment]:
    """One time means its paragraph. A range takes the segments that start in it, by the whole seconds that we show."""
    if not (found := re.fullmatch(rf"{TIME}(?:\s*[-–]\s*{TIME})?", typed.strip())):
        raise UsageError(f"Write --at like 12:05 or 12:05-13:40, not {typed!r}.")
    start_ms = read_clock(found[1])
    if found[2]:
        chosen = [each for each in transcript.spoken if start_ms <= each.start_ms < read_clock(found[2])]
    else:
        blocks = paragraphs(transcript)
        holding = [block for block in blocks if block.start_ms // 1000 <= start_ms // 1000 <= block.end_ms // 1000]
        chosen = holding[-1].segments if holding else []
    if not chosen:
        raise UsageError(f"Nothing is said at {typed}. The recording is {clock(transcript.duration_ms)} long.")
    return chosen


def places_of(segments: list[Segment], transcript: Transcript) -> list[Place]:
    """One place for each track. If that would take in other segments too, one for each segment."""
    places = []
    for track in sorted({segment.track for segment in segments}):
        own = [segment for segment in segments if segment.track == track]
        start_ms, end_ms = min(each.start_ms for each in own), max(each.end_ms for each in own)
        places.append(Place(track=track, start_ms=start_ms, end_ms=end_ms))
    meant = {segment.id for segment in segments}
    if any(each.id not in meant and place.holds(each, each.track) for place in places for each in transcript.spoken):
        return list(map(place_of, segments))
    return places
