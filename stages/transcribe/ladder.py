"""Retry a chunk in another language, with other settings, in halves, or with another model. The best attempt wins."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from statistics import fmean

from ...schemas.attempt import Decoding
from ...schemas.base import span, total_ms
from ...schemas.chunk import Chunk
from ...schemas.finding import Kind, Weight
from ..split.language import Detect
from ..split.plan import halves
from .attempts import Attempt
from .passage import find_passage, trust
from .pool import WorkerError

FIRST_RUNG_TRIES, RUNGS_FOR_A_PART = 3, 2
# Shorter halves give the model too little to go on.
SHORTEST_TO_HALVE_MS = 4000
LEAST_TRUST, CLEARLY_SURER = 0.35, 0.1
# Less speech than this between long pauses is a word or two.
SCRAP_MS, SURE_WORD = 600, 0.7
# For ranking, a faulty word weighs as much as this much audio.
WORD_MS = 300


@dataclass(frozen=True)
class Listener:
    """One model, as the ladder uses it."""

    make_attempt: Callable[[Chunk, Decoding], Attempt]
    rungs: Callable[[Chunk], Iterator[Decoding]]
    can_take: Callable[[Chunk], bool]


@dataclass(frozen=True)
class Ladder:
    listeners: Callable[[str], Iterator[Listener]]
    """For a language, best first. Each is started only when it is asked for."""
    overlap_ms: int
    cap_seconds: float
    """No further retry starts once a chunk's attempts have taken this long."""
    detect: Detect | None = None
    """None for a model that knows one language."""


@dataclass(frozen=True)
class Climb:
    chunk: Chunk
    attempts: list[Attempt]
    best: list[Attempt]
    """One attempt for the whole chunk, or one for each part. An unusable one is a gap."""


def climb(ladder: Ladder, chunk: Chunk) -> Climb:
    climber = _Climber(ladder)
    best = climber.hear(chunk, next(ladder.listeners(chunk.language)))
    return Climb(chunk, climber.attempts, [each for attempt in best for each in climber.or_by_next_model(attempt)])


class _Climber:
    def __init__(self, ladder: Ladder) -> None:
        self.ladder = ladder
        self.attempts: list[Attempt] = []

    def hear(self, chunk: Chunk, listener: Listener) -> list[Attempt]:
        if not listener.can_take(chunk):
            return [each for half in halves(chunk, self.ladder.overlap_ms) for each in self.hear(half, listener)]
        rungs = listener.rungs(chunk)
        first = self._until_usable(chunk, listener, next(rungs), FIRST_RUNG_TRIES)
        if in_languages := self._in_other_language(first):
            return in_languages
        best = self._best_of([first], listener, rungs)
        if best.usable and not first.usable and self._has_time():
            # Other settings worked, so whatever killed the first ones may have passed.
            best = min(self._until_usable(chunk, listener, first.decoding, FIRST_RUNG_TRIES), best, key=_badness)
        # With no other settings to try, halves are the retry that missing text is worth.
        has_one_rung = all(each.decoding == first.decoding for each in self.attempts if each.chunk == chunk)
        lacks_a_retry = has_one_rung and _has(best, Kind.SPEECH_WITHOUT_TEXT)
        return self._or_in_halves(best, listener) if best.checked.weight >= Weight.RETRY or lacks_a_retry else [best]

    def or_by_next_model(self, attempt: Attempt) -> list[Attempt]:
        is_wanting = attempt.checked.weight >= Weight.RETRY_ONCE or _is_unsure_of_scraps(attempt)
        if not (is_wanting and self._has_time()):
            return [attempt]
        if not (listener := next(islice(self.ladder.listeners(attempt.chunk.language), 1, None), None)):
            return [attempt]
        return _better(attempt, self._hear_part(attempt.chunk, listener), wins_tie=True)

    def _in_other_language(self, first: Attempt) -> list[Attempt]:
        """An accent can fool the probes, so the engine must also be surer of the passage's new text."""
        chunk, parts = first.chunk, []
        if first.usable and self.ladder.detect:
            with suppress(WorkerError):
                parts = find_passage(chunk, first.checked, self.ladder.detect)
        if not (passage := next((part for part in parts if part.language != chunk.language), None)):
            return []
        if not (heard := self._hear_in_its_language(passage)):
            return []
        start_ms = chunk.to_local(passage.extent.start_ms)
        before = trust(first.checked, chunk.local.speech, span(start_ms, start_ms + passage.length_ms))
        after = fmean(trust(each.checked, each.chunk.local.speech, span(0, each.chunk.length_ms)) for each in heard)
        if after < max(before, LEAST_TRUST) + CLEARLY_SURER:
            return []
        in_parts = [each for part in parts for each in (heard if part is passage else self._hear_in_its_language(part))]
        return in_parts if all(each.usable for each in in_parts) else []

    def _hear_in_its_language(self, part: Chunk) -> list[Attempt]:
        """Empty where no model for it can be had."""
        listener = next(self.ladder.listeners(part.language), None)
        return self._hear_part(part, listener) if listener else []

    def _hear_part(self, part: Chunk, listener: Listener) -> list[Attempt]:
        if not listener.can_take(part):
            return [each for half in halves(part, self.ladder.overlap_ms) for each in self._hear_part(half, listener)]
        rungs = islice(listener.rungs(part), RUNGS_FOR_A_PART)
        best = self._best_of([self._until_usable(part, listener, next(rungs), 1)], listener, rungs)
        return self._or_in_halves(best, listener) if _is_too_full(best) else [best]

    def _or_in_halves(self, whole: Attempt, listener: Listener) -> list[Attempt]:
        if whole.chunk.length_ms < SHORTEST_TO_HALVE_MS or not self._has_time():
            return [whole]
        parts = halves(whole.chunk, self.ladder.overlap_ms)
        return _better(whole, [each for half in parts for each in self._hear_part(half, listener)])

    def _best_of(self, tried: list[Attempt], listener: Listener, rungs: Iterator[Decoding]) -> Attempt:
        while True:
            best, acceptable = min(tried, key=_badness), Weight.FLAG if len(tried) == 1 else Weight.RETRY_ONCE
            # No other settings make room for more tokens.
            is_over = best.checked.weight <= acceptable or _is_too_full(best) or not self._has_time()
            if is_over or not (decoding := next(rungs, None)):
                return best
            tried.append(self._until_usable(best.chunk, listener, decoding, 1))

    def _until_usable(self, chunk: Chunk, listener: Listener, decoding: Decoding, most_tries: int) -> Attempt:
        """A crash may be chance, and only the same settings give the text of an undisturbed run."""
        for _ in range(most_tries):
            self.attempts.append(listener.make_attempt(chunk, decoding))
            if self.attempts[-1].usable or not self._has_time():
                break
        return self.attempts[-1]

    def _has_time(self) -> bool:
        return sum(attempt.seconds for attempt in self.attempts) < self.ladder.cap_seconds


def _better(whole: Attempt, parts: list[Attempt], wins_tie: bool = False) -> list[Attempt]:
    gain = _badness(whole) - sum(map(_badness, parts))
    is_better = gain > 0 or (gain == 0 and wins_tie)
    return parts if is_better and (all(part.usable for part in parts) or not whole.usable) else [whole]


def _is_unsure_of_scraps(attempt: Attempt) -> bool:
    """Parakeet needs connected speech. Whisper is better at lone answers, and at telling music from words."""
    chunk = attempt.chunk
    if total_ms(chunk.speech) >= SCRAP_MS * len(chunk.pieces):
        return False
    return _badness(attempt) > 0 or any(word.probability < SURE_WORD for word in attempt.checked.spoken)


def _has(attempt: Attempt, kind: Kind) -> bool:
    return any(finding.kind is kind for finding in attempt.checked.findings)


def _is_too_full(attempt: Attempt) -> bool:
    """A loop runs into the limit too, but other settings may cure that."""
    return _has(attempt, Kind.TOKEN_LIMIT) and not _has(attempt, Kind.LOOP)


def _badness(attempt: Attempt) -> int:
    """Roughly, the milliseconds of audio whose text can't be trusted."""
    length_ms = attempt.chunk.length_ms
    if not attempt.usable:
        return 100 * length_ms
    # What was cut off may be anywhere in the last third, since alignment spreads the rest over it.
    total = length_ms // 3 if _is_too_full(attempt) else 0
    for finding in attempt.checked.findings:
        if finding.weight >= Weight.RETRY_ONCE or finding.kind is Kind.SOUND_WITHOUT_TEXT:
            word_count = len(range(*finding.words)) if finding.words else 1
            total += max(min(finding.where.length_ms, length_ms) if finding.where else 0, WORD_MS * word_count)
    return min(total, 10 * length_ms)
