"""A number for each voice that stays with it when a meeting is redone, since the user's names hang on it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import count

from ...schemas.base import Span, total_ms, union
from ...schemas.transcript import Anchor, Transcript, number_in_label
from .divide import Part
from .voices import Voice
from .words import touching

# A speaker is known again by so many of their longest segments, if one voice holds this share of them.
MOST_PLACES, HELD_AT_LEAST = 20, 0.4


def numbered(
    parts: Sequence[Part], tracks: Sequence[int], earlier: Transcript | None, reserved: Collection[int]
) -> tuple[dict[Voice, int], list[Anchor]]:
    """tracks are all that were planned, and reserved are numbers that the user typed."""
    times: dict[Voice, list[Span]] = defaultdict(list)
    for part in parts:
        times[part.voice].append(part.segment)
    anchors = _anchors_of(earlier) if earlier else {}
    numbers = _by_anchors({voice: union(spans) for voice, spans in times.items()}, anchors.values())
    if len(tracks) > 1:  # A track's main voice has the track's number, as it has with voices off.
        for number, track in enumerate(tracks, 1):
            own = [voice for voice in times if voice[0] == track]
            main = max(own, key=lambda voice: total_ms(times[voice]), default=None)
            if main and main not in numbers and number not in anchors:
                numbers[main] = number
    taken = {*anchors, *reserved, *(range(1, len(tracks) + 1) if len(tracks) > 1 else ())}
    free = (number for number in count(1) if number not in taken)
    numbers |= {voice: next(free) for voice in times if voice not in numbers}
    # An anchor never moves. After a count that was too low it would lie on several people.
    anchors = {number: _anchor(number, times[voice]) for voice, number in numbers.items()} | anchors
    return numbers, [anchors[number] for number in sorted(anchors)]


def _anchor(number: int, spans: list[Span]) -> Anchor:
    longest = sorted(spans, key=lambda item: item.length_ms)[-MOST_PLACES:]
    return Anchor(speaker_id=number, speaking_ms=total_ms(spans), places=union(longest))


def _anchors_of(earlier: Transcript) -> dict[int, Anchor]:
    times: dict[int, list[Span]] = defaultdict(list)
    for segment in earlier.spoken:
        if number := segment.speaker_id or number_in_label(segment.speaker):  # Release 0.1.0 has only labels.
            times[number].append(segment)
    stored = {anchor.speaker_id: anchor for anchor in earlier.anchors}
    return {number: _anchor(number, spans) for number, spans in times.items()} | stored


def _by_anchors(now: dict[Voice, list[Span]], anchors: Collection[Anchor]) -> dict[Voice, int]:
    """A voice that holds several earlier speakers becomes the one who said most."""
    claims = []
    for voice, spans in now.items():
        for anchor in anchors:
            held_ms = sum(item.overlap_ms(place) for place in anchor.places for item in touching(spans, place))
            if (share := held_ms / max(1, total_ms(anchor.places))) >= HELD_AT_LEAST:
                claims.append((share * anchor.speaking_ms, voice, anchor.speaker_id))
    numbers: dict[Voice, int] = {}
    for _, voice, number in sorted(claims, key=lambda claim: -claim[0]):
        if voice not in numbers and number not in numbers.values():
            numbers[voice] = number
    return numbers
