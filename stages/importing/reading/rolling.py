"""YouTube's captions: they roll up the screen, and break where a line is full and not where a sentence ends."""

import re
from itertools import pairwise

from ....schemas.base import span
from ....schemas.transcript import Word
from ...text.words import WORD, ends_sentence, timed_evenly
from .turns import Turn

# Each cue starts with the line that ended the one before.
ROLLING_SHARE = 0.5
PAUSE_MS, SHORTEST_WORDS, LONGEST_WORDS = 700, 4, 35
# With no punctuation, an English sentence is known by its subject, unless the word before leads up to that.
OPENER = re.compile(r"(?i) (?:(?:i|we|he|she|they)(?:['’]\w+)?|let['’]s|okay|anyway)")
LEADS_ON = re.compile(
    r"(?i) (?:and|but|or|so|that|if|when|where|what|which|why|how|because|unless|once|until|before|after|as|than|then"
    r"|think|said|guess|mean|hope|sure|can|could|should|shall|will|would|do|did|are|okay|anyway)"
)


def repeated_lines(bodies: list[list[str]]) -> list[bool]:
    """For each cue, whether its first line is such a repeat. None is, unless the captions roll."""
    repeats = [bool(last and body) and last[-1] == body[0] for last, body in pairwise(bodies)]
    is_rolling = sum(repeats) > ROLLING_SHARE * len(repeats) and any(len(body) > 1 for body in bodies)
    return [is_rolling and each for each in [False, *repeats][: len(bodies)]]


def in_sentences(turns: list[Turn]) -> list[Turn]:
    words = [
        word
        for each in turns
        for word in timed_evenly(WORD.findall(f" {each.text}"), span(each.start_ms or 0, each.end_ms or 0))
    ]
    is_punctuated = sum(ends_sentence(word.text) for word in words) > len(words) / LONGEST_WORDS
    sentences: list[list[Word]] = []
    for last, word in pairwise([None, *words]):
        assert word is not None
        length = len(sentences[-1]) if sentences else 0
        is_over = last is None or length >= LONGEST_WORDS or ends_sentence(last.text)
        if last and not is_punctuated and length >= SHORTEST_WORDS:
            is_over |= word.start_ms - last.end_ms >= PAUSE_MS
            is_over |= bool(OPENER.fullmatch(word.text)) and not LEADS_ON.fullmatch(last.text)
        if is_over:
            sentences.append([])
        sentences[-1].append(word)
    return [
        Turn("".join(word.text for word in own).strip(), None, own[0].start_ms, own[-1].end_ms) for own in sentences
    ]
