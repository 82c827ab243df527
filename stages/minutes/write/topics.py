"""Where the subject changes."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise

from ...text.terms import length_in_words, plain, terms
from ..check.lines import Line

COHESION_TERMS = 80
SHORTEST_TOPIC_WORDS = 40
NEW_SUBJECT = re.compile(
    r"(?i)\b(?:(?:next|second|third|last|final|another) (?:topic|item|point|subject)|mov(?:e|ing) on|let's turn to)\b"
    r"|(?:下一个?|第[二三四五]个?|最后一个)(?:议题|话题|问题|件事)|接下来"
)
NEW_SUBJECT_BONUS = 0.15


def cohesion(lines: Sequence[Line]) -> list[float]:
    """For each line, how much the talk before it has in common with the talk from there on."""
    holding = Counter(term for line in lines for term in line.terms)
    stream = [term for line in lines for term in terms(line.text)]
    weight = {term: math.log(1 + len(lines) / count) for term, count in holding.items()}

    def vector(start: int, stop: int) -> dict[str, float]:
        return {term: weight[term] * math.sqrt(count) for term, count in Counter(stream[max(0, start) : stop]).items()}

    scores = []
    for line, at in zip(lines, accumulate((len(terms(line.text)) for line in lines), initial=0), strict=False):
        before, after = vector(at - COHESION_TERMS, at), vector(at, at + COHESION_TERMS)
        size = math.hypot(*before.values()) * math.hypot(*after.values())
        shared = sum(before[term] * after[term] for term in sorted(before.keys() & after.keys())) / size if size else 1
        scores.append(shared - NEW_SUBJECT_BONUS * bool(NEW_SUBJECT.search(plain(line.text))))
    return scores


def find_topics(lines: Sequence[Line]) -> list[range]:
    starts = list(accumulate((length_in_words(line.text) for line in lines), initial=0.0))
    count = max(2, round(math.sqrt(starts[-1] / 120)))
    shortest, scores = max(SHORTEST_TOPIC_WORDS, starts[-1] / count / 2), cohesion(lines)
    cuts = [0, len(lines)]
    for cut in sorted(range(len(lines)), key=scores.__getitem__):
        if len(cuts) <= count and all(abs(starts[cut] - starts[other]) >= shortest for other in cuts):
            cuts.append(cut)
    return [range(start, stop) for start, stop in pairwise(sorted(cuts))]
