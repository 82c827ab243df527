"""run.json: where each second went, what made the result, and what did not go as the settings say."""

import platform
import subprocess
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from itertools import groupby
from pathlib import Path

from ...schemas.base import span, subtract, total_ms, union
from ...schemas.chunk import Audio, Chunk
from ...schemas.language import language_name, split_language
from ...schemas.message import Message
from ...schemas.model import AUTO
from ...schemas.run import AttemptReport, Run, Seconds, SummaryReport
from ...schemas.transcript import Transcript
from ..audio.decode import ffmpeg_program
from ..config.shaping import shaping_settings
from ..engines.auto import names_whisper
from ..engines.choice import named
from ..engines.provider import Provider
from ..models.speech import find_origin
from ..speakers.voices import Voices
from ..split.split import Speech
from ..store.records import read_if_sound
from ..store.results import RUN
from ..store.source import describe_source
from ..text.printing import clock, first_few
from ..transcribe.choosing.roster import Roster
from ..transcribe.engine import Engine
from ..transcribe.result import ChunkResult
from .job import Job

MOST_PASSAGES_NAMED, PASSAGE_BRIDGE_MS = 3, 5000


@dataclass(frozen=True)
class Work:
    """What the tasks up to the merge returned, and what they worked with."""

    audio: Audio
    speech: Speech
    roster: Roster
    chunks: list[Chunk]
    heard: list[ChunkResult]
    voices: Voices
    prompt: str
    start_seconds: dict[str, float]
    """Of downloading and loading the models."""
    transcripts: list[Path]
    """Those beside the recording, which were read for their names."""

    @cached_property
    def engines(self) -> list[Engine]:
        """Those whose text is in the transcript, by how much they heard. With no speech, the one that was ready."""
        heard_ms: Counter[str | None] = Counter()
        for attempt in self.accepted:
            heard_ms[attempt.model] += total_ms(attempt.pieces)
        running = self.roster.engines()
        by_model = {engine.model.name: engine for engine in reversed(running)}
        return [by_model[model] for model, _ in heard_ms.most_common() if model] or running[:1]

    @property
    def accepted(self) -> list[AttemptReport]:
        return [attempt for result in self.heard for attempt in result.report.attempts if attempt.accepted]


def describe_run(job: Job, work: Work, transcript: Transcript, summary: SummaryReport, notes: list[str]) -> Run:
    chunks, meter = [result.report for result in work.heard], job.meter
    inference = sum(attempt.seconds for chunk in chunks for attempt in chunk.attempts)
    stage_seconds = work.start_seconds | meter.stage_seconds | {"inference": inference}
    fingerprint = job.fingerprints[0].model_copy(update={"sha256": job.entry.sha256})
    source, doubt = describe_source(
        job.source, fingerprint, job.settings.timezone, transcript.language, work.audio.creation_tag
    )
    if doubt:
        notes = [
            *notes,
            Message("It is dated {}. {} `nightscribe edit --date` sets another day.", source.recorded_at[:10], doubt),
        ]
    return Run(
        status=transcript.status,
        source=source,
        settings=shaping_settings(job.settings),
        versions=versions(named(engine.model.engine, job.settings) for engine in work.engines),
        engine=work.engines[0].report(),
        other_engines=[engine.report() for engine in work.engines[1:]],
        seconds=account(transcript, work.chunks),
        stage_seconds={name: round(seconds, 2) for name, seconds in stage_seconds.items()},
        usage=meter.usage(transcript.duration_ms),
        notes=work.audio.notes + work.speech.notes + notes,
        summary=summary,
        voices=work.voices.report,
        chunks=chunks,
    )


def account(transcript: Transcript, chunks: Sequence[Chunk]) -> Seconds:
    failed = total_ms(union(transcript.gaps))
    transcribed = total_ms(subtract(union(piece for chunk in chunks for piece in chunk.pieces), transcript.gaps))
    skipped = transcript.duration_ms - transcribed - failed
    return Seconds(transcribed=transcribed / 1000, skipped=skipped / 1000, failed=failed / 1000)


def versions(engines: Iterable[Provider]) -> dict[str, str]:
    banner = subprocess.run([ffmpeg_program(), "-version"], capture_output=True, text=True, check=False).stdout.split()
    packages = {name: version(name) for name in ("nightscribe", "prefect", "faster-whisper")}
    for engine in engines:
        packages |= engine.versions()
    return packages | {"python": platform.python_version(), "ffmpeg": banner[2] if len(banner) > 2 else "unknown"}


def notes_on(job: Job, work: Work, transcript: Transcript) -> list[str]:
    return [*_replaced(job, work), *_languages(job, work, transcript), *_models(job, work), *_glossary(work)]


def _replaced(job: Job, work: Work) -> list[str]:
    if not (old := read_if_sound(job.folder / RUN, Run)):
        return []
    made_by = work.engines[0].identity
    before = old.settings | {"engine": old.engine.name, "backend": old.engine.backend}
    now = shaping_settings(job.settings) | {"engine": made_by.name, "backend": made_by.backend}
    changed = [f"{name} {'unset' if was is None else was}" for name, was in before.items() if now.get(name) != was]
    return [Message("It replaces the result that was made with {}.", ", ".join(changed))] if changed else []


def _languages(job: Job, work: Work, transcript: Transcript) -> list[str]:
    setting, notes = job.settings.language, []
    asked, used = split_language(setting)[0], work.engines[0].language_for(setting)
    if asked == "yue" and used == "zh":
        model = work.engines[0].model.name
        notes.append(
            Message("{} has no Cantonese, so it was transcribed as Chinese. large-v3 and its turbo have it.", model)
        )
    passages = [
        f"{clock(next(segments).start_ms)} ({language_name(language)})"
        for language, segments in groupby(transcript.spoken, lambda segment: segment.language)
        if asked and language and language != used
    ]
    if passages:
        named = first_few(passages, MOST_PASSAGES_NAMED)
        notes.append(Message("Speech in another language was written down in that language, from {}.", named))
    return notes


def _models(job: Job, work: Work) -> list[str]:
    """Names each model but the one that the user expects."""
    notes, asked = work.roster.chooser.remarks(), job.settings.model
    expected = work.engines[0].model.name if asked == AUTO or names_whisper(job.settings) else find_origin(asked).name
    for engine in work.engines:
        own = [attempt.pieces for attempt in work.accepted if attempt.model == engine.model.name]
        if not own or engine.model.name == expected:
            continue
        passages = union((span(pieces[0].start_ms, pieces[-1].end_ms) for pieces in own), PASSAGE_BRIDGE_MS)
        times = first_few([f"{clock(each.start_ms)}–{clock(each.end_ms)}" for each in passages], MOST_PASSAGES_NAMED)
        notes.append(Message("{} heard {}.", engine.model.name, times))
    return notes


def _glossary(work: Work) -> list[str]:
    prompt = work.prompt
    if (fitted := min((engine.fitted(prompt) for engine in work.engines), key=len)) == prompt:
        return []
    left_out = prompt.removeprefix(fitted.removesuffix(".")).strip(", .")
    return [
        Message(
            "The glossary is longer than the engine's prompt, so these terms were not used: {}. Shorten it.", left_out
        )
    ]
