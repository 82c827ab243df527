"""The short passages that a writer gets, each from one topic."""

from collections.abc import Sequence

from ...text.terms import length_in_words
from .draft import Draft

# A small model confuses the matters of a longer passage, and can't tell what a shorter one is about.
PASSAGE_WORDS = 170
# A topic gets a passage for each of these stretches of talk, which fills two pages for an hour.
WORDS_FOR_A_PASSAGE = 330


def passages(draft: Draft, topic: range) -> list[list[int]]:
    """The worthiest runs of a topic's lines, in order. None holds a decision that was reversed."""
    runs = [[index for index in topic if draft.lines[index].terms and index not in draft.void]]
    count = max(1, round(sum(length_in_words(draft.lines[index].fluent) for index in runs[0]) / WORDS_FOR_A_PASSAGE))
    found: list[list[int]] = []
    while len(found) < count and any(runs):
        candidates = [worthiest_run(draft, run, PASSAGE_WORDS) for run in runs if run]
        found.append(best := max(candidates, key=lambda run: _worth(draft, run)))
        runs = [
            part
            for run in runs
            for part in ([index for index in run if index < best[0]], [index for index in run if index > best[-1]])
            if part
        ]
    return sorted(found)


def worthiest_run(draft: Draft, indexes: Sequence[int], most_words: float) -> list[int]:
    """Lines in a row of at most so many words, or a single longer one."""
    lengths = [length_in_words(draft.lines[index].fluent) for index in indexes]
    runs, stop, words = [], 0, 0.0
    for start, length in enumerate(lengths):
        while stop < len(indexes) and (stop == start or words + lengths[stop] <= most_words):
            words, stop = words + lengths[stop], stop + 1
        runs.append(list(indexes[start:stop]))
        words -= length
    return max(runs, key=lambda run: _worth(draft, run))


def _worth(draft: Draft, run: list[int]) -> float:
    return sum(draft.worth[index] for index in run)
