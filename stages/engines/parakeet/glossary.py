"""Parakeet takes no prompt. So where its words look like a glossary's term, it is asked how well that term fits."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise

import numpy as np

from ...text.terms import STOP_WORDS
from ...text.words import word_key
from .transducer import Context, Emitted, Transducer

# The share of their letters that words and a term must have in common.
LEAST_LIKENESS = 0.7
# A shorter term, such as Mark or IT, is like too many other words.
SHORTEST_TERM = 5
# Under what the checks take for sure, so that the user sees where the glossary decided.
RESPELT_PROBABILITY = 0.5
# How much less likely than the model's own words a term may be, in nats, times their likeness.
BONUS_OVER_UNSURE, BONUS_OVER_SURE, SURE = 14, 7, 0.8


@dataclass(frozen=True)
class Candidate:
    term: str
    place: range
    """Of the tokens that it would replace."""
    likeness: float


def with_terms(emitted: list[Emitted], terms: list[str], frames: np.ndarray, transducer: Transducer) -> list[Emitted]:
    taken: dict[range, list[Emitted]] = {}
    texts = [transducer.spellings[each.token] for each in emitted]
    for candidate in sorted(_candidates(texts, terms), key=lambda each: -each.likeness):
        is_free = not any(set(candidate.place) & set(place) for place in taken)
        if is_free and (tokens := _if_it_fits(candidate, emitted, frames, transducer)):
            taken[candidate.place] = tokens
    changed = list(emitted)
    for place in sorted(taken, key=lambda place: -place.start):
        changed[place.start : place.stop] = taken[place]
    return changed


def _candidates(texts: list[str], terms: list[str]) -> Iterator[Candidate]:
    """A misheard name is often cut into more words than it has."""
    starts = [index for index, text in enumerate(texts) if index == 0 or text.startswith(" ")]
    words = [_without_ending(texts, range(*bounds)) for bounds in pairwise([*starts, len(texts)])]
    for term in terms:
        if len(key := word_key(term)) < SHORTEST_TERM:
            continue
        matcher = SequenceMatcher(None, b=key)
        for count in range(1, len(term.split()) + 2):
            for first, last in zip(words, words[count - 1 :], strict=False):
                matcher.set_seq1(said := word_key("".join(texts[first.start : last.stop])))
                is_inflected = said != key and said.startswith(key)
                if not is_inflected and matcher.quick_ratio() >= LEAST_LIKENESS and matcher.ratio() >= LEAST_LIKENESS:
                    yield Candidate(term, range(first.start, last.stop), matcher.ratio())


def _without_ending(texts: list[str], word: range) -> range:
    """Punctuation stays where it is, and so does an English possessive."""
    while len(word) > 1 and not word_key(texts[word[-1]]):
        word = word[:-1]
    return word[:-2] if len(word) > 2 and texts[word.stop - 2 : word.stop] == ["'", "s"] else word


def _if_it_fits(
    candidate: Candidate, emitted: list[Emitted], frames: np.ndarray, transducer: Transducer
) -> list[Emitted]:
    place = candidate.place
    old = emitted[place.start : place.stop]
    said = "".join(transducer.spellings[each.token] for each in old).strip()
    if said.lower() == candidate.term.lower() and (said == candidate.term or candidate.term.islower()):
        return old
    if all(word_key(word) in STOP_WORDS for word in re.split("[ ']", said)):
        return []
    if not (tokens := transducer.spell(candidate.term)):
        return []
    time = range(old[0].frames.start, max(old[-1].frames.stop, old[-1].frames.start + 1))
    context, heard = old[0].context, frames[time.start : time.stop]
    own = transducer.likelihood([each.token for each in old], heard, context)
    bonus = BONUS_OVER_SURE if min(each.probability for each in old) >= SURE else BONUS_OVER_UNSURE
    if transducer.likelihood(tokens, heard, context) + bonus * candidate.likeness < own:
        return []
    probability = min(each.probability for each in old) if candidate.likeness == 1 else RESPELT_PROBABILITY
    return _spread(tokens, range(time.start, old[-1].frames.stop), probability, context)


def _spread(tokens: list[int], time: range, probability: float, context: Context) -> list[Emitted]:
    bounds = pairwise(time.start + len(time) * step // len(tokens) for step in range(len(tokens) + 1))
    return [Emitted(token, probability, range(*own), context) for token, own in zip(tokens, bounds, strict=True)]
