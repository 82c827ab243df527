"""The stages from a file to its transcript. Each runs once, so a head start and a flow can share them."""

import secrets
import shutil
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

from ..schemas.attempt import Job
from ..schemas.audio import Audio, Track
from ..schemas.base import Span, span
from ..schemas.chunk import Chunk
from ..schemas.errors import StoppedError
from ..schemas.language import CHINESE, split_language
from ..schemas.run import EngineReport
from ..schemas.state import Fingerprint
from ..schemas.transcript import Transcript
from .audio.blend import Levelled, blend
from .audio.compact import CompactCopy
from .audio.decode import decode, track_path
from .export.wording import wording
from .head_start import HeadStart, settled_chunks
from .merge.chinese import polish, prevailing_script
from .merge.merge import merge
from .merge.speakers import with_speakers
from .once import once
from .run_record import describe_engine
from .split.bleed import without_bleed
from .split.language import PROBE_MS, Scores, find_languages, likeliest
from .split.plan import plan_chunks
from .split.speech import Activity, Detector, find_speech
from .split.tracks import distinct_tracks
from .store.identity import check_unchanged
from .text import printable
from .transcribe.attempts import Attempts, time_limit
from .transcribe.ladder import Ladder, climb
from .transcribe.pool import WorkerError
from .transcribe.result import ChunkResult, conclude
from .usage import Meter
from .workbench import Workbench

# A chunk's retries may take as long as this many attempts that run into their limit.
RETRY_CAP_LIMITS = 4


class Transcription:
    def __init__(self, bench: Workbench, source: Path, fingerprint: Fingerprint) -> None:
        self.bench, self.source, self.fingerprint = bench, source, fingerprint
        self.checkpoints = bench.settings.home / "checkpoints" / fingerprint.sha256
        self.meter = Meter()
        self.notes: list[str] = []
        self._audio_folder = bench.settings.home / "audio" / secrets.token_hex(4)
        self._name = printable(source.name)
        self._done_ms: dict[int, int] = {}
        self._total_ms: int | None = None
        self._started: set[tuple[str, str]] = set()
        self._planned = threading.Event()
        self._head_start = HeadStart()
        self._stopped = self._handing_over = False
        self._audible: Levelled = []
        self._copy: CompactCopy | None = None
        # Only the run whose turn it is decodes, so whatever is here was left by one that was stopped.
        shutil.rmtree(self._audio_folder.parent, ignore_errors=True)
        self.checkpoints.mkdir(parents=True, exist_ok=True)
        self.checkpoints.touch()

    @once
    def decode(self) -> Audio:
        settings = self.bench.settings
        self.bench.progress.stage(self._name, "decoding")
        with self.meter.stage("decode"):
            audio = decode(self.source, self._audio_folder, settings.max_hours, settings.channels)
        check_unchanged(self.source, self.fingerprint.signature)
        self.notes += audio.notes
        return audio

    @once
    def find_speech(self) -> list[Activity]:
        tracks = self.decode().tracks
        self.bench.progress.stage(self._name, "finding speech")
        with self.meter.stage("find_speech"):
            activities, notes = distinct_tracks(
                [self._detector(track.number, track.path).finish(track) for track in tracks]
            )
            self._audible = [(activity.track, activity.listening_gain()) for activity in activities]
            if len(activities) > 1 and self.bench.settings.channels == "mix":
                activities = [find_speech(blend(self._audible))]
            activities, bled = without_bleed(activities)
        self.notes += notes + bled
        return activities

    @once
    def plan(self) -> list[Chunk]:
        settings, activities = self.bench.settings, self.find_speech()
        chunks: list[Chunk] = []
        with self.meter.stage("plan"):
            for activity in activities:
                languages = self._languages(activity)
                chunks += plan_chunks(activity, languages, settings.chunk_ms, settings.overlap_ms, len(chunks))
        self._total_ms = sum(chunk.length_ms for chunk in chunks)
        self._show_progress()
        if settings.report_audio:
            audio = self.decode()
            self._copy = CompactCopy(self._audible or [(audio.tracks[0], 1.0)], audio.duration_ms, self._audio_folder)
        return chunks

    @once
    def transcribe(self, index: int) -> ChunkResult:
        chunks = self.plan()
        job = (self._track_paths()[chunks[index].track], chunks[index].model_dump_json())
        if job not in self._started and self._handing_over:
            self._head_start.end()
        self._started.add(job)
        return self._climb(*job)

    def results(self) -> list[ChunkResult]:
        return [self.transcribe(chunk.index) for chunk in self.plan()]

    @once
    def merge(self) -> Transcript:
        results, audio = self.results(), self.decode()
        asked_for, script = split_language(self.bench.settings.language)
        with self.meter.stage("merge"):
            chinese = [heard for result in results for heard in result.heard if heard.chunk.language in CHINESE]
            script = script or prevailing_script("".join(word.text for heard in chinese for word in heard.words))
            running_on = {id(a) for a, b in pairwise(chinese) if a.chunk.extent.overlap_ms(b.chunk.extent)}
            results = [
                replace(result, heard=[polish(heard, script, id(heard) not in running_on) for heard in result.heard])
                for result in results
            ]
            transcript = merge(results, audio.duration_ms, audio.gaps)
            label = wording(f"zh-{script}" if transcript.language in CHINESE else None)["speaker"]
            transcript = with_speakers(transcript, [activity.track.number for activity in self.find_speech()], label)
        return transcript.model_copy(update={"language": transcript.language or asked_for})

    def compact_copy(self) -> Path | None:
        path = self._copy and self._copy.result()
        if self._copy and not path:
            self.notes.append("ffmpeg could not write MP3, so the report has no player.")
        return path

    def head_start(self) -> None:
        """Work in the background, so that no core waits for Prefect, for decoding or for the plan."""
        first = Track(number=0, path=str(track_path(self._audio_folder, 0)), duration_ms=0)

        def guess_plan(activity: Activity) -> list[Chunk]:
            settings = self.bench.settings
            parts = [(span(0, activity.track.duration_ms), "")]
            return plan_chunks(activity, parts, settings.chunk_ms, settings.overlap_ms)

        def work() -> Iterator[Callable[[], object]]:
            language = self._given_language()
            for chunk in settled_chunks(self._detector(first.number, first.path), guess_plan, self._planned):
                language = language or likeliest(self._detect(first, [chunk.to_recording(span(0, 2 * PROBE_MS))]))
                yield from self._unless_started(first.path, chunk.model_copy(update={"language": language}))
            for chunk in self.plan():
                yield from self._unless_started(self._track_paths()[chunk.track], chunk)

        def plan() -> None:
            try:
                self.plan()
            finally:
                self._planned.set()

        self._head_start.begin(plan, work(), lambda: self.bench.pool().size)

    def hand_over(self) -> None:
        """The head start ends as soon as the caller is the first to ask for a chunk."""
        self._handing_over = True

    @once
    def engine(self) -> EngineReport:
        return describe_engine(self.bench.model(), self.bench.pool())

    def release_workers(self) -> None:
        """A language model needs their memory. The next recording starts new ones."""
        self.engine()
        self._head_start.end()
        self._head_start.join()
        self.bench.release_pool()

    def stop(self, at_once: bool) -> None:
        """Start no further chunk. at_once also ends the workers, and with them the workbench."""
        self._stopped = True
        if at_once:
            self.bench.close()

    def close(self) -> None:
        self._head_start.end()
        self.meter.stop()
        # Losing its files also stops a stage that is still running.
        shutil.rmtree(self._audio_folder, ignore_errors=True)
        self._head_start.join()
        if self._copy:
            self._copy.stop()
        shutil.rmtree(self._audio_folder, ignore_errors=True)

    def _unless_started(self, audio: str, chunk: Chunk) -> Iterator[Callable[[], object]]:
        job = (audio, chunk.model_dump_json())
        if job not in self._started:
            self._started.add(job)
            yield partial(self._climb, *job)

    @once
    def _climb(self, audio: str, chunk_json: str) -> ChunkResult:
        """Known by its content, so that a chunk begun on a guess counts only if the plan holds exactly that chunk."""
        if self._stopped:
            raise StoppedError
        chunk, settings = Chunk.model_validate_json(chunk_json), self.bench.settings
        attempts = Attempts(self.bench.pool(), self.bench.model(), audio, self.checkpoints)
        ladder = Ladder(
            make_attempt=attempts.make,
            beam_size=self.bench.beam_size(chunk.language),
            best_of=settings.best_of,
            overlap_ms=settings.overlap_ms,
            prompt=self.bench.prompt,
            cap_seconds=RETRY_CAP_LIMITS * time_limit(self.bench.model(), chunk.length_ms),
            aligns_words=not attempts.pool.spec.flash_attention,
        )
        with self.meter.stage("transcribe"):
            result = conclude(climb(ladder, chunk))
        self._done_ms[chunk.index] = chunk.length_ms
        self._show_progress()
        return result

    def _show_progress(self) -> None:
        if self._total_ms is not None:
            self.bench.progress.advance(
                self._name, min(sum(list(self._done_ms.values())), self._total_ms), self._total_ms
            )

    @once
    def _detector(self, number: int, path: str) -> Detector:
        return Detector(number, path)

    def _track_paths(self) -> dict[int, str]:
        return {activity.track.number: activity.track.path for activity in self.find_speech()}

    def _given_language(self) -> str | None:
        return split_language(self.bench.settings.language)[0] if self.bench.model().header.multilingual else "en"

    def _languages(self, activity: Activity) -> list[tuple[Span, str]]:
        if code := self._given_language():
            return [(span(0, activity.track.duration_ms), code)]
        return find_languages(activity, partial(self._detect, activity.track))

    def _detect(self, track: Track, probes: Sequence[list[Span]]) -> list[Scores]:
        pool, limit_seconds = self.bench.pool(), time_limit(self.bench.model(), 1)

        def detect(pieces: list[Span]) -> Scores:
            job = Job(audio=track.path, pieces=pieces)
            for _ in range(2):
                with suppress(WorkerError):
                    return pool.run(job, limit_seconds)["languages"]
            try:
                return pool.run(job, limit_seconds)["languages"]
            except WorkerError as error:
                raise WorkerError(f"The language could not be detected ({error}). Name it with --language.") from error

        with ThreadPoolExecutor(pool.size) as threads:
            return list(threads.map(detect, probes))
