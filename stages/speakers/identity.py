"""A number for each voice that stays with it when a meeting is redone, since the user's names hang on it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import count

from ...schemas.base import Span, span, total_ms, union
from ...schemas.transcript import FormerSpeaker, Transcript, number_in_label
from .divide import Part
from .voices import Voice
from .words import touching

# A former speaker is known again by so many of their longest segments.
MOST_PLACES = 20
# Of the time of whichever of the two says less.
SHARED_AT_LEAST = 0.5


def numbered(
    parts: Sequence[Part], tracks: Sequence[int], earlier: Transcript | None, reserved: Collection[int]
) -> tuple[dict[Voice, int], list[FormerSpeaker]]:
    """Also the earlier speakers whom no voice is now. tracks are all that were planned, and reserved are the user's."""
    times: dict[Voice, list[Span]] = defaultdict(list)
    for part in parts:
        times[part.voice].append(part.segment)
    before = _earlier_times(earlier) if earlier else {}
    numbers = _by_time({voice: union(spans) for voice, spans in times.items()}, before)
    if len(tracks) > 1:  # A track's main voice has the track's number, as it has with voices off.
        for number, track in enumerate(tracks, 1):
            own = [voice for voice in times if voice[0] == track]
            main = max(own, key=lambda voice: total_ms(times[voice]), default=None)
            if main and main not in numbers and number not in before:
                numbers[main] = number
    taken = {*before, *reserved, *(range(1, len(tracks) + 1) if len(tracks) > 1 else ())}
    free = (number for number in count(1) if number not in taken)
    numbers |= {voice: next(free) for voice in times if voice not in numbers}
    former = [
        FormerSpeaker(id=number, places=union(sorted(spans, key=lambda item: item.length_ms)[-MOST_PLACES:]))
        for number, spans in sorted(before.items())
        if number not in numbers.values()
    ]
    return numbers, former


def _earlier_times(earlier: Transcript) -> dict[int, list[Span]]:
    times = defaultdict(list, {speaker.id: list(speaker.places) for speaker in earlier.former_speakers})
    for segment in earlier.spoken:
        if number := segment.speaker_id or number_in_label(segment.speaker):  # Release 0.1.0 has only labels.
            times[number].append(span(segment.start_ms, segment.end_ms))
    return {number: union(spans) for number, spans in times.items()}


def _by_time(now: dict[Voice, list[Span]], before: dict[int, list[Span]]) -> dict[Voice, int]:
    """The pairs that share the most time go first."""
    shared: Counter[tuple[Voice, int]] = Counter()
    for voice, spans in now.items():
        for number, theirs in before.items():
            both_ms = sum(other.overlap_ms(item) for item in spans for other in touching(theirs, item))
            if both_ms and both_ms >= SHARED_AT_LEAST * min(total_ms(spans), total_ms(theirs)):
                shared[voice, number] = both_ms
    numbers: dict[Voice, int] = {}
    for (voice, number), _ in shared.most_common():
        if voice not in numbers and number not in numbers.values():
            numbers[voice] = number
    return numbers
