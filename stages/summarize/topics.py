"""Where the subject changes, and a few words for what each stretch is about."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from ...schemas.language import CHINESE
from ..grounding.facts import dates, numbers
from ..grounding.lines import Line
from ..grounding.terms import STOP_WORDS, length_in_words, plain, terms, word_set
from ..text.words import UNSPACED

COHESION_TERMS = 80
SHORTEST_TOPIC_WORDS = 40
NEW_SUBJECT = re.compile(
    r"(?i)\b(?:(?:next|second|third|last|final|another) (?:topic|item|point|subject)|mov(?:e|ing) on|let's turn to)\b"
    r"|(?:下一个?|第[二三四五]个?|最后一个)(?:议题|话题|问题|件事)|接下来"
)
NEW_SUBJECT_BONUS = 0.15
# With no tagger, English nouns are known by the word before them.
NOUN_PHRASE = re.compile(r"(?i)\b(?:the|an?|my|our|their|your|its|of|about) ((?:[a-z][\w-]+ ){0,2}[a-z][\w-]+)")
EMPTY_NOUNS = word_set("one ones thing things look bit idea ideas way time point part stuff people kind sort")
CHINESE_NOUNS = ("n", "vn", "eng", "j", "l")
SHORTEST_FOREIGN_WORD = 6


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


def find_topics(lines: Sequence[Line]) -> list[Sequence[Line]]:
    starts = list(accumulate((length_in_words(line.text) for line in lines), initial=0.0))
    count = max(2, round(math.sqrt(starts[-1] / 120)))
    shortest, scores = max(SHORTEST_TOPIC_WORDS, starts[-1] / count / 2), cohesion(lines)
    cuts = [0, len(lines)]
    for cut in sorted(range(len(lines)), key=scores.__getitem__):
        if len(cuts) <= count and all(abs(starts[cut] - starts[other]) >= shortest for other in cuts):
            cuts.append(cut)
    return [lines[start:stop] for start, stop in pairwise(sorted(cuts))]


def key_phrases(topics: Sequence[Sequence[Line]], most: int) -> list[list[tuple[str, Line]]]:
    """For each topic, the phrases that set it apart, each with a line that holds it. None is given twice."""
    found: list[dict[tuple[str, ...], list[tuple[str, Line]]]] = [defaultdict(list) for _ in topics]
    for phrases, topic in zip(found, topics, strict=True):
        for line in topic:
            for phrase in _phrases(line):
                if key := terms(phrase):
                    phrases[key].append((phrase, line))
    spread = Counter(key for phrases in found for key in phrases)
    given: set[tuple[str, ...]] = set()
    chosen = []
    for phrases, topic in zip(found, topics, strict=True):
        counts = Counter(term for line in topic for term in line.terms)
        scores = {
            key: (len(uses) - 0.6) * len(key) ** 1.5 * math.log(1 + len(topics) / spread[key])
            + min(counts[t] for t in key) / 4
            for key, uses in phrases.items()
        }
        keys: list[tuple[str, ...]] = []
        for key in sorted(scores, key=scores.__getitem__, reverse=True):
            if len(keys) < most and key not in given and not any(set(key) & set(other) for other in keys):
                keys.append(key)
        given.update(keys)
        chosen.append([max(phrases[key], key=lambda use: len(use[1].terms)) for key in keys])
    return chosen


def _phrases(line: Line) -> Iterator[str]:
    if line.language in CHINESE:
        yield from _chinese_phrases(line.tidy)
    elif line.language == "en":
        for start in re.finditer(r"\b\w", line.tidy):
            words = found[1].split() if (found := NOUN_PHRASE.match(line.tidy, start.start())) else []
            length = next((index for index, word in enumerate(words) if not _may_name(word)), len(words))
            # In "a new one" and "a quick look", the noun is the word that says nothing.
            if length and not EMPTY_NOUNS.intersection(words[length : length + 1]):
                yield " ".join(words[:length])
    else:
        yield from re.findall(rf"[^\W\d_{UNSPACED}]{{{SHORTEST_FOREIGN_WORD},}}", line.tidy)


def _may_name(word: str) -> bool:
    is_other = word.lower() in STOP_WORDS or (len(word) < 3 and not word.isupper()) or word.endswith("ly")
    return not (is_other or numbers(word, "en") or dates(word))


def _chinese_phrases(text: str) -> Iterator[str]:
    import rjieba

    at, before = 0, None
    for word, tag in rjieba.tag(plain(text)):
        is_noun = tag.startswith(CHINESE_NOUNS) and len(word) > 1 and word not in STOP_WORDS
        if is_noun:
            yield text[at : at + len(word)]
            if before is not None:
                yield text[before : at + len(word)]
        before, at = at if is_noun else None, at + len(word)
