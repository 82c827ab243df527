"""A running engine: the loaded model and its workers. It is all that a run knows of speech recognition."""

import math
from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Self

from ...schemas.attempt import Decoding, TranscribeJob, WorkerJob
from ...schemas.base import Span, total_ms
from ...schemas.chunk import Chunk
from ...schemas.language import CHINESE, split_language
from ...schemas.message import Message
from ...schemas.model import Tuning
from ...schemas.run import EngineReport
from ..engines.provider import Build
from ..engines.sizing import batch_sizes
from ..models.speech import Model
from ..split.language import Scores
from .pool import Pool, Reply, WorkerError

# Far more than a slow machine needs for one window: base (80 MB) takes about 3 s on one core.
WINDOW_LIMIT_SECONDS, LIMIT_SECONDS_PER_MODEL_MB = 60, 0.6
# Beams and samples decode several texts.
SEARCH_LIMIT_FACTOR = 3
# A crash may be chance.
DETECTION_TRIES = 3
# Each of the last chunks may start this many workers' threads. More would crowd out those that are still at work.
MOST_BORROWED = 4


class Engine:
    """Any thread may call it. Chunks that wait at the same time go to a worker as one batch."""

    def __init__(
        self, build: Build, model: Model, workers: int, threads: int, flash_attention: bool, tuning: Tuning
    ) -> None:
        self.build, self.model, self.tuning = build, model, tuning
        self.workers, self.threads = workers, threads
        self.flash_attention = flash_attention and build.has_flash_attention
        self.abilities = build.abilities(model, flash_attention)
        self._pool = Pool(build.worker(model, threads, flash_attention), workers, self.abilities.batch_size)
        # A GPU that did not load leaves the work to the CPU.
        self.identity = build.identity.model_copy(update={"backend": self._pool.backend})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the workers at once; whoever waits for one gets a StoppedError."""
        self._pool.close()

    def pace_for(self, chunk_count: int) -> int:
        """Sizes the batches so that all workers end together. Returns how many chunks it then takes at once."""
        sizes = batch_sizes(chunk_count, self.workers, self.abilities.batch_size) or [1]
        self._pool.plan(sizes)
        return self.workers * sizes[0]

    def language_for(self, setting: str | None) -> str | None:
        """The nearest that the model has. None where it is to be detected."""
        asked = split_language(setting)[0] if self.model.multilingual else "en"
        return "zh" if asked in CHINESE - self.abilities.languages else asked

    def fitted(self, prompt: str) -> str:
        return self.build.fitted(self.model, prompt)

    def default_beam_size(self, language: str) -> int:
        return self.tuning.beam_sizes.get(language) or self.tuning.beam_size or self.build.default_beam_size(language)

    def encoder_threads(self, index: int, chunk_count: int) -> int:
        """The last chunks take over the cores of workers that have nothing left to do."""
        if index < chunk_count - self.workers:
            return self.threads
        return self.threads * min(self.workers, max(MOST_BORROWED, self.workers // chunk_count))

    def time_limit(self, audio_ms: int) -> float:
        window_seconds = WINDOW_LIMIT_SECONDS + LIMIT_SECONDS_PER_MODEL_MB * self.model.size / 1e6
        return window_seconds * math.ceil(audio_ms / self.abilities.window_ms)

    def transcribe(self, audio: str, chunk: Chunk, decoding: Decoding, output: Path, encoder_threads: int = 0) -> float:
        """Writes the attempt's file, unchecked, and returns the seconds that it took."""
        job = TranscribeJob(
            audio=audio,
            pieces=chunk.pieces,
            language=chunk.language,
            decoding=decoding,
            output=str(output),
            engine=self.identity,
            habits=self.abilities.habits,
            encoder_threads=encoder_threads,
        )
        limit_seconds = self.time_limit(chunk.length_ms) * (SEARCH_LIMIT_FACTOR if decoding.is_search else 1)
        return self._pool.submit(job, limit_seconds).result()["seconds"]

    def detect_languages(self, audio: str, probes: Sequence[list[Span]]) -> list[Scores]:
        def ask(pieces: list[Span]) -> Future[Reply]:
            return self._pool.submit(WorkerJob(audio=audio, pieces=pieces), self.time_limit(self.abilities.window_ms))

        def scores(pieces: list[Span], asked: Future[Reply], tries: int = DETECTION_TRIES) -> Scores:
            try:
                heard = asked.result()["languages"]
                return {language: heard[language] for language in heard if language in self.abilities.languages}
            except WorkerError as error:
                if tries > 1:
                    return scores(pieces, ask(pieces), tries - 1)
                raise WorkerError(
                    Message("The language could not be detected ({}). Name it with --language.", error)
                ) from error

        replies = list(map(ask, probes))
        try:
            return list(map(scores, probes, replies))
        finally:
            for reply in replies:
                reply.cancel()

    def encoding_seconds(self, audio: str, pieces: list[Span]) -> float:
        """Finding a language is nearly all the encoder's work."""
        return self._pool.submit(WorkerJob(audio=audio, pieces=pieces), self.time_limit(total_ms(pieces))).result()[
            "seconds"
        ]

    def report(self) -> EngineReport:
        return EngineReport(
            **dict(self.identity),
            model=self.model.name,
            model_sha256=self.model.sha256,
            workers=self.workers,
            threads=self.threads,
            flash_attention=self.flash_attention,
        )
