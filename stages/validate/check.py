"""Check one attempt's file from its bytes. Returns every finding and changes nothing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import ftfy

from ...schemas.attempt import AttemptFile
from ...schemas.chunk import LocalSounds
from ...schemas.finding import Finding, Kind, Weight
from . import content
from .coverage import check_coverage, check_token_limit
from .drift import check_drift
from .parse import parse_attempt
from .times import check_times
from .words import RawWord, read_words

UNDECODABLE = re.compile("[\udc80-\udcff]+")
NOT_SPOKEN = (Kind.NOT_SPEECH, Kind.LOOP, Kind.PROMPT_ECHO)


@dataclass(frozen=True)
class Checked:
    attempt: AttemptFile | None
    words: list[RawWord]
    findings: list[Finding]

    @property
    def weight(self) -> Weight:
        return max((finding.weight for finding in self.findings), default=Weight.REPAIR)

    @cached_property
    def spoken(self) -> list[RawWord]:
        left_out = {index for each in self.findings if each.kind in NOT_SPOKEN for index in range(*each.words or (0,))}
        return [word for index, word in enumerate(self.words) if index not in left_out]


def check_attempt(data: bytes, sounds: LocalSounds | None = None) -> Checked:
    """sounds is None where the detector's findings are not known."""
    attempt, findings = parse_attempt(data)
    if attempt is None:
        return Checked(None, [], findings)
    words, speech = read_words(attempt), sounds and sounds.speech
    prompt = attempt.decoding.prompt if attempt.obeys_language else ""  # What can't be told anything can't recite it.
    findings = [
        *_check_bytes(words, findings),
        *_check_split_characters(attempt, words),
        *(_with_words(finding, words, concerned) for finding, concerned in check_times(attempt)),
        *content.check_loops(words),
        *content.check_tags(words, speech),
        *content.check_prompt_echo(words, prompt, speech),
        *content.check_support(words, speech, sounds.faint if sounds else []),
        *content.check_distant(words, sounds.distant if sounds else []),
        *check_token_limit(attempt, words),
    ]
    if attempt.has_word_confidence:
        findings += content.check_word_confidence(words)
    if not attempt.obeys_language:
        findings += check_drift(words, attempt.language)
    if sounds:
        findings += check_coverage(Checked(attempt, words, findings).spoken, sounds, attempt.text)
    return Checked(attempt, words, findings)


def fix_mojibake(text: str) -> str:
    # Only the encoding repair: ftfy's other fixes rewrite Chinese punctuation, quotes and "&amp;".
    return text if text.isascii() else ftfy.fix_encoding(text)


def _check_bytes(words: list[RawWord], file_findings: list[Finding]) -> Iterator[Finding]:
    unplaced = list(file_findings)
    for index, word in enumerate(words):
        if UNDECODABLE.search(word.text):
            finding = content.about(Kind.INVALID_UTF8, f"invalid UTF-8 in word {index}", words, index, index + 1)
            if unplaced:  # The first bad word is the one at the file's first bad byte.
                finding = unplaced.pop().model_copy(update={"where": finding.where, "words": finding.words})
            yield finding
        elif fix_mojibake(word.text) != word.text:
            yield content.about(Kind.MOJIBAKE, f"{word.text.strip()!r} is mojibake", words, index, index + 1)
    yield from unplaced


def _check_split_characters(attempt: AttemptFile, words: list[RawWord]) -> Iterator[Finding]:
    """Splits between tokens are how Whisper spells rare characters, so only those between segments are reported."""
    offset = 0
    for number, segment in enumerate(attempt.segments):
        starts_inside_character = bool(segment.data) and segment.data[0] & 0xC0 == 0x80
        for index, word in enumerate(words if starts_inside_character else []):
            if word.first_byte < offset < word.end_byte and not UNDECODABLE.search(word.text):
                message = f"{word.text.strip()!r} was split between segments {number - 1} and {number}"
                yield content.about(Kind.SPLIT_CHARACTER, message, words, index, index + 1)
        offset += len(segment.data)


def _with_words(finding: Finding, words: list[RawWord], concerned: range) -> Finding:
    inside = [i for i, word in enumerate(words) if word.first_byte < concerned.stop and word.end_byte > concerned.start]
    return finding.model_copy(update={"words": (inside[0], inside[-1] + 1)}) if inside else finding
