"""Builds a chunk's ladder from the running engines."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from ...schemas.attempt import Decoding
from ...schemas.base import Span
from ...schemas.chunk import Chunk
from ...schemas.settings import Settings
from ..engines.provider import Wishes
from ..split.language import Scores
from .attempts import Attempts
from .canary import writes_timestamps
from .choosing.roster import Roster
from .engine import Engine
from .ladder import Ladder, Listener
from .pool import WorkerError

# A chunk's retries may take as long as this many attempts that run into their limit.
RETRY_CAP_LIMITS = 4


def ladder_for(
    chunk: Chunk, chunk_count: int, roster: Roster, audio: str, checkpoints: Path, prompt: str, settings: Settings
) -> Ladder:
    def listeners(language: str) -> Iterator[Listener]:
        for engine in roster.for_chunk(language):
            attempts = Attempts(engine, audio, checkpoints, engine.encoder_threads(chunk.index, chunk_count))
            yield Listener(attempts.make, partial(_rungs, engine, prompt, settings), partial(_can_take, engine))

    def detect(probes: Sequence[list[Span]]) -> list[Scores]:
        if not (detector := roster.detector_for_chunk()):
            raise WorkerError("no model can find the language")
        return detector.detect_languages(audio, probes)

    first = next(roster.for_chunk(chunk.language))
    return Ladder(
        listeners=listeners,
        overlap_ms=settings.overlap_ms,
        cap_seconds=RETRY_CAP_LIMITS * first.time_limit(chunk.length_ms),
        detect=detect if first.model.multilingual else None,
    )


def _rungs(engine: Engine, prompt: str, settings: Settings, chunk: Chunk) -> Iterator[Decoding]:
    wishes = Wishes(
        beam_size=settings.beam_size or engine.default_beam_size(chunk.language),
        best_of=settings.best_of,
        prompt=engine.fitted(prompt),
        needs_timestamps=chunk.length_ms > engine.abilities.window_ms or not engine.abilities.aligns_words,
        writes_timestamps=partial(writes_timestamps, engine),
    )
    return engine.build.rungs(wishes)


def _can_take(engine: Engine, chunk: Chunk) -> bool:
    return chunk.length_ms <= engine.abilities.window_ms or writes_timestamps(engine)
