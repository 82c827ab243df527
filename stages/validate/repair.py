"""Act on an attempt's findings. Each repair keeps the original value."""

from dataclasses import dataclass, replace

from ...schemas.base import Span, span
from ...schemas.finding import Finding, Kind, Repair
from ...schemas.transcript import Cause, Gap, Word
from .check import UNDECODABLE, Checked, fix_mojibake
from .words import RawWord, raw_bytes

# Nobody speaks faster than this, so repeats squeezed into less time were not said.
SHORTEST_WORD_MS = 120
DOUBTS = {
    Kind.SPEECH_WITHOUT_TEXT: Cause.SPEECH_WITHOUT_TEXT,
    Kind.SOUND_WITHOUT_TEXT: Cause.SOUND_WITHOUT_TEXT,
    Kind.UNINTELLIGIBLE: Cause.UNINTELLIGIBLE,
    Kind.TOKEN_LIMIT: Cause.TOKEN_LIMIT,
    Kind.LOOP: Cause.LOOP,
    Kind.PROMPT_ECHO: Cause.PROMPT_ECHO,
}
UNFLAGGED = {Kind.SPLIT_CHARACTER}


@dataclass(frozen=True)
class Repaired:
    """An attempt after its repairs. All times are the chunk's, and lie within it."""

    words: list[Word]
    repairs: list[Repair]
    doubts: list[Gap]


def repair(checked: Checked, audio_ms: int) -> Repaired:
    words = list(checked.words)
    flags: list[set[str]] = [set() for _ in words]
    left_out: set[int] = set()
    repairs, doubts = [], []
    for finding in checked.findings:
        indexes = range(*finding.words) if finding.words else range(0)
        leave_out = _was_not_said(finding, indexes, checked)
        if leave_out:
            left_out.update(indexes)
            original = _shown("".join(checked.words[index].text for index in indexes))
            repairs.append(Repair(kind=finding.kind, original=original, repaired=None, where=finding.where))
        elif finding.kind in (Kind.INVALID_UTF8, Kind.MOJIBAKE, Kind.SPLIT_CHARACTER) and indexes:
            word = words[indexes[0]]
            words[indexes[0]] = fixed = replace(word, text=fix_mojibake(UNDECODABLE.sub("\ufffd", word.text)))
            original = raw_bytes(word.text).hex() if finding.kind is Kind.SPLIT_CHARACTER else _shown(word.text)
            repairs.append(Repair(kind=finding.kind, original=original, repaired=fixed.text, where=finding.where))
        elif finding.kind is Kind.OVERRUN and finding.where:
            repairs.append(
                Repair(kind=finding.kind, original=finding.where.end_ms, repaired=audio_ms, where=finding.where)
            )
            indexes = indexes[-1:]
        if finding.kind in DOUBTS and finding.where and (leave_out or not indexes):
            doubts.append(Gap.of(_within(finding.where, 0, audio_ms), DOUBTS[finding.kind]))
        if finding.kind not in UNFLAGGED:
            for index in indexes:
                flags[index].add(finding.kind.value)

    kept: list[Word] = []
    for index, word in enumerate(words):
        if index not in left_out:
            time = _sound_time(word, kept, Kind.IMPOSSIBLE_TIME in flags[index], audio_ms)
            if time.end_ms != word.time.end_ms and Kind.IMPOSSIBLE_TIME in flags[index]:
                repairs.append(
                    Repair(kind=Kind.IMPOSSIBLE_TIME, original=word.time.end_ms, repaired=time.end_ms, where=time)
                )
            kept.append(
                Word(**time.model_dump(), text=word.text, probability=word.probability, flags=sorted(flags[index]))
            )
    return Repaired(kept, repairs, doubts)


def _was_not_said(finding: Finding, words: range, checked: Checked) -> bool:
    if finding.kind is Kind.LOOP and finding.where:
        # Alignment spreads a loop that was cut off over the rest of the audio. Its last word may be half of one.
        was_cut = any(other.kind is Kind.TOKEN_LIMIT for other in checked.findings)
        is_endless = was_cut and words.stop >= len(checked.words) - 1
        return is_endless or finding.where.length_ms < SHORTEST_WORD_MS * len(words)
    return finding.kind in (Kind.NOT_SPEECH, Kind.PROMPT_ECHO, Kind.UNINTELLIGIBLE)


def _sound_time(word: RawWord, before: list[Word], impossible: bool, audio_ms: int) -> Span:
    earliest = before[-1].end_ms if before else 0
    # Clamping a wild time to the end would drag every later word there too.
    if impossible and word.time.end_ms > audio_ms:
        return span(earliest, earliest)
    return _within(word.time, earliest, audio_ms)


def _within(time: Span, earliest: int, latest: int) -> Span:
    start = min(max(time.start_ms, earliest), latest)
    return span(start, min(max(time.end_ms, start), latest))


def _shown(text: str) -> str:
    return raw_bytes(text).decode(errors="backslashreplace")
