"""Where the subject changes."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from ...text import grammar
from ...text.terms import length_in_words, terms
from ..check.lines import Line

# The talk on either side of a line is compared over this many content words.
REACHES = (25, 60, 150)
NEW_SUBJECT = grammar.any_of(
    r"\b(?:(?:next|second|third|last|final|another) (?:topic|item|point|subject|thing))\b",
    r"\b(?:mov(?:e|ing) on|let's turn to|next up|on the agenda|anything else|what about|who's next)\b",
    r"(?:下一个?|第[二三四五]个?|最后一个)(?:议题|话题|问题|件事)|接下来|还有一个|再一个|下面",
)
# An hour of 9,000 words gets ten topics. The count grows with the root of the length.
WORDS_FOR_ONE_TOPIC = 90
SHORTEST_TOPIC_WORDS, SHORTEST_SHARE_OF_MEAN = 120, 0.35


def shifts(lines: Sequence[Line], meaning: np.ndarray) -> np.ndarray:
    """How much the talk before each line differs from the talk from there on, in standard deviations.

    There are two columns for each reach: one by the words, and one by the sentence vectors.
    """
    sizes = np.array([len(terms(line.text)) for line in lines])
    starts = np.concatenate([[0], sizes.cumsum()])
    sums = np.vstack([np.zeros(meaning.shape[1]), (sizes[:, None] * (meaning - meaning.mean(axis=0))).cumsum(axis=0)])
    columns = []
    for reach in REACHES:
        first = np.searchsorted(starts, starts[:-1] - reach)
        stop = np.searchsorted(starts, starts[:-1] + reach).clip(max=len(lines))
        before, after = sums[:-1] - sums[first], sums[stop] - sums[:-1]
        lengths = np.linalg.norm(before, axis=1) * np.linalg.norm(after, axis=1)
        columns += [(before * after).sum(axis=1) / lengths.clip(1e-6), shared_words(lines, reach)]
    alike = np.column_stack(columns)
    return (alike.mean(axis=0) - alike) / (alike.std(axis=0) + 0.05)


def shared_words(lines: Sequence[Line], reach: int = REACHES[1]) -> np.ndarray:
    """For each line, how much the words before it have in common with those from there on. Rare words count most."""
    holding = Counter(term for line in lines for term in line.terms)
    stream = [term for line in lines for term in terms(line.text)]
    weight = {term: math.log(1 + len(lines) / count) for term, count in holding.items()}

    def shared(at: int) -> float:
        before, after = set(stream[max(0, at - reach) : at]), set(stream[at : at + reach])
        both, first, second = (math.fsum(map(weight.__getitem__, each)) for each in (before & after, before, after))
        return both / math.sqrt(first * second) if both else 0

    starts = accumulate((len(terms(line.text)) for line in lines[:-1]), initial=0)
    return np.array([shared(at) for at in starts])


def find_topics(lines: Sequence[Line], opens_topic: np.ndarray) -> list[range]:
    """Cuts at the lines that most likely open a topic. A segment is never divided."""
    starts = list(accumulate((length_in_words(line.text) for line in lines), initial=0.0))
    count = max(1, round(math.sqrt(starts[-1] / WORDS_FOR_ONE_TOPIC)))
    shortest = max(SHORTEST_TOPIC_WORDS, SHORTEST_SHARE_OF_MEAN * starts[-1] / count)
    cuts = [0, len(lines)]
    for cut in np.argsort(-opens_topic, kind="stable").tolist():
        starts_segment = lines[cut].segment_ids[0] not in lines[cut - 1].segment_ids
        if len(cuts) <= count and starts_segment and all(abs(starts[cut] - starts[each]) >= shortest for each in cuts):
            cuts.append(cut)
    return [range(start, stop) for start, stop in pairwise(sorted(cuts))]
