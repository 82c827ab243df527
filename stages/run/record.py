"""run.json: where each second went, what made the result, and what did not go as the settings say."""

import platform
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from itertools import groupby

from ...schemas.base import subtract, total_ms, union
from ...schemas.chunk import Audio, Chunk
from ...schemas.language import language_name, split_language
from ...schemas.run import Run, Seconds, SummaryReport
from ...schemas.settings import Settings
from ...schemas.transcript import Transcript
from ..audio.decode import ffmpeg_program
from ..config.shaping import shaping_settings
from ..engines.choice import provider
from ..speakers.voices import Voices
from ..split.split import Speech
from ..store.dates import describe_source
from ..store.records import read_if_sound
from ..store.results import RUN
from ..text.printing import clock, first_few
from ..transcribe.engine import Engine
from ..transcribe.result import ChunkResult
from .job import Job

MOST_PASSAGES_NAMED = 3


@dataclass(frozen=True)
class Work:
    """What the tasks up to the merge returned, and what they worked with."""

    audio: Audio
    speech: Speech
    engine: Engine
    chunks: list[Chunk]
    heard: list[ChunkResult]
    voices: Voices
    prompt: str
    start_seconds: dict[str, float]
    """Of downloading and loading the model."""


def describe_run(job: Job, work: Work, transcript: Transcript, summary: SummaryReport, notes: list[str]) -> Run:
    chunks, meter = [result.report for result in work.heard], job.meter
    inference = sum(attempt.seconds for chunk in chunks for attempt in chunk.attempts)
    stage_seconds = work.start_seconds | meter.stage_seconds | {"inference": inference}
    fingerprint = job.fingerprints[0].model_copy(update={"sha256": job.entry.sha256})
    return Run(
        status=transcript.status,
        source=describe_source(job.source, fingerprint, work.audio.creation_tag, job.settings.timezone),
        settings=shaping_settings(job.settings),
        versions=versions(job.settings),
        engine=work.engine.report(),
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


def versions(settings: Settings) -> dict[str, str]:
    banner = subprocess.run([ffmpeg_program(), "-version"], capture_output=True, text=True, check=False).stdout.split()
    packages = {name: version(name) for name in ("nightscribe", "prefect", "faster-whisper")}
    packages |= provider(settings).versions()
    return packages | {"python": platform.python_version(), "ffmpeg": banner[2] if len(banner) > 2 else "unknown"}


def notes_on(job: Job, work: Work, transcript: Transcript) -> list[str]:
    return [*_replaced(job, work), *_languages(job, work, transcript), *_glossary(work)]


def _replaced(job: Job, work: Work) -> list[str]:
    if not (old := read_if_sound(job.folder / RUN, Run)):
        return []
    made_by = work.engine.identity
    before = old.settings | {"engine": old.engine.name, "backend": old.engine.backend}
    now = shaping_settings(job.settings) | {"engine": made_by.name, "backend": made_by.backend}
    changed = [f"{name} {'unset' if was is None else was}" for name, was in before.items() if now.get(name) != was]
    return [f"It replaces the result that was made with {', '.join(changed)}."] if changed else []


def _languages(job: Job, work: Work, transcript: Transcript) -> list[str]:
    setting, notes = job.settings.language, []
    asked, used = split_language(setting)[0], work.engine.language_for(setting)
    if asked == "yue" and used == "zh":
        model = work.engine.model.name
        notes.append(f"{model} has no Cantonese, so it was transcribed as Chinese. large-v3 and its turbo have it.")
    passages = [
        f"{clock(next(segments).start_ms)} ({language_name(language)})"
        for language, segments in groupby(transcript.spoken, lambda segment: segment.language)
        if asked and language and language != used
    ]
    if passages:
        named = first_few(passages, MOST_PASSAGES_NAMED)
        notes.append(f"Speech in another language was written down in that language, from {named}.")
    return notes


def _glossary(work: Work) -> list[str]:
    prompt = work.prompt
    if (fitted := work.engine.fitted(prompt)) == prompt:
        return []
    left_out = prompt.removeprefix(fitted.removesuffix(".")).strip(", .")
    return [f"The glossary is longer than the engine's prompt, so these terms were not used: {left_out}. Shorten it."]
