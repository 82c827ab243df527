"""Put a chunk's words on the recording's clock, each on its own side of a pause that was left out."""

from collections.abc import Sequence
from itertools import groupby

from ...schemas.base import Span, clip, span, total_ms, union
from ...schemas.chunk import Chunk
from ...schemas.transcript import Word
from ..text.words import ends_sentence, is_unspaced

# Alignment strays by a word or two, and within a shorter pause that does no harm.
MOST_STRAY_WORDS, HARMFUL_MS = 2, 1500
# Nobody breaks off a sentence for this long after one short word, so that sound was a false alarm.
LONG_PAUSE_MS, SHORT_SOUND_MS = 5000, 600


def placed(words: Sequence[Word], chunk: Chunk) -> list[Word]:
    found = [word.model_copy(update=dict(chunk.place(word))) for word in words]

    def piece_of(index: int) -> Span:
        return next(piece for piece in chunk.pieces if found[index].start_ms < piece.end_ms)

    for sentence in _sentences(found):
        sides = [list(side) for _, side in groupby(sentence, piece_of)]
        if len(sides) > 1 and _has_strayed([found[i] for i in sides[0]], [found[i] for i in sides[1]], chunk):
            rest = found[sides[1][0]]
            time = span(max(piece_of(sides[1][0]).start_ms, rest.start_ms - SHORT_SOUND_MS), rest.start_ms)
            _move(found, sides.pop(0), time)
        if len(sides) > 1 and _has_strayed([found[i] for i in sides[-1]], [found[i] for i in sides[-2]], chunk):
            rest = found[sides[-2][-1]]
            _move(
                found, sides[-1], span(rest.end_ms, min(piece_of(sides[-2][-1]).end_ms, rest.end_ms + SHORT_SOUND_MS))
            )
    return found


def _sentences(words: Sequence[Word]) -> list[range]:
    stops = sorted({index for index, word in enumerate(words, 1) if ends_sentence(word.text)} | {len(words)})
    return [range(start, stop) for start, stop in zip([0, *stops], stops, strict=False)]


def _has_strayed(few: list[Word], rest: list[Word], chunk: Chunk) -> bool:
    """few are a sentence's first or last words, and rest those across the pause."""
    earlier, later = sorted((few, rest), key=lambda side: side[0].start_ms)
    pause_ms = later[0].start_ms - earlier[-1].end_ms
    if len(few) > MOST_STRAY_WORDS or len(rest) <= len(few) or pause_ms < HARMFUL_MS:
        return False
    near = span(few[0].start_ms - SHORT_SOUND_MS // 2, few[-1].end_ms + SHORT_SOUND_MS // 2)
    if not clip([*chunk.speech, *chunk.faint], near):
        return True
    # Chinese often comes with no punctuation, so there a lone answer looks like the start of the next sentence.
    runs_on = earlier[-1].text[-1].isalnum() and not is_unspaced(earlier[-1].text)
    is_word_like = clip(chunk.faint, near) and pause_ms < LONG_PAUSE_MS
    return runs_on and not is_word_like and total_ms(clip(chunk.speech, near)) < SHORT_SOUND_MS


def _move(words: list[Word], indexes: list[int], time: Span) -> None:
    for step, index in enumerate(indexes):
        start_ms, end_ms = (time.start_ms + time.length_ms * each // len(indexes) for each in (step, step + 1))
        words[index] = words[index].model_copy(update={"start_ms": start_ms, "end_ms": end_ms})


def left_bare(before: Sequence[Word], after: Sequence[Word], chunk: Chunk) -> list[Span]:
    """The sounds of pieces whose only words have moved. Each may be an answer that the engine passed over."""
    held = [chunk.place(word) for word in before]
    emptied = [piece for piece in chunk.pieces if clip(held, piece) and not clip(after, piece)]
    return union(item for piece in emptied for item in clip([*chunk.speech, *chunk.faint, *chunk.loud], piece))
