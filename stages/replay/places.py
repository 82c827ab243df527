"""The log names passages by their times, and the minutes by their segments' ids."""

from collections.abc import Iterable

from ...schemas.log import Place
from ...schemas.transcript import Segment, Transcript


def place_of(segment: Segment) -> Place:
    return Place(track=segment.track, start_ms=segment.start_ms, end_ms=segment.end_ms, alone=True)


def segments_at(places: Iterable[Place], transcript: Transcript) -> list[int]:
    """The segment with a place's very times, or else those that a new run has there."""
    found: list[int] = []
    for place in places:
        there = [
            each
            for each in transcript.spoken
            if place.holds(each, each.track)
            or (each.track == place.track and each.overlap_ms(place) > place.length_ms / 2)
        ]
        same = [each for each in there if (each.start_ms, each.end_ms) == (place.start_ms, place.end_ms)]
        found += [each.id for each in same or there]
    return list(dict.fromkeys(found))
