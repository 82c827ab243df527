"""Checks of what the words say, against each other and against the speech detector."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from statistics import fmean

from ...schemas.base import Span, clip, span
from ...schemas.finding import Finding, Kind
from ..text.fillers import LISTENING
from ..text.terms import STOP_WORDS
from ..text.words import WORD, ends_sentence, word_key
from .words import RawWord

# People repeat a word a few times and a phrase twice. A loop needs (this many repeats, of this many words in all).
LOOP_SHAPES = ((4, 12), (3, 24))
LONGEST_LOOP_UNIT = 40
# Of a sentence's mean: below it, the engine finds its own words less likely than not.
LOW_CONFIDENCE = 0.45
# Fewer words may be an answer, which is kept however unsure.
MURMUR_CONFIDENCE, FEWEST_MURMURED_WORDS = 0.7, 8
# Such a word at either end may be a near speaker's.
SURE_WORD = 0.9
# About half of the telling words under this are wrong.
UNSURE_WORD = 0.6
SHORTEST_TELLING, FEWEST_TELLING_WORDS = 4, 3
SENTENCE_PAUSE_MS = 1500
# Nearly all aligned words lie this close to their real time.
ALIGNMENT_SLACK_MS = 500
# Two terms may well be said in the glossary's order.
MIN_ECHO_TERMS = 3
# Brackets may hold real speech. Round ones count only when they stand alone, and no long ones where someone speaks.
LONGEST_TAG_WORDS = 3
TAG = re.compile(
    r"\[[^\]]{0,60}\]|【[^】]{0,30}】|(?<![\w*])\*[^\s*][^*]{0,40}(?<![\s*])\*(?![\w*])|[♪♫🎵🎶]+|(?P<round>[(（][^)）]{0,60}[)）])"
)


def about(kind: Kind, message: str, words: Sequence[RawWord], start: int, stop: int) -> Finding:
    where = span(words[start].time.start_ms, words[stop - 1].time.end_ms)
    return Finding(kind=kind, message=message, where=where, words=(start, stop))


def quote(words: Sequence[RawWord]) -> str:
    text = "".join(word.text for word in words).strip()
    return repr(text if len(text) <= 80 else text[:79] + "…")


def find_loops(keys: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """Start, length of the repeated unit, and stop of each loop."""
    start = 0
    while start < len(keys):
        for unit in range(1, min(LONGEST_LOOP_UNIT, (len(keys) - start) // 3) + 1):
            stop = start + unit
            while stop < len(keys) and keys[stop] == keys[stop - unit]:
                stop += 1
            if any((stop - start) // unit >= repeats and stop - start >= size for repeats, size in LOOP_SHAPES):
                yield start, unit, stop
                start = stop - 1
                break
        start += 1


def check_loops(words: Sequence[RawWord]) -> Iterator[Finding]:
    for start, unit, stop in find_loops([word_key(word.text) for word in words]):
        message = f"{quote(words[start : start + unit])} is repeated {(stop - start) // unit} times"
        yield about(Kind.LOOP, message, words, start + unit, stop)
    for index, word in enumerate(words):
        if re.search(r"(\D{1,8}?)\1{11}", word.text):
            yield about(Kind.LOOP, f"{quote([word])} repeats itself", words, index, index + 1)


def check_tags(words: Sequence[RawWord], speech: list[Span] | None) -> Iterator[Finding]:
    starts = [0, *accumulate(len(word.text) for word in words)]
    text = "".join(word.text for word in words)
    tagged = [False] * len(text)
    for match in TAG.finditer(text):
        before, inside = text[: match.start()].rstrip(), match[0][1:-1]
        is_wordy = len(WORD.findall(inside)) > LONGEST_TAG_WORDS or ends_sentence(inside)
        held = [word for word, start in zip(words, starts, strict=False) if match.start() <= start < match.end()]
        if is_wordy and "speak" not in inside.lower() and _is_heard(held, speech):
            continue
        if not match["round"] or not before or ends_sentence(before) or tagged[len(before) - 1]:
            tagged[match.start() : match.end()] = [True] * len(match[0])
    # A word goes only if the tag holds all its letters.
    is_tag = [
        any(tagged[start : start + len(word.text)])
        and all(tagged[start + index] for index, letter in enumerate(word.text) if letter.isalnum())
        for word, start in zip(words, starts, strict=False)
    ]
    for start, stop in _runs(is_tag):
        yield about(Kind.NOT_SPEECH, f"{quote(words[start:stop])} is a tag, not speech", words, start, stop)


def check_prompt_echo(words: Sequence[RawWord], prompt: str, speech: list[Span] | None) -> Iterator[Finding]:
    """Whisper sometimes writes out its prompt: several terms in their order, or a term where nobody speaks."""
    terms = [[word_key(word) for word in WORD.findall(term)] for term in prompt.split(", ") if term]
    keys = [word_key(word.text) for word in words]
    echoed = [False] * len(words)
    for first in range(len(terms) - MIN_ECHO_TERMS + 1):
        recital = [key for term in terms[first : first + MIN_ECHO_TERMS] for key in term]
        for index in range(len(keys)):
            if keys[index : index + len(recital)] == recital:
                echoed[index : index + len(recital)] = [True] * len(recital)
    listed = {key for term in terms for key in term}
    for start, stop in sentences(words):
        if listed.issuperset(keys[start:stop]) and not _is_heard(words[start:stop], speech):
            echoed[start:stop] = [True] * (stop - start)
    for start, stop in _runs(echoed):
        yield about(Kind.PROMPT_ECHO, f"{quote(words[start:stop])} repeats the glossary", words, start, stop)


def check_support(words: Sequence[RawWord], speech: list[Span] | None, faint: list[Span]) -> Iterator[Finding]:
    """Text goes only if the engine doubts it and the detector heard nothing like a word: a lone "No" must stay."""
    for start, stop in sentences(words):
        sentence = words[start:stop]
        confidence = fmean(word.probability for word in sentence)
        heard = _is_heard(sentence, speech)
        if not heard and confidence < LOW_CONFIDENCE and not _is_heard(sentence, faint):
            kind, reason = Kind.NOT_SPEECH, f"no speech detected, and confidence is {confidence:.2f}"
        elif not heard:
            kind, reason = Kind.LITTLE_SPEECH, "the detector heard little speech here"
        elif confidence < LOW_CONFIDENCE:
            kind, reason = Kind.LOW_CONFIDENCE, f"confidence is {confidence:.2f}, below {LOW_CONFIDENCE}"
        else:
            continue
        yield about(kind, f"{quote(sentence)}: {reason}", words, start, stop)


def check_word_confidence(words: Sequence[RawWord]) -> Iterator[Finding]:
    is_unsure = [word.probability < UNSURE_WORD and _is_telling(word) for word in words]
    for start, stop in sentences(words):
        if stop - start >= FEWEST_TELLING_WORDS and fmean(word.probability for word in words[start:stop]) < UNSURE_WORD:
            is_unsure[start:stop] = [True] * (stop - start)
    for start, stop in _runs(is_unsure):
        confidence = min(word.probability for word in words[start:stop])
        message = f"{quote(words[start:stop])}: confidence is {confidence:.2f}"
        yield about(Kind.LOW_CONFIDENCE, message, words, start, stop)


def _is_telling(word: RawWord) -> bool:
    """A small word that is misheard seldom changes the sense, and marking those would bury the others."""
    stem = re.split("['’]", word.text.strip())[0]
    if LISTENING.fullmatch(stem) or (key := word_key(stem)) in STOP_WORDS:
        return False
    return len(key) >= SHORTEST_TELLING or key.isdigit()


def check_distant(words: Sequence[RawWord], distant: list[Span]) -> Iterator[Finding]:
    """Whisper turns a murmur from the corridor into fluent sentences, of which it is only half sure."""
    for voice in distant:
        inside = [
            index
            for index, word in enumerate(words)
            if voice.start_ms <= word.time.end_ms <= voice.end_ms and word.probability < SURE_WORD
        ]
        if len(inside) >= FEWEST_MURMURED_WORDS:
            start, stop = inside[0], inside[-1] + 1
            if (confidence := fmean(word.probability for word in words[start:stop])) < MURMUR_CONFIDENCE:
                message = f"{quote(words[start:stop])}: the voice is distant, and confidence is {confidence:.2f}"
                yield about(Kind.UNINTELLIGIBLE, message, words, start, stop)


def _is_heard(words: Sequence[RawWord], speech: list[Span] | None) -> bool:
    return speech is None or any(clip(speech, _with_slack(word.time)) for word in words)


def _with_slack(time: Span) -> Span:
    return span(time.start_ms - ALIGNMENT_SLACK_MS, time.end_ms + ALIGNMENT_SLACK_MS)


def sentences(words: Sequence[RawWord]) -> Iterator[tuple[int, int]]:
    start = 0
    for stop, word in enumerate(words, 1):
        last = stop == len(words)
        if last or ends_sentence(word.text) or words[stop].time.start_ms - word.time.end_ms > SENTENCE_PAUSE_MS:
            yield start, stop
            start = stop


def _runs(marks: list[bool]) -> list[tuple[int, int]]:
    return [match.span() for match in re.finditer("x+", "".join("x" if mark else " " for mark in marks))]
