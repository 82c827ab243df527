"""Break a transcript's segments where the voice changes, and mark where that is unsure or two speak at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice

from ...schemas.base import Span, union
from ...schemas.errors import NightscribeError
from ...schemas.transcript import CROSSTALK, UNCERTAIN_SPEAKER, Cause, Gap, Segment, Transcript, Word
from .voices import Turn, Voice, Voices
from .words import is_sure, said_at, touching, voices_of

# The engine writes one voice at a time, and this long is room for a few words of the other.
DOUBTFUL_CROSSTALK_MS = 600
OWN_FLAGS = {CROSSTALK, UNCERTAIN_SPEAKER}


@dataclass(frozen=True)
class Part:
    segment: Segment
    voice: Voice


def divide(transcript: Transcript, voices: Voices) -> list[Part]:
    """Cuts the segments where the voice changes, and numbers them anew. With no turns, each track is one voice."""
    if len({segment.id for segment in transcript.segments}) < len(transcript.segments):
        raise NightscribeError("The transcript uses a segment id twice. Give each segment its own.")
    parts: dict[int, list[Part]] = {}
    for track in {segment.track for segment in transcript.segments}:
        turns, crosstalk = voices.turns.get(track, []), voices.crosstalk.get(track, [])
        spoken = [segment for segment in transcript.spoken if segment.track == track]
        has_rivals = any(turn.voice for turn in turns)
        found = iter(voices_of([word for segment in spoken for word in _words(segment)], turns))
        for segment in spoken:
            own = list(islice(found, len(_words(segment))))
            parts[segment.id] = list(_parts(segment, own, turns, crosstalk, has_rivals))
    originals = dict(parts)

    def repeated(segment: Segment) -> Part | None:
        own = originals.get(-1 if segment.duplicate_of is None else segment.duplicate_of, [])
        return max(own, key=lambda part: part.segment.overlap_ms(segment), default=None)

    for segment in transcript.segments:
        if segment.duplicate_of is not None:
            first = repeated(segment)
            is_same_track = first and first.segment.track == segment.track
            parts[segment.id] = [Part(segment, first.voice if first and is_same_track else (segment.track, 0))]
    ordered = sorted(
        (part for each in transcript.segments for part in parts[each.id]), key=lambda part: part.segment.start_ms
    )
    ids = {id(part): number for number, part in enumerate(ordered)}

    def renumbered(part: Part) -> Part:
        old = part.segment.duplicate_of
        first = repeated(part.segment) or (parts[old][0] if old in parts else None)
        return Part(
            part.segment.model_copy(update={"id": ids[id(part)], "duplicate_of": ids.get(id(first))}), part.voice
        )

    return list(map(renumbered, ordered))


def doubts_with_crosstalk(transcript: Transcript, voices: Voices) -> list[Gap]:
    doubts = [doubt for doubt in transcript.doubts if doubt.cause != Cause.CROSSTALK]
    marked = union([*doubts, *transcript.gaps])
    doubts += [
        Gap.of(item, Cause.CROSSTALK)
        for item in union(item for spans in voices.crosstalk.values() for item in spans)
        if item.length_ms - sum(each.overlap_ms(item) for each in touching(marked, item)) >= DOUBTFUL_CROSSTALK_MS
    ]
    return sorted(doubts, key=lambda doubt: doubt.start_ms)


def _words(segment: Segment) -> list[Word]:
    """A segment whose text was edited by hand can't be divided, so it counts as one word in its middle."""
    if segment.words and segment.has_word_times:
        return segment.words
    return [Word(start_ms=segment.start_ms, end_ms=(segment.start_ms + segment.end_ms) // 2, text=segment.text)]


def _parts(
    segment: Segment, found: list[int], turns: Sequence[Turn], crosstalk: Sequence[Span], has_rivals: bool
) -> Iterator[Part]:
    if _words(segment) is not segment.words:
        yield Part(segment, (segment.track, found[0]))
        return
    for voice, pairs in groupby(zip(segment.words, found, strict=True), key=lambda pair: pair[1]):
        words = [word for word, _ in pairs]
        # A lone voice is in doubt only where the sound was heard and is unlike it.
        sure = sum(is_sure(word, voice, turns) or not (has_rivals or touching(turns, word)) for word in words)
        marks = {UNCERTAIN_SPEAKER} if 2 * sure < len(words) else set()
        words = [
            _flagged(word, marks | ({CROSSTALK} if touching(crosstalk, said_at(word)) else set())) for word in words
        ]
        changes = {
            "start_ms": words[0].start_ms,
            "end_ms": max(word.end_ms for word in words),
            "text": "".join(word.text for word in words).strip(),
            "words": words,
            "flags": sorted({flag for word in words for flag in word.flags}),
        }
        yield Part(segment.model_copy(update=changes), (segment.track, voice))


def _flagged(word: Word, marks: set[str]) -> Word:
    flags = [flag for flag in word.flags if flag not in OWN_FLAGS] + sorted(marks)
    return word if flags == word.flags else word.model_copy(update={"flags": flags})
