"""The merge stage: one transcript in one Chinese script. It marks duplicates and never deletes."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from ...schemas.base import span, subtract, union
from ...schemas.chunk import Audio, Chunk
from ...schemas.language import CHINESE, split_language
from ...schemas.transcript import OVERLAP, Gap, Segment, Transcript, Word
from ..text.chinese import prevailing_script
from ..transcribe.result import ChunkResult, Heard
from .duplicates import match_overlap
from .echoes import with_echoes_marked
from .punctuation import polish
from .sentences import cut_sentences


def assemble(
    results: Sequence[ChunkResult], audio: Audio, language: str | None, readers_language: str | None
) -> Transcript:
    """language is the setting. Whisper picks a Chinese script by chance, so the reader's comes before that."""
    asked_for, script = split_language(language)
    chinese = [heard for result in results for heard in result.heard if heard.chunk.language in CHINESE]
    script = script or split_language(readers_language)[1]
    script = script or prevailing_script(word.text for heard in chinese for word in heard.words)
    following = {id(first): second for first, second in pairwise(chinese) if _may_run_on(first.chunk, second.chunk)}
    polished = [
        replace(result, heard=[polish(heard, script, following.get(id(heard))) for heard in result.heard])
        for result in results
    ]
    transcript = merge(polished, audio.duration_ms, audio.gaps)
    return with_echoes_marked(transcript).model_copy(update={"language": transcript.language or asked_for})


def _may_run_on(first: Chunk, second: Chunk) -> bool:
    """Chunks hold all but the long pauses."""
    return first.track == second.track and second.extent.start_ms <= first.extent.end_ms


@dataclass(eq=False)
class Stretch:
    """One chunk's words while they are merged."""

    heard: Heard
    words: list[Word]
    previous: "Stretch | None" = None
    repeats: dict[int, int] = field(default_factory=dict)
    """Index of a duplicate word, and of the word that it repeats in the previous stretch."""
    sentence_of: dict[int, int] = field(default_factory=dict)
    """Index of a word, and of the first word of its segment."""


def merge(results: Sequence[ChunkResult], duration_ms: int, decode_gaps: Sequence[Gap] = ()) -> Transcript:
    stretches = [Stretch(heard, list(heard.words)) for result in results for heard in result.heard]
    for earlier, later in pairwise(stretches):
        _mark_overlap(earlier, later)
    sentences = [(stretch, indexes) for stretch in stretches for indexes in _sentences(stretch)]
    sentences.sort(key=lambda sentence: sentence[0].words[sentence[1].start].start_ms)
    ids = {(stretch, indexes.start): number for number, (stretch, indexes) in enumerate(sentences)}
    segments = [_segment(stretch, indexes, ids) for stretch, indexes in sentences]

    gaps = [*decode_gaps, *(gap for result in results for gap in _unheard(result, stretches))]
    spoken_ms: Counter[str | None] = Counter()
    for segment in segments:
        spoken_ms[segment.language] += segment.length_ms
    return Transcript(
        status="partial" if gaps else "complete",
        language=spoken_ms.most_common(1)[0][0] if segments else None,
        duration_ms=duration_ms,
        gaps=sorted(gaps, key=lambda gap: gap.start_ms),
        doubts=sorted((doubt for result in results for doubt in result.doubts), key=lambda gap: gap.start_ms),
        segments=segments,
    )


def _mark_overlap(earlier: Stretch, later: Stretch) -> None:
    first, second = earlier.heard.chunk, later.heard.chunk
    if first.track != second.track or not first.extent.overlap_ms(second.extent):
        return
    shared = span(second.extent.start_ms, first.extent.end_ms)
    matches = match_overlap(earlier.words, later.words, shared)
    later.previous = earlier
    later.repeats = {copy: original for copy, original in matches.items() if original not in earlier.repeats}
    for stretch, agreed in ((earlier, set(matches.values())), (later, set(matches))):
        for index, word in enumerate(stretch.words):
            if index not in agreed and shared.start_ms <= (word.start_ms + word.end_ms) // 2 <= shared.end_ms:
                stretch.words[index] = word.model_copy(update={"flags": [*word.flags, OVERLAP]})


def _sentences(stretch: Stretch) -> Iterator[range]:
    piece_starts = [piece.start_ms for piece in stretch.heard.chunk.pieces]

    def kind(index: int) -> tuple[int, int | None]:
        """Words share a segment only if no dropped pause parts them, and they repeat the same segment or none."""
        repeated = (
            stretch.previous.sentence_of[stretch.repeats[index]]
            if stretch.previous and index in stretch.repeats
            else None
        )
        return bisect_right(piece_starts, stretch.words[index].start_ms), repeated

    forced = {index for index in range(1, len(stretch.words)) if kind(index) != kind(index - 1)}
    for indexes in cut_sentences(stretch.words, forced):
        stretch.sentence_of |= dict.fromkeys(indexes, indexes.start)
        yield indexes


def _segment(stretch: Stretch, indexes: range, ids: dict[tuple[Stretch, int], int]) -> Segment:
    words = stretch.words[indexes.start : indexes.stop]
    duplicate_of = None
    if stretch.previous and indexes.start in stretch.repeats:
        duplicate_of = ids[stretch.previous, stretch.previous.sentence_of[stretch.repeats[indexes.start]]]
    return Segment(
        id=ids[stretch, indexes.start],
        start_ms=words[0].start_ms,
        end_ms=max(word.end_ms for word in words),
        text="".join(word.text for word in words).strip(),
        words=words,
        track=stretch.heard.chunk.track,
        language=stretch.heard.chunk.language,
        flags=sorted({flag for word in words for flag in word.flags}),
        duplicate_of=duplicate_of,
    )


def _unheard(result: ChunkResult, stretches: list[Stretch]) -> Iterator[Gap]:
    """A failed chunk's audio, less what its neighbours heard in the overlap."""
    if result.gaps:
        heard = [
            piece
            for stretch in stretches
            if stretch.heard.chunk.track == result.report.track
            for piece in stretch.heard.chunk.pieces
        ]
        for part in subtract(union(result.gaps), heard):
            yield result.gaps[0].at(part)
