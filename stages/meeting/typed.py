"""Turn what a user typed into corrections."""

import re
from collections.abc import Sequence

from ...schemas.correction import Attribution, Correction, Place, Replacement
from ...schemas.errors import UsageError
from ...schemas.transcript import Segment, Transcript
from ..export.people import people
from ..export.transcript import paragraphs
from ..replay.transcript import corrected, describe
from ..text.printing import clock, one_line, read_clock
from .names import meant

TIME = r"\[?((?:\d{1,9}:){0,2}\d{1,9})\]?"


def new_corrections(
    transcript: Transcript, old: str | None, new: str | None, speaker: str | None, ids: str | None, times: str | None
) -> list[tuple[Correction, int]]:
    """Each with the number of segments that it changes. One that would change none is an error."""
    if ids is not None and times is not None:
        raise UsageError("Give --segment or --at, not both.")
    places = None if ids is None else _places_by_id(transcript, ids)
    places = places if times is None else _places_by_time(transcript, times)
    wanted: list[Correction] = []
    if old is not None:
        if new is None or not old.strip():
            raise UsageError('Give the misheard words and then the right ones, each in quotes: "Anne Li" "Ann Lee".')
        wanted.append(Replacement(old=one_line(old), new=one_line(new), places=places))
    if speaker is not None:
        if places is None or not speaker.strip():
            raise UsageError("--speaker needs a name, and its passage: --at 3:05-4:00 or --segment 12-15.")
        person = meant(one_line(speaker), people(transcript))
        wanted.append(Attribution(speaker=person.name if person else one_line(speaker), places=places))
    if not wanted:
        raise UsageError("Say what to change there: the misheard and the right words, or --speaker NAME.")
    counts = corrected(transcript, wanted)[1]
    if 0 in counts:
        raise UsageError(
            f"Nothing matches, so this would change nothing: {describe(wanted[counts.index(0)])}. Words are matched "
            "whole, and never across two segments; `nightscribe search` shows each segment as it was written."
        )
    return list(zip(wanted, counts, strict=True))


def _places_by_id(transcript: Transcript, typed: str) -> list[Place]:
    if not (found := re.fullmatch(r"#?(\d{1,9})(?:\s*[-–]\s*#?(\d{1,9}))?", typed.strip())):
        raise UsageError(f"Write --segment like 12 or 12-15, not {typed!r}.")
    ids, known = (int(found[1]), int(found[2] or found[1])), {segment.id for segment in transcript.segments}
    if not known.issuperset(ids) or ids[0] > ids[1]:
        raise UsageError(f"There is no segment {typed}. The ids run from 0 to {max(known, default=0)}.")
    return places_of([segment for segment in transcript.segments if ids[0] <= segment.id <= ids[1]], transcript.spoken)


def _places_by_time(transcript: Transcript, typed: str) -> list[Place]:
    """One time means its paragraph. A range takes the segments that start in it, by the whole seconds that we show."""
    if not (found := re.fullmatch(rf"{TIME}(?:\s*[-–]\s*{TIME})?", typed.strip())):
        raise UsageError(f"Write --at like 12:05 or 12:05-13:40, not {typed!r}.")
    start_ms, blocks = read_clock(found[1]), paragraphs(transcript)
    if found[2]:
        chosen = [each for each in transcript.spoken if start_ms <= each.start_ms < read_clock(found[2])]
    else:
        holding = [block for block in blocks if block.start_ms // 1000 <= start_ms // 1000 <= block.end_ms // 1000]
        chosen = holding[-1].segments if holding else []
    if not chosen:
        raise UsageError(f"Nothing is said at {typed}. The recording is {clock(transcript.duration_ms)} long.")
    return places_of(chosen, transcript.spoken)


def places_of(segments: list[Segment], among: Sequence[Segment] = ()) -> list[Place]:
    """One for each track. If that would take in others of among, one for each segment."""
    places = [
        Place(track=track, start_ms=min(each.start_ms for each in own), end_ms=max(each.end_ms for each in own))
        for track in sorted({segment.track for segment in segments})
        for own in [[segment for segment in segments if segment.track == track]]
    ]
    meant = {segment.id for segment in segments}
    if any(each.id not in meant and place.holds(each, each.track) for place in places for each in among):
        return [Place(track=each.track, start_ms=each.start_ms, end_ms=each.end_ms, alone=True) for each in segments]
    return places
