"""Retry a chunk with other settings, then in halves. The best attempt wins."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ...schemas.attempt import Decoding
from ...schemas.chunk import WINDOW_MS, Chunk
from ...schemas.finding import Weight
from ...schemas.settings import Settings
from ..split.plan import halves
from .attempts import Attempt, Attempts

FIRST_RUNG_TRIES = 3
# A chunk's retries may take as long as this many attempts that run into their limit.
RETRY_CAP_LIMITS = 4
RETRY_BEAM_SIZE = 5
# Enough to leave a loop; more invents words.
RETRY_TEMPERATURE = 0.3
# Shorter halves give the model too little to go on.
SHORTEST_TO_HALVE_MS = 4000
# For ranking, a faulty word weighs as much as this much audio.
WORD_MS = 300


@dataclass(frozen=True)
class Ladder:
    make_attempt: Callable[[Chunk, Decoding], Attempt]
    beam_size: int
    best_of: int
    overlap_ms: int
    prompt: str
    cap_seconds: float
    """No further retry starts once a chunk's attempts have taken this long."""
    aligns_words: bool = True


@dataclass(frozen=True)
class Climb:
    chunk: Chunk
    attempts: list[Attempt]
    best: list[Attempt]
    """One attempt for the whole chunk, or one for each half. An unusable one is a gap."""


def ladder_for(chunk: Chunk, attempts: Attempts, settings: Settings, prompt: str) -> Ladder:
    return Ladder(
        make_attempt=attempts.make,
        beam_size=settings.beam_size or attempts.engine.default_beam_size(chunk.language),
        best_of=settings.best_of,
        overlap_ms=settings.overlap_ms,
        prompt=prompt,
        cap_seconds=RETRY_CAP_LIMITS * attempts.engine.time_limit(chunk.length_ms),
        aligns_words=attempts.engine.abilities.aligns_words,
    )


def climb(ladder: Ladder, chunk: Chunk) -> Climb:
    attempts: list[Attempt] = []

    def has_time() -> bool:
        return sum(attempt.seconds for attempt in attempts) < ladder.cap_seconds

    def until_usable(audio: Chunk, decoding: Decoding, most_tries: int) -> Attempt:
        # A crash may be chance, and only the same settings give the text of an undisturbed run.
        for _ in range(most_tries):
            attempts.append(ladder.make_attempt(audio, decoding))
            if attempts[-1].usable or not has_time():
                break
        return attempts[-1]

    def best_of_rungs(audio: Chunk, most_rungs: int) -> Attempt:
        tried: list[Attempt] = []
        for decoding in list(_rungs(ladder, audio))[:most_rungs]:
            tried.append(until_usable(audio, decoding, 1 if attempts else FIRST_RUNG_TRIES))
            acceptable = Weight.FLAG if len(tried) == 1 else Weight.RETRY_ONCE
            if min(tried, key=_badness).checked.weight <= acceptable or not has_time():
                break
        return min(tried, key=_badness)

    best = [best_of_rungs(chunk, most_rungs=3)]
    first = attempts[0].decoding
    if best[0].usable and not any(attempt.usable for attempt in attempts if attempt.decoding == first) and has_time():
        # Other settings worked, so whatever killed the first ones may have passed.
        best = [min(until_usable(chunk, first, FIRST_RUNG_TRIES), best[0], key=_badness)]
    if best[0].checked.weight >= Weight.RETRY and chunk.length_ms >= SHORTEST_TO_HALVE_MS and has_time():
        in_halves = [best_of_rungs(half, most_rungs=2) for half in halves(chunk, ladder.overlap_ms)]
        better = sum(map(_badness, in_halves)) < _badness(best[0])
        if better and (all(half.usable for half in in_halves) or not best[0].usable):
            best = in_halves
    return Climb(chunk, attempts, best)


def _rungs(ladder: Ladder, chunk: Chunk) -> Iterator[Decoding]:
    needs_timestamp_tokens = chunk.length_ms > WINDOW_MS or not ladder.aligns_words
    yield Decoding(timestamp_tokens=needs_timestamp_tokens, beam_size=ladder.beam_size, prompt=ladder.prompt)
    # Retries go without the prompt, which is a common cause of loops and echoes.
    if needs_timestamp_tokens:
        yield Decoding(timestamp_tokens=True, beam_size=RETRY_BEAM_SIZE if ladder.beam_size == 1 else 1)
    else:
        yield Decoding(timestamp_tokens=True, beam_size=ladder.beam_size)
    yield Decoding(timestamp_tokens=True, temperature=RETRY_TEMPERATURE, best_of=ladder.best_of)


def _badness(attempt: Attempt) -> int:
    """Roughly, the milliseconds of audio whose text can't be trusted."""
    length_ms = attempt.chunk.length_ms
    if not attempt.usable:
        return 100 * length_ms
    total = 0
    for finding in attempt.checked.findings:
        if finding.weight >= Weight.RETRY_ONCE:
            word_count = len(range(*finding.words)) if finding.words else 1
            total += max(min(finding.where.length_ms, length_ms) if finding.where else 0, WORD_MS * word_count)
    return min(total, 10 * length_ms)
