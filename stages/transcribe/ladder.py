"""Retry a chunk in another language, with other settings, or in halves. The best attempt wins."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from statistics import fmean

from ...schemas.attempt import Decoding
from ...schemas.base import span
from ...schemas.chunk import WINDOW_MS, Chunk
from ...schemas.finding import Kind, Weight
from ...schemas.settings import Settings
from ..split.language import Detect
from ..split.plan import halves
from .attempts import Attempt, Attempts
from .canary import writes_timestamps
from .passage import find_passage, trust
from .pool import WorkerError

FIRST_RUNG_TRIES, RUNGS_FOR_A_PART = 3, 2
# A chunk's retries may take as long as this many attempts that run into their limit.
RETRY_CAP_LIMITS = 4
RETRY_BEAM_SIZE = 5
# Enough to leave a loop; more invents words.
RETRY_TEMPERATURE = 0.3
# Shorter halves give the model too little to go on.
SHORTEST_TO_HALVE_MS = 4000
LEAST_TRUST, CLEARLY_SURER = 0.35, 0.1
# For ranking, a faulty word weighs as much as this much audio.
WORD_MS = 300


@dataclass(frozen=True)
class Ladder:
    make_attempt: Callable[[Chunk, Decoding], Attempt]
    beam_size: Callable[[str], int]
    """By language."""
    best_of: int
    overlap_ms: int
    prompt: str
    cap_seconds: float
    """No further retry starts once a chunk's attempts have taken this long."""
    aligns_words: bool = True
    writes_timestamps: Callable[[], bool] = lambda: True
    detect: Detect | None = None
    """None for a model that knows one language."""


@dataclass(frozen=True)
class Climb:
    chunk: Chunk
    attempts: list[Attempt]
    best: list[Attempt]
    """One attempt for the whole chunk, or one for each part. An unusable one is a gap."""


def ladder_for(chunk: Chunk, attempts: Attempts, settings: Settings, prompt: str) -> Ladder:
    engine = attempts.engine
    return Ladder(
        make_attempt=attempts.make,
        beam_size=lambda language: settings.beam_size or engine.default_beam_size(language),
        best_of=settings.best_of,
        overlap_ms=settings.overlap_ms,
        prompt=engine.fitted(prompt),
        cap_seconds=RETRY_CAP_LIMITS * engine.time_limit(chunk.length_ms),
        aligns_words=engine.abilities.aligns_words,
        writes_timestamps=partial(writes_timestamps, engine),
        detect=partial(engine.detect_languages, attempts.audio) if engine.model.multilingual else None,
    )


def climb(ladder: Ladder, chunk: Chunk) -> Climb:
    climber = _Climber(ladder)
    return Climb(chunk, climber.attempts, climber.hear(chunk))


class _Climber:
    def __init__(self, ladder: Ladder) -> None:
        self.ladder = ladder
        self.attempts: list[Attempt] = []

    def hear(self, chunk: Chunk) -> list[Attempt]:
        if chunk.length_ms > WINDOW_MS and not self.ladder.writes_timestamps():  # Only they lead to a next window.
            return [each for half in halves(chunk, self.ladder.overlap_ms) for each in self.hear(half)]
        rungs = _rungs(self.ladder, chunk)
        first = self._until_usable(chunk, next(rungs), FIRST_RUNG_TRIES)
        if in_languages := self._in_other_language(first):
            return in_languages
        best = self._best_of([first], rungs)
        if best.usable and not first.usable and self._has_time():
            # Other settings worked, so whatever killed the first ones may have passed.
            best = min(self._until_usable(chunk, first.decoding, FIRST_RUNG_TRIES), best, key=_badness)
        return self._or_in_halves(best) if best.checked.weight >= Weight.RETRY else [best]

    def _in_other_language(self, first: Attempt) -> list[Attempt]:
        """An accent can fool the probes, so the engine must also be surer of the passage's new text."""
        chunk, parts = first.chunk, []
        if first.usable and self.ladder.detect:
            with suppress(WorkerError):
                parts = find_passage(chunk, first.checked, self.ladder.detect)
        if not (passage := next((part for part in parts if part.language != chunk.language), None)):
            return []
        heard, start_ms = self._hear_part(passage), chunk.to_local(passage.extent.start_ms)
        before = trust(first.checked, chunk.local.speech, span(start_ms, start_ms + passage.length_ms))
        after = fmean(trust(each.checked, each.chunk.local.speech, span(0, each.chunk.length_ms)) for each in heard)
        if after < max(before, LEAST_TRUST) + CLEARLY_SURER:
            return []
        in_parts = [each for part in parts for each in (heard if part is passage else self._hear_part(part))]
        return in_parts if all(each.usable for each in in_parts) else []

    def _hear_part(self, part: Chunk) -> list[Attempt]:
        rungs = islice(_rungs(self.ladder, part), RUNGS_FOR_A_PART)
        best = self._best_of([self._until_usable(part, next(rungs), 1)], rungs)
        return self._or_in_halves(best) if _is_too_full(best) else [best]

    def _or_in_halves(self, whole: Attempt) -> list[Attempt]:
        if whole.chunk.length_ms < SHORTEST_TO_HALVE_MS or not self._has_time():
            return [whole]
        parts = [each for half in halves(whole.chunk, self.ladder.overlap_ms) for each in self._hear_part(half)]
        is_better = sum(map(_badness, parts)) < _badness(whole)
        return parts if is_better and (all(part.usable for part in parts) or not whole.usable) else [whole]

    def _best_of(self, tried: list[Attempt], rungs: Iterator[Decoding]) -> Attempt:
        while True:
            best, acceptable = min(tried, key=_badness), Weight.FLAG if len(tried) == 1 else Weight.RETRY_ONCE
            # No other settings make room for more tokens.
            is_over = best.checked.weight <= acceptable or _is_too_full(best) or not self._has_time()
            if is_over or not (decoding := next(rungs, None)):
                return best
            tried.append(self._until_usable(best.chunk, decoding, 1))

    def _until_usable(self, chunk: Chunk, decoding: Decoding, most_tries: int) -> Attempt:
        """A crash may be chance, and only the same settings give the text of an undisturbed run."""
        for _ in range(most_tries):
            self.attempts.append(self.ladder.make_attempt(chunk, decoding))
            if self.attempts[-1].usable or not self._has_time():
                break
        return self.attempts[-1]

    def _has_time(self) -> bool:
        return sum(attempt.seconds for attempt in self.attempts) < self.ladder.cap_seconds


def _rungs(ladder: Ladder, chunk: Chunk) -> Iterator[Decoding]:
    beam_size = ladder.beam_size(chunk.language)
    at_first = (chunk.length_ms > WINDOW_MS or not ladder.aligns_words) and ladder.writes_timestamps()
    yield Decoding(timestamp_tokens=at_first, beam_size=beam_size, prompt=ladder.prompt)
    # Retries go without the prompt, which is a common cause of loops and echoes.
    timestamp_tokens = ladder.writes_timestamps()
    if timestamp_tokens == at_first:
        beam_size = RETRY_BEAM_SIZE if beam_size == 1 else 1
    yield Decoding(timestamp_tokens=timestamp_tokens, beam_size=beam_size)
    yield Decoding(timestamp_tokens=timestamp_tokens, temperature=RETRY_TEMPERATURE, best_of=ladder.best_of)


def _is_too_full(attempt: Attempt) -> bool:
    """A loop runs into the limit too, but other settings may cure that."""
    kinds = {finding.kind for finding in attempt.checked.findings}
    return Kind.TOKEN_LIMIT in kinds and Kind.LOOP not in kinds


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
