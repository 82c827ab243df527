"""Cut a run of words into segments of about a sentence."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from ...schemas.transcript import Word
from ..text.chinese import dictionary_breaks, has_han
from ..text.words import ends_sentence

# Ends a segment where the model wrote no full stop.
PAUSE_MS = 1200
# A citation should be quick to hear. A longer run is cut at its best pause, and a comma counts as some of one.
LONGEST_SEGMENT_MS = 12_000
COMMA_BONUS_MS = 600
COMMAS = (",", ";", ":", "，", "；", "：", "、")


def cut_sentences(words: Sequence[Word], forced: set[int]) -> Iterator[range]:
    """forced holds the indexes of words that must start a segment."""
    starts = [
        index
        for index, word in enumerate(words)
        if index == 0
        or index in forced
        or ends_sentence(words[index - 1].text)
        or word.start_ms - words[index - 1].end_ms >= PAUSE_MS
    ]
    for start, stop in pairwise([*starts, len(words)]):
        yield from _shorten(words, start, stop)


def _shorten(words: Sequence[Word], start: int, stop: int) -> Iterator[range]:
    if stop - start < 2 or words[stop - 1].end_ms - words[start].start_ms <= LONGEST_SEGMENT_MS:
        yield range(start, stop)
        return

    texts = [word.text for word in words[start:stop]]
    breaks = dictionary_breaks(texts) if has_han("".join(texts)) else range(len(texts))

    def fitness(index: int) -> tuple[bool, int]:
        before = words[index - 1]
        return index - 1 - start in breaks, words[
            index
        ].start_ms - before.end_ms + COMMA_BONUS_MS * before.text.endswith(COMMAS)

    margin = max(1, (stop - start) // 5)
    cut = max(range(start + margin, stop - margin + 1), key=fitness)
    yield from _shorten(words, start, cut)
    yield from _shorten(words, cut, stop)
