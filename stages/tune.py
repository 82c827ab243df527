"""Time a few set-ups on this machine, and keep the fastest that costs no accuracy."""

import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import chain, cycle, islice
from pathlib import Path

from ..schemas.attempt import Decoding
from ..schemas.base import Span, span
from ..schemas.chunk import Chunk
from ..schemas.errors import BadRecordingError, NightscribeError, UnavailableError, UsageError
from ..schemas.language import split_language
from ..schemas.model import AUTO, Backend, Tuning
from ..schemas.settings import Settings
from .audio.decode import decode
from .engines.auto import TURBO, names_whisper, transcribers, with_model
from .engines.choice import candidates, is_stored, race_path
from .models.speech import Model
from .split.language import PROBE_MS, likeliest
from .split.plan import plan_chunks
from .split.speech import find_speech
from .store.files import write_atomic
from .store.records import to_json
from .system.machine import usable_cores
from .text.printing import Say
from .text.words import word_key
from .transcribe.attempts import Attempts
from .transcribe.canary import SAMPLE
from .transcribe.choosing.speed import LEAST_GAIN
from .transcribe.engine import Engine
from .transcribe.pool import WorkerError
from .transcribe.start import checked_model, find_tuning, start_engine, tuning_path
from .validate.words import RawWord

# About two minutes of speech, so that all set-ups fit the budget.
WINDOWS = 4
BEAM_SIZES = (1, 2, 5)
BUDGET_SECONDS = 300
# Two sound engines differ in a few words, and neither is the judge of the other.
ENGINES_TOLERANCE = 0.25
# A set-up may differ this much more from the widest beam, in shares of words, and have this many words off in time.
WORDS_TOLERANCE, TIMES_TOLERANCE = 0.005, 0.05
SAME_TIME_MS = 500


@dataclass(frozen=True)
class SetUp:
    workers: int
    threads: int
    beam_size: int
    flash_attention: bool

    def __str__(self) -> str:
        flash = "on" if self.flash_attention else "off"
        return f"{self.workers} worker(s) of {self.threads} thread(s), beam {self.beam_size}, flash attention {flash}"


@dataclass(frozen=True)
class Room:
    """What the machine and the engine leave to choose from."""

    cores: int
    backend: Backend
    most_workers: int | None = None
    has_flash_attention: bool = True


@dataclass(frozen=True)
class Trial:
    set_up: SetUp
    window_seconds: float
    words: list[RawWord]

    def differs_from(self, other: "Trial") -> tuple[float, float]:
        """The share of words that differ, and the share of the others whose time does."""
        keys = ([word_key(word.text) for word in trial.words] for trial in (self, other))
        blocks = SequenceMatcher(None, *keys, autojunk=False).get_matching_blocks()
        pairs = [(self.words[a + step], other.words[b + step]) for a, b, size in blocks for step in range(size)]
        moved = sum(abs(mine.time.end_ms - theirs.time.end_ms) > SAME_TIME_MS for mine, theirs in pairs)
        return 1 - len(pairs) / max(len(self.words), len(other.words), 1), moved / max(len(pairs), 1)


def costs_accuracy(trial: Trial, usual: Trial, widest: Trial) -> bool:
    """With no reference to score against, the widest beam's words and the usual set-up's times stand in for it."""
    more_wrong = trial.differs_from(widest)[0] - usual.differs_from(widest)[0]
    return more_wrong > WORDS_TOLERANCE or trial.differs_from(usual)[1] > TIMES_TOLERANCE


def choose(usual: Trial, room: Room, attempt: Callable[[SetUp], Trial | None], say: Say) -> Trial:
    """One dimension at a time. attempt gives None for a set-up that can't run."""
    trials: dict[SetUp, Trial | None] = {usual.set_up: usual}
    widest_set_up = replace(usual.set_up, beam_size=max(BEAM_SIZES))
    widest = trials[widest_set_up] = trials.get(widest_set_up) or attempt(widest_set_up)
    best = usual

    def pools() -> Iterator[SetUp]:
        most = room.most_workers or room.cores
        for workers in sorted({most, *(2**power for power in range(most.bit_length()))}):
            yield replace(best.set_up, workers=workers, threads=max(1, room.cores // workers))

    def decodings() -> Iterator[SetUp]:
        for beam_size in BEAM_SIZES:
            yield replace(best.set_up, beam_size=beam_size)
        if room.has_flash_attention:
            yield replace(best.set_up, flash_attention=not usual.set_up.flash_attention)

    say(f"{usual.window_seconds:6.2f} s a window: {usual.set_up} (the default)")
    shown = {usual.set_up}
    # The time may run out, and on a GPU the number of workers matters least.
    for set_up in chain(pools(), decodings()) if room.backend == "CPU" else chain(decodings(), pools()):
        if set_up in shown:
            continue
        shown.add(set_up)
        if trial := trials[set_up] if set_up in trials else attempt(set_up):
            is_worse = costs_accuracy(trial, usual, widest or usual)
            say(f"{trial.window_seconds:6.2f} s a window: {set_up}{' (costs accuracy)' if is_worse else ''}")
            if not is_worse and trial.window_seconds < best.window_seconds * (1 - LEAST_GAIN):
                best = trial
    return best


def whisper_to_tune(settings: Settings) -> Settings:
    """With `auto` and no language, that is the one for Chinese. Parakeet has nothing to tune."""
    language = split_language(settings.language)[0] or ("zh" if settings.model == AUTO else "en")
    chosen = with_model(
        settings, next(transcribers(language, settings, lambda: is_stored(with_model(settings, TURBO))))
    )
    if not names_whisper(chosen):
        raise UsageError("Parakeet hears this, and has nothing to tune. To tune a Whisper model, name it with --model.")
    return chosen


def tune(settings: Settings, model: Model, recording: Path | None, say: Say) -> str:
    """Returns what was saved. Call it only while holding this machine's turn."""
    rival = _for_other_engine(settings, model, say)
    deadline = time.monotonic() + BUDGET_SECONDS
    defaults = settings.model_copy(update=dict.fromkeys(("workers", "threads", "flash_attention")))
    with tempfile.TemporaryDirectory(dir=settings.home) as folder:
        audio, chunks = _first_windows(recording, Path(folder), settings)
        with start_engine(defaults, model, say, Tuning()) as engine:
            language = engine.language_for(settings.language if recording else "en")
            language = language or likeliest(engine.detect_languages(audio, [_probe(chunks)]))
            chunks = [chunk.model_copy(update={"language": language}) for chunk in chunks]
            usual, room = _time_defaults(engine, audio, chunks)

        if rival:
            say(f"{usual.window_seconds:6.2f} s a window: {model.engine}")
            try:
                with start_engine(defaults, rival, say, Tuning()) as engine:
                    trial, its_room = _time_defaults(engine, audio, chunks)
            except (UnavailableError, WorkerError) as error:
                say(f"Not timed: {rival.engine} ({error})")
            else:
                is_other_text = trial.differs_from(usual)[0] > ENGINES_TOLERANCE
                say(
                    f"{trial.window_seconds:6.2f} s a window: {rival.engine}{' (other words)' if is_other_text else ''}"
                )
                if not is_other_text and trial.window_seconds < usual.window_seconds * (1 - LEAST_GAIN):
                    model, usual, room = rival, trial, its_room
                write_atomic(race_path(settings), to_json(Tuning(engine=model.engine)))

        def attempt(set_up: SetUp) -> Trial | None:
            try:
                if time.monotonic() > deadline:
                    raise UnavailableError(f"tuning has taken {BUDGET_SECONDS // 60} minutes")
                with start_engine(settings.model_copy(update=vars(set_up)), model, say, Tuning()) as engine:
                    return _time(set_up, engine, audio, chunks)
            except (UnavailableError, WorkerError) as error:
                say(f"Not timed: {set_up} ({error})")
                return None

        best = choose(usual, room, attempt, say).set_up
    earlier = find_tuning(settings, model)
    tuning = Tuning(
        workers=best.workers,
        threads=best.threads,
        flash_attention=best.flash_attention,
        beam_sizes=earlier.beam_sizes | {language: best.beam_size},
        beam_size=earlier.beam_size,
    )
    write_atomic(tuning_path(settings, model), to_json(tuning))
    return f"{model.engine}, {best}"


def _for_other_engine(settings: Settings, model: Model, say: Say) -> Model | None:
    """The same weights, where the settings leave the choice of engine."""
    for name in {each.name for each in candidates(settings)} - {model.engine}:
        try:
            return checked_model(settings.model_copy(update={"engine": name}), say)
        except NightscribeError as error:
            say(f"Not timed: {name} ({error})")
    return None


def _first_windows(recording: Path | None, folder: Path, settings: Settings) -> tuple[str, list[Chunk]]:
    activities = [find_speech(track) for track in decode(recording or SAMPLE, folder, settings.max_hours).tracks]
    activity = max(activities, key=lambda item: item.probability.sum())
    chunks = plan_chunks(activity, [(span(0, activity.track.duration_ms), "")], None, settings.overlap_ms)[:WINDOWS]
    if not chunks:
        raise BadRecordingError(f"No speech was found in {recording}. Tune on another recording, or on none.")
    return activity.track.path, chunks


def _time_defaults(engine: Engine, audio: str, chunks: list[Chunk]) -> tuple[Trial, Room]:
    set_up = SetUp(engine.workers, engine.threads, engine.default_beam_size(chunks[0].language), flash_attention=False)
    most_workers = engine.build.needs(engine.model, set_up.beam_size).most_workers
    room = Room(usable_cores(), engine.identity.backend, most_workers, engine.build.has_flash_attention)
    return _time(set_up, engine, audio, chunks), room


def _time(set_up: SetUp, engine: Engine, audio: str, chunks: list[Chunk]) -> Trial:
    decoding = Decoding(beam_size=set_up.beam_size, timestamp_tokens=not engine.abilities.aligns_words)
    # Each worker gets every window, so that all set-ups do the same work and end together, in full batches.
    each = max(len(chunks), engine.abilities.batch_size)
    jobs = [
        chunk.model_copy(update={"index": index})
        for index, chunk in enumerate(islice(cycle(chunks), each * engine.workers))
    ]
    with (
        tempfile.TemporaryDirectory(dir=Path(audio).parent) as folder,
        ThreadPoolExecutor(engine.pace_for(len(jobs))) as threads,
    ):
        attempts = Attempts(engine, audio, Path(folder))
        if engine.model.multilingual:  # A worker's first job also pays for its start.
            engine.detect_languages(audio, [_probe(chunks)] * engine.workers)
        made = list(threads.map(lambda chunk: attempts.make(chunk, decoding), jobs))
    if failed := next((attempt for attempt in made if not attempt.usable), None):
        raise WorkerError(failed.checked.findings[-1].message)
    # The workers' own times leave out the wait at the end, which a long recording has only once.
    window_seconds = sum(attempt.seconds for attempt in made) / engine.workers / len(jobs)
    return Trial(set_up, window_seconds, [word for attempt in made[: len(chunks)] for word in attempt.checked.words])


def _probe(chunks: list[Chunk]) -> list[Span]:
    return chunks[0].to_recording(span(0, PROBE_MS))
